// What widgets have stored and the gateway does not hold yet. It waits in this browser, through an outage or a closed page.
import { storageKey } from "../app/stored";
import { call, on, status } from "../wire/connection";
import type { WireError, WriteStorage } from "../wire/types";

const PREFIX = storageKey("unsaved.");
/** A widget that writes on every frame costs the gateway's disk no more than this allows. */
const PAUSE_MS = 100;

interface Entry {
  write: WriteStorage;
  onRefused?(error: Error): void;
}

/** By writer, whose newest write includes all of its earlier ones. */
const unsaved = new Map<string, Entry>();
let isDraining = false;

export function save(write: WriteStorage, onRefused: Entry["onRefused"]) {
  unsaved.set(write.writer, { write, onRefused });
  try {
    localStorage.setItem(PREFIX + write.writer, JSON.stringify(write));
  } catch {
    // With the browser's own storage full, it still waits in memory.
  }
  drain();
}

/** Sends what waits now. It returns nothing if nothing does, so that a frame need not wait. */
export function saveAll() {
  return unsaved.size > 0 ? Promise.all([...unsaved.values()].map(send)) : undefined;
}

async function send(entry: Entry) {
  const { write } = entry;
  try {
    await call("board.storage.write", write);
  } catch (error) {
    const code = ((error as Error).cause as WireError | undefined)?.code;
    if (!code || code === "UNAVAILABLE") return;
    if (code !== "FORBIDDEN") entry.onRefused?.(error as Error);
  }
  if (unsaved.get(write.writer) === entry) unsaved.delete(write.writer);
  // Another tab may have put a newer one there.
  const key = PREFIX + write.writer;
  if (localStorage.getItem(key) === JSON.stringify(write)) localStorage.removeItem(key);
}

async function drain() {
  if (isDraining) return;
  isDraining = true;
  while (unsaved.size > 0 && status.peek() === "online") {
    await saveAll();
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
  isDraining = false;
}

for (const [key, text] of Object.entries(localStorage)) {
  if (key.startsWith(PREFIX)) unsaved.set(key.slice(PREFIX.length), { write: JSON.parse(text) });
}
on("resync", drain);
addEventListener("pagehide", saveAll);
