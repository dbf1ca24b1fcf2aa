// A small stand-in for a running OpenClaw, and ways to look at what came from one.
import assert from "node:assert/strict";
import { createPublicKey, randomUUID, verify } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocketServer } from "ws";
import { chain, writeFiles } from "../support/openclaw-state.mjs";
import { until } from "../support/waiting.mjs";

/** A2UI messages that draw the word "Surfaced". */
export const SURFACE = [
  {
    version: "v0.9",
    createSurface: { surfaceId: "s", catalogId: "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json" },
  },
  {
    version: "v0.9",
    updateComponents: { surfaceId: "s", components: [{ id: "root", component: "Text", text: "Surfaced" }] },
  },
];

/** A folder, with a space and an accent in its name, that lasts as long as the test. */
export function scratch(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "open cláw "));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  writeFiles(folder, files);
  return folder;
}

export async function importFrom(gateway, folder, args = [], options) {
  const { code, stdout, stderr } = await gateway.cli(["import", "openclaw", folder, "--json", ...args], options);
  assert.equal(code, 0, stderr);
  return JSON.parse(stdout);
}

export const keyAt = (source, rest = "main") => `agent:main@${source}:${rest}`;
export const rowOf = async (gateway, key) => (await gateway.call("sessions.describe", { key })).session;
export const messagesOf = async (gateway, sessionKey) =>
  (await gateway.call("chat.history", { sessionKey, limit: 1000 })).messages;
export const gist = ({ content }) => content.map((part) => part.text ?? part.name ?? part.preview?.title).join("+");
export const gistsOf = async (gateway, key) => (await messagesOf(gateway, key)).map(gist);
export const sourceOf = async (gateway, name) =>
  (await gateway.call("sources.list")).sources.find((source) => source.name === name);
export const reaches = (gateway, name, state) => until(async () => (await sourceOf(gateway, name)).state === state);
export const endsWith = (gateway, key, text) => until(async () => (await gistsOf(gateway, key)).at(-1) === text);

export class MockSource {
  token = randomUUID();
  /** Every request so far, each with the `scopes` of its connection. */
  requests = [];
  /** By key: `{row, events}`. */
  sessions = new Map();
  documents = new Map();
  /** Returns an error with which to refuse a `connect` that has the right token. */
  objection = () => undefined;
  #sockets;

  /** `tls` is `{key, cert}`. */
  static async start(t, tls) {
    const source = new MockSource();
    source.scheme = tls ? "wss" : "ws";
    source.server = tls ? createSecureServer(tls) : createServer();
    source.#sockets = new WebSocketServer({ server: source.server }).on("connection", (socket) =>
      source.#greet(socket),
    );
    await source.listen();
    t.after(() => source.halt());
    return source;
  }

  get url() {
    return `${this.scheme}://127.0.0.1:${this.port}`;
  }

  async listen() {
    await once(this.server.listen(this.port ?? 0, "127.0.0.1"), "listening");
    this.port = this.server.address().port;
  }

  halt() {
    this.server.close();
    for (const socket of this.#sockets.clients) socket.terminate();
  }

  /** Stores messages and changes the row. As in OpenClaw, no event carries a tool's result as a message. */
  add(rest, messages, change = {}, { quietly = false } = {}) {
    const sessionKey = `agent:main:${rest}`;
    const session = this.sessions.get(sessionKey) ?? { row: { key: sessionKey, sessionId: randomUUID() }, events: [] };
    this.sessions.set(sessionKey, session);
    const events = chain(messages, session.events.at(-1)?.id);
    session.events.push(...events);
    Object.assign(session.row, { updatedAt: Date.now() }, change);
    if (quietly) return session;
    for (const message of events.flatMap(shown).filter(({ role }) => role !== "toolResult")) {
      this.emit("session.message", { sessionKey, message, session: session.row });
    }
    this.emit("sessions.changed", { sessionKey, reason: "send", session: session.row });
    return session;
  }

  /** `lost` says how many events before it never arrive. */
  emit(event, payload, lost = 0) {
    for (const socket of [...this.#sockets.clients].filter(({ isSubscribed }) => isSubscribed)) {
      socket.seq += 1 + lost;
      socket.send(JSON.stringify({ type: "event", event, payload, seq: socket.seq }));
    }
  }

  asked(method) {
    return this.requests.filter((request) => request.method === method);
  }

  #greet(socket) {
    Object.assign(socket, { seq: 0, nonce: randomUUID() });
    socket.send(
      JSON.stringify({ type: "event", event: "connect.challenge", payload: { nonce: socket.nonce, ts: Date.now() } }),
    );
    socket.on("message", (data) => {
      const { id, method, params } = JSON.parse(data);
      this.requests.push({ method, params, scopes: socket.scopes });
      const { error, ...payload } =
        method === "connect" ? this.#admit(socket, params) : this.#answer(socket, method, params);
      socket.send(JSON.stringify({ type: "res", id, ok: !error, ...(error ? { error } : { payload }) }));
    });
  }

  #admit(socket, params) {
    const { auth, client, device, role, scopes } = params;
    const refusal = (code) => ({ error: { code: "INVALID_REQUEST", message: code, details: { code } } });
    if (auth?.token !== this.token) return refusal("AUTH_TOKEN_MISMATCH");
    if (device) {
      const key = createPublicKey({ format: "jwk", key: { kty: "OKP", crv: "Ed25519", x: device.publicKey } });
      const fields = [
        "v3",
        device.id,
        client.id,
        client.mode,
        role,
        scopes,
        device.signedAt,
        auth.token,
        socket.nonce,
        client.platform,
        "",
      ];
      const isSigned = verify(null, Buffer.from(fields.join("|")), key, Buffer.from(device.signature, "base64url"));
      if (!isSigned) return refusal("DEVICE_AUTH_SIGNATURE_INVALID");
    }
    socket.scopes = scopes;
    return { error: this.objection(params), type: "hello-ok", auth: { role, scopes } };
  }

  #answer(socket, method, { sessionKey, docId, limit, offset = 0 }) {
    socket.isSubscribed ||= method === "sessions.subscribe";
    if (method === "sessions.list") {
      const rows = [...this.sessions.values()].map(({ row }) => row);
      return { sessions: rows.slice(offset, offset + limit), hasMore: offset + limit < rows.length };
    }
    if (method === "chat.history") {
      const { row, events = [] } = this.sessions.get(sessionKey) ?? {};
      const visible = events.slice(
        Math.max(
          0,
          events.findLastIndex(({ type }) => type === "reset"),
        ),
      );
      const from = Math.max(0, visible.length - offset - limit);
      const messages = visible.slice(from, visible.length - offset).flatMap(shown);
      return { sessionId: row?.sessionId, sessionInfo: row, messages, hasMore: from > 0, nextOffset: offset + limit };
    }
    const answers = {
      "canvas.document.view": { html: this.documents.get(docId) },
      "chat.send": { status: "started" },
      "sessions.abort": { status: "aborted", abortedRunId: "theirs" },
    };
    return answers[method] ?? {};
  }
}

/** An event as its history shows it, where a reply's words and its calls are two messages with one id. */
function shown({ type, id, timestamp, message }) {
  const __openclaw = { id, recordTimestampMs: Date.parse(timestamp) };
  if (type === "reset") return [{ role: "system", content: "Reset", __openclaw: { ...__openclaw, kind: "reset" } }];
  const [words, ...calls] = message.stopReason === "toolUse" ? message.content : [];
  if (calls.length === 0) return [{ ...message, __openclaw }];
  return [
    { role: "assistant", content: [words], __openclaw },
    { ...message, content: calls, __openclaw },
  ];
}
