// One page of the gallery. What is asked for outlives the page, so Back returns to it.
import { signal } from "@preact/signals";
import { call } from "../wire/connection";
import { calmly, Live } from "../wire/live";
import type { BoardOrder } from "../wire/types";

export const PAGE = 24;
/** A busy agent changes its session many times a second. */
const CALM_MS = 400;

export const query = signal({ search: "", author: "", sort: "activity" as BoardOrder, offset: 0 });

export const listing = new Live(async () => {
  for (;;) {
    const asked = query.peek();
    const page = await call("board.list", { ...asked, author: asked.author || undefined, limit: PAGE });
    if (page.boards.length > 0 || asked.offset === 0) return { ...page, asked };
    // The last page has emptied.
    const offset = Math.max(0, Math.ceil(page.totalCount / PAGE) - 1) * PAGE;
    if (query.peek() === asked) query.value = { ...asked, offset };
  }
});

export function narrow(change: Partial<typeof query.value>) {
  query.value = { ...query.value, offset: 0, ...change };
  listing.refresh();
}

/** Returns a function that stops following. */
export function followListing() {
  return listing.follow(calmly(CALM_MS, listing.refresh, "sessions.changed", "board.changed"));
}
