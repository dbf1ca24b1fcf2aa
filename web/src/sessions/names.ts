// Sessions' names, by key. Each is asked for once, and then follows the session's changes.
import { type Signal, signal } from "@preact/signals";
import { call, on } from "../wire/connection";
import { nameOf } from "./actions";

const MOST_KEPT = 2000;
const names = new Map<string, Signal<string>>();

function read(key: string, name: Signal<string>) {
  call("sessions.describe", { key }).then(
    ({ session }) => (name.value = nameOf(session ?? { key })),
    () => names.delete(key),
  );
}

export function nameByKey(key: string) {
  let name = names.get(key);
  if (!name) {
    if (names.size >= MOST_KEPT) names.clear();
    name = signal(nameOf({ key }));
    names.set(key, name);
    read(key, name);
  }
  return name.value;
}

on("sessions.changed", ({ sessionKey, session }) => {
  const name = names.get(sessionKey);
  if (name && session) name.value = nameOf(session);
});
on("resync", () => names.clear());
