import { useEffect, useMemo } from "preact/hooks";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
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
    let timer: number | undefined;
    const refreshSoon = () => {
      timer ??= setTimeout(() => {
        timer = undefined;
        live.refresh();
      }, REST_MS);
    };
    return live.follow(on("events.changed", refreshSoon), () => clearTimeout(timer));
  }, [key, limit, shown]);
  return live;
}
