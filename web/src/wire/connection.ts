// The one socket to the gateway: calls, events, and coming back after it drops.

import { signal } from "@preact/signals";
import { openSocket } from "../app/base";
import type { Events, Methods } from "./methods";
import type { Hello, WireError } from "./types";

type Frame =
  | { type: "res"; id: string; payload?: unknown; error?: WireError }
  | { type: "event"; event: string; payload: unknown; seq?: number };

const SCOPES = ["admin", "read", "write", "approvals", "pairing"].map((name) => `operator.${name}`);
const CLIENT = { id: "openclaw-control-ui", mode: "ui", version: "1", platform: "web" };
/** Replies are streamed to the page only for the sessions that it follows. */
const CAPS = ["session-scoped-events"];
const HANDSHAKE_MS = 15_000;
const FIRST_RETRY_MS = 200;
const LAST_RETRY_MS = 5000;

export const status = signal<"connecting" | "online" | "offline">("connecting");
/** Why the gateway last turned the page away, when the credential was not at fault. */
export const refusal = signal<string>();
export const hello = signal<Hello>();

const events = new EventTarget();
const waiting = new Map<string, { resolve(payload: unknown): void; reject(error: Error): void }>();
let credential: { token: string; onRefused(): void } | undefined;
let socket: WebSocket | undefined;
let lastId = 0;
let lastSeq = 0;
let failures = 0;
/** While there is a socket, gives it up after a silence. While there is none, opens the next. */
let timer: number | undefined;

export function connect(token: string, onRefused: () => void) {
  disconnect();
  credential = { token, onRefused };
  open();
}

export function disconnect() {
  credential = undefined;
  close();
  status.value = "connecting";
}

export function reconnectNow() {
  if (credential && !socket) open();
}

/** Rejects with an Error whose `cause` is the gateway's refusal, if it made one. */
export function call<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
  return new Promise((resolve, reject) => {
    if (!socket || (status.peek() !== "online" && method !== "connect")) {
      throw new Error("The gateway is not connected. Try again once it is back.");
    }
    const id = String(++lastId);
    const frame = JSON.stringify({ type: "req", id, method, params });
    const limit = hello.peek()?.policy.maxPayload;
    if (limit && new TextEncoder().encode(frame).length > limit) {
      throw new Error(`That is too large to send: the gateway takes ${limit / 2 ** 20} MiB at a time.`);
    }
    socket.send(frame);
    waiting.set(id, { resolve, reject });
  });
}

/** Returns a function that stops listening. */
export function on<E extends keyof Events>(name: E, listener: (payload: Events[E]) => void) {
  const hear = (event: Event) => listener((event as CustomEvent<Events[E]>).detail);
  events.addEventListener(name, hear);
  return () => events.removeEventListener(name, hear);
}

function emit(name: string, detail?: unknown) {
  events.dispatchEvent(new CustomEvent(name, { detail }));
}

function after(ms: number, action: () => void) {
  clearTimeout(timer);
  timer = setTimeout(action, ms);
}

function open() {
  socket = openSocket("/");
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = retry;
  lastSeq = 0;
  after(HANDSHAKE_MS, retry);
}

function close() {
  clearTimeout(timer);
  if (socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
    socket = undefined;
  }
  for (const { reject } of waiting.values()) reject(new Error("The connection dropped before the gateway answered."));
  waiting.clear();
}

function retry() {
  close();
  status.value = "offline";
  after(Math.min(FIRST_RETRY_MS * 2 ** failures++, LAST_RETRY_MS) * (0.5 + Math.random() / 2), open);
}

function receive(frame: Frame) {
  const tickMs = hello.peek()?.policy.tickIntervalMs;
  if (tickMs) after(2 * tickMs, retry);
  if (frame.type === "res") {
    const reply = waiting.get(frame.id);
    waiting.delete(frame.id);
    if (frame.error) reply?.reject(new Error(frame.error.message, { cause: frame.error }));
    else reply?.resolve(frame.payload);
  } else if (frame.event === "connect.challenge") {
    greet();
  } else {
    emit(frame.event, frame.payload);
    if (frame.seq && frame.seq !== lastSeq + 1) emit("resync");
    lastSeq = frame.seq ?? lastSeq;
  }
}

async function greet() {
  const auth = { token: credential?.token };
  try {
    const params = { minProtocol: 4, maxProtocol: 4, client: CLIENT, role: "operator" as const, scopes: SCOPES, auth };
    hello.value = await call("connect", { ...params, caps: CAPS });
  } catch (error) {
    const cause = (error as Error).cause as WireError | undefined;
    if ((cause?.details as { code?: string } | undefined)?.code === "AUTH_TOKEN_MISMATCH") credential?.onRefused();
    else refusal.value = cause?.message;
    return;
  }
  failures = 0;
  refusal.value = undefined;
  status.value = "online";
  emit("resync");
}

addEventListener("online", reconnectNow);
document.addEventListener("visibilitychange", reconnectNow);
