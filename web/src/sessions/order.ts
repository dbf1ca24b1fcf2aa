import type { Session } from "../wire/types";

const HOLD_MS = 30_000;

/** The latest first, except that busy agents' sessions hold their places, and so can be read and clicked. */
export class SteadyOrder {
  #times = new Map<string, number>();

  sort<Row>(rows: Row[], sessionOf: (row: Row) => Session, pinsFirst = false) {
    const timeOf = ({ key, updatedAt, hasActiveRun, endedAt = 0 }: Session) => {
      const held = this.#times.get(key) ?? 0;
      const isRunsDoing = hasActiveRun || updatedAt - endedAt < 100;
      return isRunsDoing && updatedAt - held < HOLD_MS ? held : updatedAt;
    };
    this.#times = new Map(rows.map(sessionOf).map((session) => [session.key, timeOf(session)]));
    const rank = (row: Row) => this.#times.get(sessionOf(row).key) ?? 0;
    const pin = (row: Row) => Number(pinsFirst && sessionOf(row).pinned);
    return rows.toSorted((a, b) => pin(b) - pin(a) || rank(b) - rank(a));
  }
}
