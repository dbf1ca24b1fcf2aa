// Runs first in the app's own frame, and stands in for what a sandbox takes away.

export interface Start {
  /** Proves that a message comes from this script, in the document that was granted. */
  secret: string;
  items: Record<string, string>;
  quota: number;
}

export type News =
  | { type: "arrived" | "leaving" }
  | { type: "store"; items: Record<string, string> }
  | { type: "open"; url: string }
  | { type: "save"; name: string; file: Blob };

/** Sent as its own source text, so it can refer to nothing outside itself. */
export function prelude({ secret, items, quota }: Start) {
  const host = parent;
  const tell = (news: News) => host.postMessage({ secret, news }, "*");
  document.currentScript?.remove();
  tell({ type: "arrived" });

  // When the whole page goes, no message would arrive in time. So the host's last request is made here.
  const teardown = { jsonrpc: "2.0", id: "leaving", method: "ui/resource-teardown", params: {} };
  let isRunning = false;
  addEventListener("message", ({ source, data }) => {
    if (source === host && data?.method === "ui/notifications/tool-input") isRunning = true;
    if (source === host && data?.method === teardown.method) isRunning = false;
  });
  const leave = () => {
    if (isRunning) dispatchEvent(new MessageEvent("message", { source: host, data: teardown }));
    tell({ type: "leaving" });
  };
  addEventListener("pagehide", leave, true);

  // No content security policy covers WebRTC.
  for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "RTCIceTransport", "RTCDataChannel"]) {
    Reflect.deleteProperty(window, name);
  }

  function storage(first: Record<string, string>, save?: (all: Record<string, string>) => void) {
    let all: Record<string, string> = Object.assign(Object.create(null), first);
    const change = (key: string, value?: string) => {
      const next = Object.assign(Object.create(null), all, { [key]: value });
      if (value === undefined) delete next[key];
      if (save && new TextEncoder().encode(JSON.stringify(next)).length > quota) {
        throw new DOMException("The app's storage is full.", "QuotaExceededError");
      }
      all = next;
      save?.(all);
      return true;
    };
    const methods = {
      get length() {
        return Object.keys(all).length;
      },
      key: (index: number) => Object.keys(all)[index] ?? null,
      getItem: (key: string) => all[key] ?? null,
      setItem: (key: string, value: unknown) => void change(key, String(value)),
      removeItem: (key: string) => void change(key),
      clear: () => Object.keys(all).forEach(methods.removeItem),
    };
    return new Proxy(Object.create(methods), {
      get: (target, key: string) => target[key] ?? all[key],
      set: (_, key: string, value) => change(key, String(value)),
      has: (target, key) => key in target || key in all,
      deleteProperty: (_, key: string) => change(key),
      ownKeys: () => Object.keys(all),
      getOwnPropertyDescriptor: (_, key: string) =>
        key in all ? { value: all[key], enumerable: true, writable: true, configurable: true } : undefined,
    });
  }
  const localStorage = storage(items, (all) => tell({ type: "store", items: all }));
  for (const [name, value] of Object.entries({ localStorage, sessionStorage: storage({}) })) {
    Object.defineProperty(window, name, { value, configurable: true });
  }
  Object.defineProperty(document, "cookie", { get: () => "", set() {} });

  // Any frame may copy after a click, but only by the older of the two ways.
  async function writeText(text: string) {
    const fill = (event: ClipboardEvent) => {
      event.clipboardData?.setData("text/plain", String(text));
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    addEventListener("copy", fill, true);
    const isCopied = document.execCommand("copy");
    removeEventListener("copy", fill, true);
    if (!isCopied) throw new DOMException("An app can copy only just after a click.", "NotAllowedError");
  }
  Object.defineProperty(navigator, "clipboard", { value: { writeText }, configurable: true });

  // Chromium starts no module worker from the blob of an opaque origin, but does from a data URL.
  window.Worker = class extends Worker {
    constructor(url: string | URL, options?: WorkerOptions) {
      if (options?.type !== "module" || !String(url).startsWith("blob:")) {
        super(url, options);
        return;
      }
      const reading = new XMLHttpRequest();
      reading.open("GET", url, false);
      reading.send();
      super(`data:text/javascript;charset=utf-8,${encodeURIComponent(reading.responseText)}`, options);
    }
  };

  window.open = (url) => {
    tell({ type: "open", url: String(url) });
    return null;
  };
  // Following a link would replace the app.
  addEventListener("click", async (event) => {
    const link = event.composedPath().find((node) => node instanceof HTMLAnchorElement);
    const url = link?.getAttribute("href");
    if (!link || !url || url.startsWith("javascript:") || event.defaultPrevented) return;
    event.preventDefault();
    if (url.startsWith("#")) location.hash = url;
    else if (!/^(blob|data):/.test(url)) tell({ type: "open", url });
    else tell({ type: "save", name: link.download, file: await (await fetch(url)).blob() });
  });
}
