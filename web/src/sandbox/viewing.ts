// Tells the gateway what is on screen, so that `show_widget` waits for this page's report only when one will come.
import { useEffect } from "preact/hooks";
import { call, on } from "../wire/connection";
import type { Place } from "../wire/types";

const places = new Set<Place>();

function tell() {
  // A viewer who may not write cannot report either.
  call("board.viewing", { places: document.hidden ? [] : [...places] }).catch(() => {});
}

/** `tabId` is a tab of the board, "" for a board that has none yet, or nothing for the chat. */
export function useViewing(shown: boolean, sessionKey: string, tabId?: string) {
  useEffect(() => {
    if (!shown) return;
    const place = { sessionKey, tabId };
    places.add(place);
    tell();
    return () => {
      places.delete(place);
      tell();
    };
  }, [shown, sessionKey, tabId]);
}

on("resync", () => places.size > 0 && tell());
document.addEventListener("visibilitychange", tell);
