// `localStorage` and `sessionStorage`, which browsers deny to a sandboxed document.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: read once, before a widget can declare its own
import { seed, send } from "./channel";
import { createStorage } from "./web-storage";

const { Map, Object, Reflect, JSON, StorageEvent, queueMicrotask } = window;
const announce = dispatchEvent.bind(window);

/** What the gateway is not yet known to hold. Each message carries all of it, so only the newest matters. */
const unsaved = new Map<string, { value: string | null; seq: number }>();
let sent = 0;
let isDue = false;

function flush() {
  isDue = false;
  const changes = Object.fromEntries([...unsaved].map(([key, { value }]) => [key, value]));
  send({ type: "store", seq: ++sent, changes: JSON.stringify(changes) });
}

const local = createStorage(seed?.items ?? {}, (key, value) => {
  if (!seed) return;
  unsaved.set(key, { value, seq: sent + 1 });
  if (!isDue) queueMicrotask(flush);
  isDue = true;
});

for (const [name, { storage }] of Object.entries({ localStorage: local, sessionStorage: createStorage({}) })) {
  Reflect.defineProperty(window, name, { get: () => storage, configurable: true });
}

/** The gateway holds the changes up to `seq`, and `items` if anyone else has written too. */
export function catchUp(seq: number, items?: Record<string, string>) {
  for (const [key, change] of unsaved) if (change.seq <= seq) unsaved.delete(key);
  if (!items) return;
  const saved = new Map(Object.entries(items));
  const changes = [...new Map([...local.items, ...saved]).keys()]
    .filter((key) => !unsaved.has(key) && local.items.get(key) !== saved.get(key))
    .map((key) => ({ key, oldValue: local.items.get(key), newValue: saved.get(key) }));
  for (const { key, newValue } of changes) local.put(key, newValue);
  for (const change of changes) {
    announce(Object.defineProperty(new StorageEvent("storage", change), "storageArea", { value: local.storage }));
  }
}
