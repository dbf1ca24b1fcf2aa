import { signal } from "@preact/signals";
import { MOUNT } from "./base";

/** Gateways at different sub-paths share an origin, and so its storage. */
export const storageKey = (name: string) => `pegboard${MOUNT}.${name}`;

/** A signal that this browser remembers and shares between its tabs. `undefined` forgets it. */
export function stored<T>(name: string) {
  const key = storageKey(name);
  const read = (): T | undefined => JSON.parse(localStorage.getItem(key) ?? "null") ?? undefined;
  const state = signal(read());
  state.subscribe((value) => {
    if (value === undefined) localStorage.removeItem(key);
    else localStorage.setItem(key, JSON.stringify(value));
  });
  addEventListener("storage", (event) => {
    if (event.key === key) state.value = read();
  });
  return state;
}
