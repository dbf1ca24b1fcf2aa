// `localStorage` and `sessionStorage`, which browsers deny to a sandboxed document.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: read once, before a widget can declare its own
import { seed, send } from "./channel";

const { Map, Object, Proxy, Reflect, String, JSON, DOMException, StorageEvent, queueMicrotask } = window;
const encoder = new TextEncoder();
const announce = dispatchEvent.bind(window);
const QUOTA = 64 * 1024;

const sizeOf = (key: string, value?: string) => (value === undefined ? 0 : encoder.encode(key + value).length);
const toText = (value: unknown) => String(value).toWellFormed();

function createStorage(initial: Record<string, string>, onChange?: (key: string, value: string | null) => void) {
  const items = new Map<string, string>();
  let keys: string[] | undefined;
  let used = 0;

  function put(key: string, value: string | undefined) {
    used += sizeOf(key, value) - sizeOf(key, items.get(key));
    if (value === undefined || !items.has(key)) keys = undefined;
    if (value === undefined) items.delete(key);
    else items.set(key, value);
  }

  function change(key: string, value?: string) {
    if (items.get(key) === value) return;
    const growth = sizeOf(key, value) - sizeOf(key, items.get(key));
    if (growth > 0 && used + growth > QUOTA) {
      throw new DOMException(`Setting "${key}" exceeds the widget's 64 KiB of storage.`, "QuotaExceededError");
    }
    put(key, value);
    onChange?.(key, value ?? null);
  }

  const methods = {
    __proto__: Storage.prototype,
    get length() {
      return items.size;
    },
    key(index: number) {
      keys ??= [...items.keys()];
      return keys[index >>> 0] ?? null;
    },
    getItem: (key: unknown) => items.get(toText(key)) ?? null,
    setItem: (key: unknown, value: unknown) => change(toText(key), toText(value)),
    removeItem: (key: unknown) => change(toText(key)),
    clear() {
      for (const key of items.keys()) change(key);
    },
  };
  // As in a browser's own, an item never hides a method.
  const isItem = (key: string | symbol): key is string => items.has(key as string) && !(key in methods);
  function assign(key: string | symbol, value: unknown) {
    if (typeof key === "string") methods.setItem(key, value);
    return typeof key === "string";
  }
  const storage: Storage = new Proxy(Object.create(methods), {
    get: (target, key) => (isItem(key) ? items.get(key) : target[key]),
    has: (target, key) => isItem(key) || key in target,
    set: (_, key, value) => assign(key, value),
    defineProperty: (_, key, { value }) => assign(key, value),
    deleteProperty(_, key) {
      if (isItem(key)) change(key);
      return true;
    },
    ownKeys: () => [...items.keys()].filter(isItem),
    getOwnPropertyDescriptor: (_, key) =>
      isItem(key) ? { value: items.get(key), writable: true, enumerable: true, configurable: true } : undefined,
  });
  for (const [key, value] of Object.entries(initial)) put(key, value);
  return { storage, items, put };
}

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
