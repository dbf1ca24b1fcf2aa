import { useEffect, useMemo } from "preact/hooks";
import { call } from "../wire/connection";
import { calmly, Live } from "../wire/live";
import type { CountSessions } from "../wire/types";

/** However busy the agents are, counts are read no more often than this. */
const REST_MS = 1000;

/** Sessions with their counts, kept current while `shown`. */
export function useCounts({ key, limit }: CountSessions, shown = true) {
  const request = useMemo<CountSessions>(() => ({}), []);
  const live = useMemo(() => new Live(() => call("events.sessions", request)), []);
  useEffect(() => {
    if (!shown) return;
    Object.assign(request, { key, limit });
    return live.follow(calmly(REST_MS, live.refresh, "events.changed"));
  }, [key, limit, shown]);
  return live;
}
