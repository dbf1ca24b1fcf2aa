// Values read from the gateway, and read again whenever they may have changed.
import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { on, status } from "./connection";
import type { Events } from "./methods";

export class Live<T> {
  /** The latest answer. It stays while a later read fails. */
  readonly data = signal<T>();
  readonly error = signal<string>();
  #read: () => Promise<T>;
  #reading: Promise<void> | undefined;
  #outdated = false;

  constructor(read: () => Promise<T>) {
    this.#read = read;
  }

  /** Resolves when no read is under way. */
  get settled() {
    return this.#reading;
  }

  /** Any number of requests during a read cost one more read. */
  refresh = () => {
    if (status.peek() !== "online") return;
    this.#outdated = true;
    this.#reading ??= this.#catchUp();
    return this.#reading;
  };

  /** Reads now and after each reconnection. Returns a function that ends this and the other `subscriptions`. */
  follow(...subscriptions: (() => void)[]) {
    const stop = together(on("resync", this.refresh), ...subscriptions);
    this.refresh();
    return stop;
  }

  async #catchUp() {
    while (this.#outdated) {
      this.#outdated = false;
      await this.#read().then(
        (data) => {
          this.data.value = data;
          this.error.value = undefined;
        },
        (error: Error) => {
          if (status.peek() === "online") this.error.value = error.message;
        },
      );
    }
    this.#reading = undefined;
  }
}

/** A value that lives as long as its component. `triggers` subscribes to whatever changes it. */
export function useLive<T>(read: () => Promise<T>, triggers?: (refresh: () => void) => (() => void)[]) {
  const live = useMemo(() => new Live(read), []);
  useEffect(() => live.follow(...(triggers?.(live.refresh) ?? [])), []);
  return live;
}

/** A trigger for what no event announces. It rests while the page is hidden. */
export function every(ms: number, action: () => void) {
  const timer = setInterval(() => document.hidden || action(), ms);
  return () => clearInterval(timer);
}

/** A trigger for what changes many times a second: it acts `ms` after the first of a run of these events. */
export function calmly(ms: number, action: () => void, ...names: (keyof Events)[]) {
  let timer: number | undefined;
  const soon = () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      action();
    }, ms);
  };
  return together(...names.map((name) => on(name, soon)), () => clearTimeout(timer));
}

/** One function that ends all of these subscriptions. */
export function together(...stops: (() => void)[]) {
  return () => {
    for (const stop of stops) stop();
  };
}
