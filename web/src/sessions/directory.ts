// The sessions in the sidebar: a page at a time, kept current from events instead of being read again.
import { signal } from "@preact/signals";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import type { Session, SessionChanged } from "../wire/types";
import { SteadyOrder } from "./order";

const PAGE = 50;
/** Busy agents change their rows many times a second. After one change the list gathers the next for this long. */
const REST_MS = 250;

interface Listing {
  sessions: Session[];
  hasMore: boolean;
}

export class Directory {
  readonly filter = signal({ search: "", archived: false, background: false });
  readonly listing = new Live(() => this.#read());
  #order = new SteadyOrder();
  #wanted = PAGE;
  /** Set while only the next page is missing. */
  #kept: Session[] | undefined;
  /** Set while the list rests. */
  #gathered: SessionChanged[] | undefined;

  follow() {
    return this.listing.follow(on("sessions.changed", (change) => this.#hear([change])));
  }

  narrow(change: Partial<typeof this.filter.value>) {
    this.filter.value = { ...this.filter.value, ...change };
    this.#wanted = PAGE;
    this.#kept = undefined;
    this.listing.refresh();
  }

  showMore() {
    if (this.listing.settled) return;
    this.#kept = this.listing.data.value?.sessions;
    this.#wanted = (this.#kept?.length ?? 0) + PAGE;
    this.listing.refresh();
  }

  async #read(): Promise<Listing> {
    const { archived, background } = this.filter.value;
    const search = this.filter.value.search.trim() || undefined;
    // Subagents and schedules would swamp a person's own sessions, so they show on request or in a search.
    const exclude = !background && !search;
    const query = { search, archived, excludeSubagents: exclude, excludeCron: exclude };
    const rows = new Map(this.#kept?.map((session) => [session.key, session]));
    this.#kept = undefined;
    for (let offset = rows.size; ; ) {
      const limit = Math.max(1, this.#wanted - offset);
      const page = await call("sessions.list", { ...query, offset, limit });
      for (const session of page.sessions) rows.set(session.key, session);
      offset += page.count;
      if (!page.hasMore || offset >= this.#wanted) return { sessions: [...rows.values()], hasMore: page.hasMore };
    }
  }

  #hear(changes: SessionChanged[]) {
    if (this.#gathered) return void this.#gathered.push(...changes);
    for (const change of changes) this.#apply(change);
    this.#gathered = [];
    setTimeout(() => {
      const gathered = this.#gathered;
      this.#gathered = undefined;
      if (gathered?.length) this.#hear(gathered);
    }, REST_MS);
  }

  #apply({ sessionKey, session }: SessionChanged) {
    const listing = this.listing.data.value;
    const { search, archived, background } = this.filter.value;
    if (session?.classification && !background && !search) return;
    // Only the gateway knows what matches a search, and a read under way would overwrite this change.
    if (!listing || search || this.listing.settled) return void this.listing.refresh();
    const sessions = [...listing.sessions];
    const index = sessions.findIndex(({ key }) => key === sessionKey);
    sessions.splice(Math.max(index, 0), index < 0 ? 0 : 1, ...(session?.archived === archived ? [session] : []));
    this.listing.data.value = {
      sessions: this.#order.sort(sessions, (session) => session, true).slice(0, this.#wanted),
      hasMore: listing.hasMore || sessions.length > this.#wanted,
    };
  }
}

on("resync", () => call("sessions.subscribe", {}).catch(() => {}));
