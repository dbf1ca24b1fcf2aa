// How this page is looking at each task. It outlives the task's views, and agents can steer it.
import { batch, computed, effect, signal } from "@preact/signals";
import { type DashboardRequest, dropRequest } from "../app/router";
import { stored } from "../app/stored";
import { agents, isAgentReady } from "../chat/readiness";
import { on } from "../wire/connection";
import type { BoardPresentation, Session } from "../wire/types";
import {
  type Arrangement,
  among,
  CHAT,
  CHAT_ALONE,
  closePanel,
  DASHBOARD,
  expandInPlace,
  present,
  presentationOf,
  reveal,
} from "./arrangement";
import { forget, recall, remember } from "./memory";
import { views } from "./views";

type Change = (layout: Arrangement) => Arrangement;

/** A task narrower than this has its panel below. */
export const NARROWEST_SPLIT = 720;

/** Someone who works with an outside agent has put the chat's set-up away. */
const withoutChat = stored<true>("without-chat");
effect(() => {
  if (agents.data.value?.agents.some(({ ready }) => ready)) withoutChat.value = undefined;
});

/** With no agent to talk to, the board leads, and the chat offers a model if there is room. */
function unarranged(sessionKey: string): Arrangement {
  if (isAgentReady(sessionKey) !== false) return CHAT_ALONE;
  const isOpen = !withoutChat.value && innerWidth >= NARROWEST_SPLIT;
  return { main: DASHBOARD, tabs: [CHAT], active: CHAT, isOpen, dock: "left" };
}

/** Unset for a session that opens on its chat. */
export function sharedDefaultOf(session: Session | null) {
  return session?.boardFace === "dashboard" ? (session.boardPresentation ?? "split") : undefined;
}

export class Task {
  readonly sessionKey: string;
  /** The board's tab. */
  readonly tabId = signal<string>();
  /** The row as it is now, which the page that shows the task keeps current. */
  session: Session | null = null;
  #own = signal<Arrangement>();
  /** A link has asked for the whole task, for this visit only. */
  #isLinked = signal(false);
  #seenDefault: BoardPresentation | undefined;

  /** Unset until the task has been opened. */
  readonly layout = computed(() => {
    if (!this.#own.value) return undefined;
    const layout = among(
      this.#own.value,
      views.value.map(({ id }) => id),
    );
    return this.#isLinked.value ? expandInPlace(layout) : layout;
  });
  readonly dashboardFills = computed(() => !!this.layout.value && presentationOf(this.layout.value) === "expanded");

  constructor(sessionKey: string) {
    const { layout, tabId, seenDefault } = recall(sessionKey);
    this.sessionKey = sessionKey;
    this.tabId.value = tabId;
    this.#own.value = layout;
    this.#seenDefault = seenDefault;
  }

  /** Begins a visit. The person's own choice, or else the shared default, says how the Dashboard shows. */
  open(request: DashboardRequest | undefined) {
    const memory = recall(this.sessionKey);
    const arranged = memory.layout && (this.#own.peek() ?? memory.layout);
    const shared = sharedDefaultOf(this.session);
    const isNewDefault = shared !== undefined && (!arranged || shared !== this.#seenDefault);
    this.#seenDefault = shared;
    // A session that opens on its chat may still have a presentation, for links to its Dashboard.
    const isLinkedToExpanded = request && this.#sharedPresentation === "expanded";
    const wanted = memory.override ?? shared ?? (isLinkedToExpanded ? "expanded" : undefined);

    let layout = arranged ?? unarranged(this.sessionKey);
    if (wanted && (isNewDefault || wanted !== presentationOf(layout))) layout = present(layout, wanted);
    if (!arranged && this.session?.hasBoard) layout = reveal(layout, DASHBOARD);
    const shown = request === "shown" ? reveal(layout, DASHBOARD) : layout;
    if (request === "shown") dropRequest(this.sessionKey);
    batch(() => {
      this.#isLinked.value = request === "expanded";
      if (shown !== layout || (arranged && isNewDefault)) this.#keep(shown);
      else this.#own.value = shown;
    });
  }

  /** Opens the panel on a board that has just been created, unless someone has arranged the task. */
  offerBoard() {
    const layout = this.#own.peek();
    if (!layout || !this.session?.hasBoard || recall(this.sessionKey).layout) return;
    this.#own.value = reveal(layout, DASHBOARD);
  }

  /** A change that the person makes. Entering or leaving the full Dashboard is their own choice from then on. */
  arrange(change: Change) {
    const filled = this.dashboardFills.peek();
    this.steer(change);
    if (filled === this.dashboardFills.peek()) return;
    const chosen = filled ? "split" : "expanded";
    remember(this.sessionKey, { override: chosen === this.#sharedPresentation ? undefined : chosen });
  }

  /** A change that makes no personal override. */
  steer(change: Change) {
    const after = change(this.layout.peek() ?? unarranged(this.sessionKey));
    const own = this.#own.peek();
    if (own && this.#isLinked.peek()) {
      // What leaves the Dashboard full must not make the link's wish last.
      if (presentationOf(after) === "expanded") return this.#keep(change(own));
      dropRequest(this.sessionKey);
    }
    batch(() => {
      this.#isLinked.value = false;
      this.#keep(after);
    });
  }

  showTab(tabId: string) {
    this.tabId.value = tabId;
    remember(this.sessionKey, { tabId });
  }

  /** The person has made what they see the shared default, so it is no longer a choice of their own. */
  adoptDefault(presentation: BoardPresentation) {
    this.#seenDefault = presentation;
    remember(this.sessionKey, { override: undefined, seenDefault: presentation });
  }

  putChatAway() {
    withoutChat.value = true;
    this.steer((layout) => closePanel(present(layout, "expanded")));
  }

  get #sharedPresentation() {
    return this.session?.boardPresentation ?? "split";
  }

  #keep(layout: Arrangement) {
    this.#own.value = layout;
    remember(this.sessionKey, { layout, seenDefault: this.#seenDefault });
  }
}

const tasks = new Map<string, Task>();

export function taskOf(sessionKey: string) {
  const task = tasks.get(sessionKey) ?? new Task(sessionKey);
  tasks.set(sessionKey, task);
  return task;
}

export const dashboardFills = (sessionKey: string) => taskOf(sessionKey).dashboardFills.value;
export const openView = (sessionKey: string, id: string) => taskOf(sessionKey).arrange((layout) => reveal(layout, id));

on("board.command", ({ sessionKey, command }) => {
  const task = taskOf(sessionKey);
  if (command.kind === "focus_tab") {
    task.showTab(command.tabId);
    task.steer((layout) => reveal(layout, DASHBOARD));
  } else {
    task.steer((layout) => present(layout, command.dock === "hidden" ? "expanded" : "split"));
  }
});

on("sessions.changed", ({ sessionKey, reason }) => {
  if (reason !== "delete") return;
  tasks.delete(sessionKey);
  forget(sessionKey);
});
