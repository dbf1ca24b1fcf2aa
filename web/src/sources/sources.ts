import { call, on } from "../wire/connection";
import { useLive } from "../wire/live";
import { mayReadAll } from "../wire/rights";
import type { SourceState } from "../wire/types";

export const STATES: Record<SourceState, { word: string; tone?: string }> = {
  connecting: { word: "Connecting" },
  syncing: { word: "Catching up", tone: "accent" },
  connected: { word: "Connected", tone: "ok" },
  offline: { word: "Offline", tone: "warn" },
  pairing: { word: "Waiting for approval", tone: "warn" },
  refused: { word: "Refused", tone: "danger" },
  detached: { word: "Not attached" },
};

export function useSources() {
  return useLive(
    async () => (mayReadAll.value ? call("sources.list", {}) : undefined),
    (refresh) => [on("sources.changed", refresh)],
  );
}
