// What an app keeps between visits, in the widget's own storage. The two shares fit in its 64 KiB.
import { sizeOf } from "./outward";
import type { Fields } from "./types";

export const STORAGE_BYTES = 44 * 1024;
export const VIEW_STATE_BYTES = 16 * 1024;

const read = (key: string) => JSON.parse(localStorage.getItem(key) ?? "null");

export const savedItems = (): Record<string, string> => read("items") ?? {};
export const viewState = (): Fields | null => read("viewState");

export function saveItems(items: Record<string, string>) {
  if (sizeOf(items) <= STORAGE_BYTES) localStorage.setItem("items", JSON.stringify(items));
}

export function setViewState({ state = null }: { state?: Fields | null }) {
  if (sizeOf(state) > VIEW_STATE_BYTES) throw new Error(`A view's state may have ${VIEW_STATE_BYTES} bytes.`);
  localStorage.setItem("viewState", JSON.stringify(state));
}
