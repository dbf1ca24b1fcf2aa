// A `Storage` in memory, with a quota.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: read once, before a widget can declare its own
const { Map, Object, Proxy, String, DOMException } = window;
const encoder = new TextEncoder();
const QUOTA = 64 * 1024;

const sizeOf = (key: string, value?: string) => (value === undefined ? 0 : encoder.encode(key + value).length);
const toText = (value: unknown) => String(value).toWellFormed();

export function createStorage(initial: Record<string, string>, onChange?: (key: string, value: string | null) => void) {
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
