// Runs first in every widget. Globals are read once, here: a widget may well declare its own `URL` or `Error`.
import { hasGesture, listen, send } from "./channel";
import "./faults";
import { reportHeight } from "./height";
import { isPaletteKey, type Request } from "./messages";
import { catchUp } from "./storage";
import "./watchdog";

type Answered = (result: unknown, error?: Error) => void;

const { Promise: NativePromise, Error: NativeError, Event: NativeEvent, String: toText } = window;
const { stringify } = JSON;
const announce = dispatchEvent.bind(window);
const root = document.documentElement;
const waiting = new Map<number, Answered>();
let lastId = 0;
let baseUrl: string | null = null;

function encode(method: Request["method"], subject: string, value?: unknown): Request {
  return { method, subject: toText(subject), json: stringify(value) };
}

function request(...parts: Parameters<typeof encode>) {
  return new NativePromise((resolve, reject) => {
    const id = ++lastId;
    send({ type: "request", id, request: encode(...parts) });
    waiting.set(id, (result, error) => {
      waiting.delete(id);
      if (error) reject(error);
      else resolve(result);
    });
  });
}

function subscribe(bindingId: string, ...rest: [Answered] | [unknown, Answered]) {
  const [params, callback] = rest.length === 1 ? [undefined, rest[0]] : rest;
  const id = ++lastId;
  send({ type: "subscribe", id, request: encode("data.read", bindingId, params) });
  waiting.set(id, callback);
  return () => {
    waiting.delete(id);
    send({ type: "unsubscribe", id });
  };
}

async function sendPrompt(text: string) {
  if (!hasGesture())
    throw new NativeError("A prompt can be sent only just after a click or a key press in the widget.");
  return request("prompt.send", text);
}

const openclaw = {
  prompt: { send: sendPrompt },
  state: { emit: (payload: unknown) => request("state.emit", "", payload) },
  data: {
    read: (bindingId: string, params?: unknown) => request("data.read", bindingId, params),
    subscribe,
  },
  action: { run: (action: string, params?: unknown) => request("action.run", action, params) },
  cron: { trigger: (jobId: string) => request("cron.trigger", jobId) },
  plugin: { send: (message: unknown) => request("plugin.send", "", message) },
  host: {
    get controlUiBaseUrl() {
      return baseUrl;
    },
  },
};
for (const part of [openclaw, ...Object.values(openclaw)]) Object.freeze(part);
// Plain properties, so that a widget's own `const openclaw` or `function sendPrompt` is no error.
Object.assign(window, { openclaw, sendPrompt });

listen((message) => {
  if (message.type === "ping") {
    send({ type: "pong" });
  } else if (message.type === "stored") {
    catchUp(message.seq, message.items);
  } else if (message.type === "answer") {
    waiting.get(message.id)?.(message.result, message.error === undefined ? undefined : new NativeError(message.error));
  } else {
    baseUrl = message.baseUrl;
    if (root.dataset.theme === message.theme) return;
    root.dataset.theme = message.theme;
    announce(new NativeEvent("themechange"));
  }
});

addEventListener("click", (event) => {
  const link = event.composedPath().find((node) => (node as Element).matches?.("a[href], area[href]"));
  const url = (link as Element | undefined)?.getAttribute("href")?.trim();
  if (url === undefined || url.startsWith("#") || event.defaultPrevented) return;
  event.preventDefault();
  if (event.isTrusted && hasGesture()) send({ type: "open", url });
});

addEventListener("keydown", (event) => {
  if (!event.isTrusted || event.defaultPrevented || !isPaletteKey(event)) return;
  event.preventDefault();
  send({ type: "palette" });
});

addEventListener("pagehide", () => send({ type: "leaving" }));
reportHeight((height) => send({ type: "size", height }));
