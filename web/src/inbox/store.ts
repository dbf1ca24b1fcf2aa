// Everything that waits for a decision, read once for the whole page.
import { computed } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import { mayApprove } from "../wire/rights";

/** Bounds the reads when this browser's clock runs ahead of the gateway's. */
const SOONEST_RECHECK_MS = 2000;

export const inbox = new Live(async () => (mayApprove.value ? call("inbox.list", {}) : undefined));
export const waiting = computed(() => inbox.data.value?.items ?? []);

/** Keeps `inbox` fresh for as long as the component lives. */
export function useInbox() {
  useEffect(() => inbox.follow(on("inbox.changed", inbox.refresh)), []);
  // No event announces that a pairing request has lapsed.
  const items = waiting.value;
  useEffect(() => {
    const lapses = items.find((item) => item.matter.type === "pairing")?.expiresAt;
    if (!lapses) return;
    const timer = setTimeout(inbox.refresh, Math.max(lapses - Date.now(), SOONEST_RECHECK_MS));
    return () => clearTimeout(timer);
  }, [items]);
}
