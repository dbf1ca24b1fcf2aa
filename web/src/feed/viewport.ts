// Which rows of a long list are near the screen, and where to scroll so that the reader's row never moves.
import { signal } from "@preact/signals";
import { createRef } from "preact";
import type { FeedEvent } from "../wire/types";
import type { Feed } from "./feed";

const GUESSED_HEIGHT = 40;
/** Rows this far outside the screen are drawn too, once the reader has scrolled. */
const MARGIN = 200;
/** The next page is read when the window's end is this near. */
const READ_AHEAD = 1500;
const AT_END = 8;

export class Viewport {
  /** Changes when the rows must be drawn again. */
  readonly revision = signal(0);
  readonly scroller = createRef<HTMLElement>();
  #feed: Feed;
  #events: FeedEvent[] = [];
  #heights = new Map<number, number>();
  /** Where each row begins, and last where the list ends. */
  #tops = [0];
  /** The row at the top of the screen, and how far it is scrolled past. */
  #anchor = { id: 0, past: 0 };
  /** Any other scroll position is the reader's doing. */
  #placedAt = 0;
  #drawn = { from: 0, to: 0 };

  constructor(feed: Feed) {
    this.#feed = feed;
  }

  /** Call before drawing. Returns the rows to draw, and the room that the others take. */
  plan(events: FeedEvent[]) {
    this.#heedReader();
    if (events !== this.#events) {
      this.#events = events;
      this.#heights = new Map(events.map(({ id }) => [id, this.#heights.get(id) ?? GUESSED_HEIGHT]));
      this.#addUp();
    }
    this.#drawn = this.#near(this.#margin());
    const { from, to } = this.#drawn;
    return { from, to, above: this.#topOf(from), below: this.#topOf(events.length) - this.#topOf(to) };
  }

  /** Call after drawing. */
  settle() {
    const scroller = this.scroller.current;
    if (!scroller?.clientHeight) return;
    for (const row of scroller.querySelectorAll<HTMLElement>("[data-event]")) {
      this.#heights.set(Number(row.dataset.event), row.getBoundingClientRect().height);
    }
    this.#addUp();
    const top = this.#feed.isFollowing.peek() ? scroller.scrollHeight - scroller.clientHeight : this.#wantedTop();
    if (Math.abs(scroller.scrollTop - top) >= 1) scroller.scrollTop = top;
    this.#placedAt = scroller.scrollTop;
    this.#keepUp();
  }

  onScroll = () => {
    this.#heedReader();
    this.#keepUp();
  };

  onResize = () => {
    this.#heedReader();
    this.settle();
  };

  #heedReader() {
    const scroller = this.scroller.current;
    if (!scroller?.clientHeight || scroller.scrollTop === this.#placedAt) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller;
    const index = this.#indexAt(scrollTop);
    this.#placedAt = scrollTop;
    this.#anchor = { id: this.#events[index]?.id ?? 0, past: scrollTop - this.#topOf(index) };
    this.#feed.isFollowing.value = !this.#feed.hasNewer.peek() && scrollHeight - scrollTop - clientHeight < AT_END;
  }

  /** Stops following, so that a row that the reader opens grows downwards from where it is. */
  hold() {
    const index = this.#indexAt(this.#placedAt);
    this.#anchor = { id: this.#events[index]?.id ?? 0, past: this.#placedAt - this.#topOf(index) };
    const { scrollHeight = 0, clientHeight = 0 } = this.scroller.current ?? {};
    if (scrollHeight > clientHeight) this.#feed.isFollowing.value = false;
  }

  #keepUp() {
    const { from, to } = this.#near(this.#margin() / 2);
    if (from < this.#drawn.from || to > this.#drawn.to) this.revision.value++;
    const ahead = this.#near(READ_AHEAD);
    if (ahead.from === 0) this.#feed.approach("older");
    if (ahead.to === this.#events.length) this.#feed.approach("newer");
  }

  #near(margin: number) {
    const [top, height] = [this.#wantedTop(), this.#screen()];
    const to = Math.min(this.#events.length, this.#indexAt(top + height + margin) + 1);
    return { from: this.#indexAt(top - margin), to };
  }

  #wantedTop() {
    if (this.#feed.isFollowing.peek()) return this.#topOf(this.#events.length) - this.#screen();
    // If its row has been deleted, the next takes its place.
    const index = this.#events.findIndex(({ id }) => id >= this.#anchor.id);
    return this.#topOf(index < 0 ? this.#events.length : index) + this.#anchor.past;
  }

  #margin() {
    return this.#feed.isFollowing.peek() ? 0 : MARGIN;
  }

  #screen() {
    return this.scroller.current?.clientHeight || innerHeight;
  }

  #addUp() {
    let top = 0;
    this.#tops = [0, ...this.#events.map(({ id }) => (top += this.#heights.get(id) ?? GUESSED_HEIGHT))];
  }

  #topOf(index: number) {
    return this.#tops[index] ?? 0;
  }

  #indexAt(top: number) {
    const index = this.#tops.findLastIndex((each) => each <= top);
    return Math.max(0, Math.min(index, this.#events.length - 1));
  }
}
