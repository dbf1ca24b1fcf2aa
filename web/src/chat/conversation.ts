// One session's transcript, the reply being written and the queue, kept current from events.
import { batch, computed, signal } from "@preact/signals";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import type { ChatEvent, InFlight, Message, Queued, Session, SessionChanged, Transcript } from "../wire/types";
import { seqOf, textOf, thinkingOf } from "./messages";

const PAGE = 60;
/** The connection has one subscription for each session, however many views follow it. */
const followers = new Set<Conversation>();

export type Reply = Pick<InFlight, "runId" | "text" | "thinking" | "phase">;

export class Conversation {
  readonly key: string;
  readonly messages = signal<Message[]>([]);
  readonly hasOlder = signal(false);
  readonly reply = signal<Reply>();
  readonly queued = signal<Queued[]>([]);
  readonly session = signal<Session>();
  readonly isRunning = computed(() => this.session.value?.hasActiveRun === true);
  /** Its data is the session's full key, once the transcript has been read. */
  readonly reading = new Live(() => this.#read());
  /** Tells previews whether they are pinned. It is read only once one of them asks. */
  readonly board = new Live(() => call("board.get", { sessionKey: this.key }));
  /** Where the last read ended. Events do not move it, since one before them may have been missed. */
  #position: (Pick<Transcript, "sessionId" | "deltaCursor"> & { firstSeq: number }) | undefined;
  /** Events that came during a read. Its answer may be older than they are, so they are applied again after it. */
  #overtaken: (() => void)[] | undefined;
  #mostKept: number;

  constructor(key: string, mostKept = Infinity) {
    this.key = key;
    this.#mostKept = mostKept;
  }

  /** Returns a function that stops following. */
  follow() {
    const ours =
      <Event extends { sessionKey: string }>(apply: (event: Event) => void) =>
      (event: Event) => {
        if (event.sessionKey !== this.key) return;
        apply(event);
        this.#overtaken?.push(() => apply(event));
      };
    const refreshBoard = () => this.board.data.value && this.board.refresh();
    followers.add(this);
    return this.reading.follow(
      on("board.changed", ({ sessionKey }) => sessionKey === this.key && refreshBoard()),
      on("resync", refreshBoard),
      on("chat", ours(this.#hearRun)),
      on("session.message", ours(this.#hearMessage)),
      on("sessions.changed", ours(this.#hearRow)),
      on("sessions.changed", (change) => this.#outdates(change) && this.reading.refresh()),
      () => {
        followers.delete(this);
        // A short key in the address gives way to a page with the full one, which holds the same subscription.
        if (this.reading.data.value === this.key && ![...followers].some(({ key }) => key === this.key))
          call("sessions.messages.unsubscribe", { key: this.key }).catch(() => {});
      },
    );
  }

  /** Stops the run and its subagents. */
  abort() {
    return call("chat.abort", { sessionKey: this.key });
  }

  /** Takes a message out of the queue. False if it has started meanwhile. */
  async withdraw(runId: string) {
    return (await call("chat.abort", { sessionKey: this.key, runId, queuedOnly: true })).aborted;
  }

  /** Whether the gateway is known to hold the message that was sent with this idempotency key. */
  holds(runId: string) {
    const isQueued = this.queued.value.some((queued) => queued.runId === runId);
    return isQueued || this.messages.value.some((message) => message.__openclaw.runId === runId);
  }

  async readOlder() {
    const [oldest] = this.messages.value;
    const page = await call("chat.history", { sessionKey: this.key, before: oldest && seqOf(oldest), limit: PAGE });
    if (this.messages.value[0] !== oldest) return;
    batch(() => {
      this.hasOlder.value = page.hasMore;
      this.#merge(page.messages);
    });
  }

  async #read() {
    this.#overtaken = [];
    try {
      const from = this.#position;
      const [, page] = await Promise.all([
        call("sessions.messages.subscribe", { key: this.key }),
        call("chat.history", { sessionKey: this.key, cursor: from?.deltaCursor, limit: PAGE }),
      ]);
      const { sessionId, deltaCursor, totalMessages, hasMore } = page;
      // A clearing that the page did not hear of shows as a transcript that begins elsewhere.
      const firstSeq = from && hasMore ? from.firstSeq : Number(deltaCursor) + 1 - totalMessages;
      const isReplaced = from && (from.sessionId !== sessionId || from.firstSeq !== firstSeq);
      this.#position = isReplaced ? undefined : { sessionId, deltaCursor, firstSeq };
      if (isReplaced || (from && hasMore)) this.reading.refresh();
      if (!isReplaced) batch(() => this.#take(page, !from));
      return page.sessionKey;
    } finally {
      this.#overtaken = undefined;
    }
  }

  #take(page: Transcript, isWhole: boolean) {
    if (isWhole) {
      this.messages.value = [];
      this.hasOlder.value = page.hasMore;
    }
    this.#merge(page.messages);
    this.reply.value = page.inFlightRun;
    this.queued.value = page.queued;
    this.session.value = page.sessionInfo;
    for (const apply of this.#overtaken ?? []) apply();
  }

  /** A message that is known already keeps its identity, and so is not drawn again. */
  #merge(arrived: Message[]) {
    const bySeq = new Map([...arrived, ...this.messages.value].map((message) => [seqOf(message), message]));
    const all = [...bySeq.values()].sort((a, b) => seqOf(a) - seqOf(b));
    // What came before a reset at a source is kept.
    const reset = all.findLastIndex(({ __openclaw: { kind, source } }) => kind === "reset" && !source);
    if (reset >= 0) this.hasOlder.value = false;
    this.messages.value = all.slice(Math.max(0, reset, all.length - this.#mostKept));
  }

  #hearMessage = ({ message }: { sessionKey: string; message: Message }) => {
    const { runId, kind } = message.__openclaw;
    batch(() => {
      this.#merge([message]);
      this.queued.value = this.queued.value.filter((queued) => queued.runId !== runId);
      if (message.role === "assistant" && !kind) this.reply.value = undefined;
    });
  };

  #hearRun = ({ runId, state, phase, message }: ChatEvent) => {
    const current = this.reply.value?.runId === runId ? this.reply.value : undefined;
    if (state === "status") {
      this.reply.value = { runId, text: "", thinking: "", ...current, phase };
    } else if (state === "delta") {
      this.reply.value = message && { runId, text: textOf(message), thinking: thinkingOf(message) };
    } else if (current) {
      this.reply.value = undefined;
    }
  };

  #hearRow = ({ session, reason }: SessionChanged) => {
    if (reason === "clear") this.#position = undefined;
    this.session.value = session;
  };

  /** No event carries the queue, or what is left after a reset. */
  #outdates({ sessionKey, reason, session }: SessionChanged) {
    if (sessionKey !== this.key) return false;
    return (
      ["reset", "clear", "create", "delete", "import"].includes(reason) ||
      !!session?.queuedRuns ||
      this.queued.value.length > 0
    );
  }
}
