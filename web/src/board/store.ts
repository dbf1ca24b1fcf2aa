import { computed, signal } from "@preact/signals";
import { taskOf } from "../layout/task";
import { attempt } from "../ui/toast";
import { call, hello, on, status } from "../wire/connection";
import { Live } from "../wire/live";
import type { Op, Snapshot, Widget } from "../wire/types";
import { offerUndo } from "./undo";

export interface WidgetProps {
  board: BoardStore;
  widget: Widget;
}

/** A row also changes with every step of a run, which leaves the board as it is. */
const ROW_EDITS = ["create", "patch", "reset", "delete"];

export const titleOf = (widget: Widget) => widget.title ?? widget.name;
export const quotedTitle = (widget: Widget) => `“${titleOf(widget)}”`;
/** Changes exactly when a widget's frame must load again. */
export const versionOf = (widget: Widget) =>
  [widget.instanceId, widget.revision, widget.viewGeneration, widget.embeds && widget.grantState === "granted"].join();

/** One session's board, kept up to date while it is followed. */
export class BoardStore {
  readonly sessionKey: string;
  readonly snapshot: Live<Snapshot & { bootId?: string }>;
  /** By widget, the pixels that its content takes. */
  readonly contentHeights = signal<ReadonlyMap<string, number>>(new Map());
  readonly tabs = computed(() => this.snapshot.data.value?.tabs ?? []);
  readonly widgets = computed(() => this.snapshot.data.value?.widgets ?? []);
  readonly tab = computed(() => {
    const wanted = taskOf(this.sessionKey).tabId.value;
    return this.tabs.value.find(({ tabId }) => tabId === wanted) ?? this.tabs.value[0];
  });
  /** Whether a frame could load now. A restart voids the addresses in the last snapshot. */
  readonly loadable = computed(
    () => status.value === "online" && this.snapshot.data.value?.bootId === hello.value?.server.bootId,
  );
  /** Each hears of the next widgets before they show, and may hold them back for a moment. */
  readonly farewells = new Set<(next: Widget[]) => Promise<unknown>>();
  #changes = 0;
  #renewal: number | undefined;

  constructor(sessionKey: string) {
    this.sessionKey = sessionKey;
    this.snapshot = new Live(async () => {
      const next = { ...(await call("board.get", { sessionKey })), bootId: hello.peek()?.server.bootId };
      await this.makeWayFor(next.widgets);
      return next;
    });
  }

  makeWayFor(next: Widget[]) {
    return Promise.all([...this.farewells].map((farewell) => farewell(next)));
  }

  /** Returns a function that stops following. */
  follow() {
    const { refresh } = this.snapshot;
    return this.snapshot.follow(
      on("board.changed", ({ sessionKey }) => sessionKey === this.sessionKey && refresh()),
      on("plugins.changed", refresh),
      // Full access accepts a website's origin by itself.
      on(
        "sessions.changed",
        ({ sessionKey, reason }) => sessionKey === this.sessionKey && ROW_EDITS.includes(reason) && refresh(),
      ),
      this.widgets.subscribe((widgets) => {
        clearTimeout(this.#renewal);
        const lifetime = widgets.find((widget) => widget.viewTicketTtlMs)?.viewTicketTtlMs;
        if (lifetime) this.#renewal = setTimeout(refresh, lifetime / 2);
      }),
      () => clearTimeout(this.#renewal),
    );
  }

  /** The newest ticket for this very version of a widget: an old document never borrows its successor's rights. */
  async ticketOf(widget: Widget) {
    await this.snapshot.settled;
    const current = this.widgets.peek().find(({ name }) => name === widget.name);
    if (!current?.viewTicket || versionOf(current) !== versionOf(widget)) {
      throw new Error("This widget has been replaced or removed.");
    }
    return current.viewTicket;
  }

  setContentHeight(name: string, pixels: number) {
    const heights = this.contentHeights.peek();
    if (heights.get(name) !== pixels) this.contentHeights.value = new Map(heights).set(name, pixels);
  }

  showTab(tabId: string) {
    taskOf(this.sessionKey).showTab(tabId);
  }

  /** Whether a change made on this page has yet to show. */
  get isChanging() {
    return this.#changes > 0;
  }

  /** Resolves once the board shows the change, and offers to undo it. `deed` says what it was. */
  async update(deed: string, ...ops: Op[]) {
    this.#changes++;
    try {
      const { revision } = await call("board.update", { sessionKey: this.sessionKey, ops });
      offerUndo(this.sessionKey, revision, deed);
      await this.snapshot.refresh();
    } finally {
      this.#changes--;
    }
  }

  remove(widget: Widget) {
    return attempt(this.update(`Removed ${quotedTitle(widget)}`, { kind: "widget_remove", name: widget.name }));
  }
}
