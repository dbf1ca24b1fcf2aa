// A window onto the events that match one query. It slides both ways, so memory does not grow with history.
import { batch, signal } from "@preact/signals";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import type { FeedEvent, ListEvents } from "../wire/types";

const PAGE = 100;
const MOST_KEPT = 1000;
/** When more than this are waiting, the feed skips to the newest. The rest are there on scrolling back. */
const MOST_AT_ONCE = 500;
const CHARACTERS = 8000;
/** No event says that the search index has moved on. */
const INDEX_POLL_MS = 1000;

export type Query = Pick<ListEvents, "sessionKey" | "filter" | "search">;
type Job = "restart" | "recheck" | "older" | "newer" | "arrivals";

export class Feed {
  readonly query: Query;
  readonly events = signal<FeedEvent[]>([]);
  readonly hasOlder = signal(false);
  /** The window has been left behind the newest event. */
  readonly hasNewer = signal(false);
  /** The reader is at the end, and wants to stay there. */
  readonly isFollowing = signal(true);
  /** How many have arrived since the reader left the end. */
  readonly unseen = signal({ count: 0, isExact: true });
  readonly unindexed = signal<number>();
  /** Its data is set once there is something to show. Reads run one at a time, so none overtakes another. */
  readonly reading = new Live(() => this.#work());
  #jobs = new Set<Job>(["restart"]);
  #cursor = 0;

  constructor(query: Query) {
    this.query = query;
  }

  /** Returns a function that stops following. */
  follow() {
    const poll = setInterval(() => this.unindexed.peek() && this.#ask("arrivals"), INDEX_POLL_MS);
    const catchUp = () => this.#jobs.add("recheck").add("arrivals");
    catchUp();
    return this.reading.follow(
      on("resync", catchUp),
      on("events.changed", ({ trimmed }) => {
        if (this.events.peek().some((event) => trimmed.includes(event.sessionKey))) this.#jobs.add("recheck");
        this.#ask("arrivals");
      }),
      this.isFollowing.subscribe((isFollowing) => {
        if (isFollowing) this.unseen.value = { count: 0, isExact: true };
      }),
      () => clearInterval(poll),
    );
  }

  /** The reader has come near one end of the window. */
  approach(end: "older" | "newer") {
    const hasMore = end === "older" ? this.hasOlder : this.hasNewer;
    if (hasMore.peek() && !this.#jobs.has(end) && !this.reading.error.peek()) this.#ask(end);
  }

  toEnd = () => {
    if (this.hasNewer.peek()) this.#ask("restart");
    else this.isFollowing.value = true;
  };

  #ask(job: Job) {
    this.#jobs.add(job);
    this.reading.refresh();
  }

  async #work() {
    const steps = {
      restart: () => this.#restart(),
      recheck: () => this.#recheck(),
      older: () => this.#readOlder(),
      newer: () => this.#readNewer(),
      arrivals: () => this.#readArrivals(),
    };
    for (const job of Object.keys(steps) as Job[]) {
      if (!this.#jobs.delete(job)) continue;
      await steps[job]().catch((error) => {
        this.#jobs.add(job);
        throw error;
      });
    }
    return true;
  }

  async #list(range: ListEvents) {
    const page = await call("events.list", { ...this.query, limit: PAGE, maxChars: CHARACTERS, ...range });
    this.unindexed.value = page.unindexed;
    return page;
  }

  async #restart(keepsPlace = false) {
    this.#jobs.delete("recheck");
    const page = await this.#list({});
    this.#cursor = page.cursor;
    // The reader may have scrolled away while the page was on its way.
    if (keepsPlace && !this.isFollowing.peek()) return this.#fallBehind(MOST_AT_ONCE, false);
    batch(() => {
      this.events.value = page.events;
      this.hasOlder.value = page.hasMore;
      this.hasNewer.value = false;
      this.isFollowing.value = true;
    });
  }

  /** Drops what has been deleted, without moving the reader. */
  async #recheck() {
    const [first, last] = [this.events.peek()[0], this.events.peek().at(-1)];
    if (!first || !last) return;
    const present = new Set<number>();
    for (let page = { cursor: first.id - 1, hasMore: true }; page.hasMore; ) {
      const read = await this.#list({ after: page.cursor, before: last.id + 1, limit: MOST_KEPT, maxChars: 0 });
      for (const { id } of read.events) present.add(id);
      page = read;
    }
    if (present.size === 0) return this.#restart();
    this.events.value = this.events.peek().filter(({ id }) => present.has(id));
  }

  async #readOlder() {
    if (!this.hasOlder.peek()) return;
    const page = await this.#list({ before: this.events.peek()[0]?.id });
    const all = [...page.events, ...this.events.peek()];
    if (this.isFollowing.peek() && all.length > MOST_KEPT) return;
    batch(() => {
      this.events.value = all.slice(0, MOST_KEPT);
      this.hasOlder.value = page.hasMore;
      this.hasNewer.value ||= all.length > MOST_KEPT;
    });
  }

  async #readNewer() {
    if (!this.hasNewer.peek()) return;
    const page = await this.#list({ after: this.events.peek().at(-1)?.id });
    if (!page.hasMore) this.#cursor = page.cursor;
    batch(() => {
      this.#append(page.events);
      this.hasNewer.value = page.hasMore;
    });
  }

  async #readArrivals() {
    const onlyCounts = this.hasNewer.peek();
    const page = await this.#list({ after: this.#cursor, limit: MOST_AT_ONCE, ...(onlyCounts && { maxChars: 0 }) });
    if (page.hasMore) return this.#restart(true);
    this.#cursor = page.cursor;
    const count = page.events.length;
    if (count === 0) return;
    if (this.isFollowing.peek()) return this.#append(page.events);
    if (onlyCounts || this.events.peek().length + count > MOST_KEPT) return this.#fallBehind(count, true);
    this.#append(page.events);
    this.#miss(count, true);
  }

  #append(arrived: FeedEvent[]) {
    const all = [...this.events.peek(), ...arrived];
    batch(() => {
      this.events.value = all.slice(-MOST_KEPT);
      this.hasOlder.value ||= all.length > MOST_KEPT;
    });
  }

  #fallBehind(count: number, isExact: boolean) {
    this.hasNewer.value = true;
    this.#miss(count, isExact);
  }

  #miss(count: number, isExact: boolean) {
    const before = this.unseen.peek();
    this.unseen.value = { count: before.count + count, isExact: before.isExact && isExact };
  }
}
