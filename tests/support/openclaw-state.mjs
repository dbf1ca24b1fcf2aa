// OpenClaw state folders, in its legacy files and in its SQLite, as it writes them.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const SESSIONS = "agents/main/sessions";
export const AGENT_DATABASE = "agents/main/agent/openclaw-agent.sqlite";
export const SHARED_DATABASE = "state/openclaw.sqlite";

/** `files` maps paths to text, bytes, or values to write as JSON. */
export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    const isRaw = typeof content === "string" || Buffer.isBuffer(content);
    writeFileSync(join(folder, name), isRaw ? content : JSON.stringify(content, null, 2));
  }
}

export const user = (text) => ({ role: "user", content: text });
export const assistant = (text, more) => ({
  role: "assistant",
  content: [{ type: "text", text }],
  provider: "mock",
  model: "their-model",
  stopReason: "stop",
  usage: { input: 100, output: 10, cacheRead: 0, cacheWrite: 0, totalTokens: 110, cost: { total: 0.25 } },
  ...more,
});
export const calling = (id, name, args) =>
  assistant("", { content: [{ type: "toolCall", id, name, arguments: args }], stopReason: "toolUse" });
export const result = (toolCallId, toolName, text) => ({
  role: "toolResult",
  toolCallId,
  toolName,
  content: [{ type: "text", text }],
  isError: false,
});
/** The call and the result with which an agent shows a canvas document. */
export const showing = (id, title) => [
  calling(`show-${id}`, "show_widget", { title }),
  result(`show-${id}`, "show_widget", JSON.stringify({ kind: "canvas", presentation: { title }, view: { id } })),
];

let clock = Date.now() - 3_600_000;

/** Transcript events, each the child of the one before. What has a `type` is an event already. */
export function chain(messages, parentId = null) {
  return messages.map((message) => {
    const timestamp = new Date(++clock).toISOString();
    const event = { id: randomUUID(), parentId, timestamp, ...(message.type ? message : { type: "message", message }) };
    parentId = event.id;
    return event;
  });
}

export const jsonl = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

/** In the shape of OpenClaw's own wrapper. Its bridge would claim `window.openclaw` and answer nothing. */
export function wrapped(html) {
  const script = (code) => `<script>(()=>{if(!window.parent||window.parent===window)return;${code}})();</script>`;
  const policy = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; connect-src 'none';">`;
  const scripts =
    script('parent.postMessage({type:"openclaw:widget-bridge-ready"},"*");') + script('"openclaw:widget-size";');
  return `<!doctype html>\n<html><head>${policy}<title>Widget</title></head><body>${scripts}${html}</body></html>`;
}

/** A Zstandard frame of uncompressed blocks, since Node 20 has no compressor. */
export function zstd(text) {
  const [bytes, BLOCK] = [Buffer.from(text), 65_536];
  const parts = [Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x00, 0x38])];
  for (let at = 0; at < bytes.length; at += BLOCK) {
    const [block, header] = [bytes.subarray(at, at + BLOCK), Buffer.alloc(3)];
    header.writeUIntLE((block.length << 3) | (at + BLOCK >= bytes.length), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}

const WRITE_TABLES = `
import json, os, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA journal_mode = WAL")
for table, rows in json.load(sys.stdin).items():
    names = list(rows[0])
    db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(names)})")
    values = [[bytes(row[n]["data"]) if isinstance(row[n], dict) else row[n] for n in names] for row in rows]
    db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})", values)
db.executescript(sys.argv[2])
db.commit()
if sys.argv[3] == "true":
    os._exit(0)
db.close()`;

/** Adds rows to tables, then runs `sql`. A writer that is `killed` leaves what it wrote in the log. */
export function writeTables(path, tables, { sql = "", killed = false } = {}) {
  mkdirSync(dirname(path), { recursive: true });
  execFileSync("python3", ["-c", WRITE_TABLES, path, sql, String(killed)], { input: JSON.stringify(tables) });
}

export const nodeRow = (key, entry) => ({
  session_key: key,
  current_session_id: entry.sessionId,
  entry_json: JSON.stringify({ updatedAt: clock, ...entry }),
});

/** Those of a kilobyte or more are compressed. */
export const eventRows = (sessionId, events, first = 0) =>
  events.map((event, index) => {
    const text = JSON.stringify(event);
    const [plain, packed] = text.length < 1024 ? [text, null] : [null, zstd(text)];
    return { session_id: sessionId, seq: first + index, event_json: plain, event_zstd: packed };
  });

export const widgetRow = (key, name, { html, descriptor, manifest = {}, tab = "main", position = 0 }) => ({
  session_key: key,
  name,
  tab_id: tab,
  title: name,
  html: html === undefined ? null : Buffer.from(wrapped(html)),
  descriptor_json: descriptor ? JSON.stringify(descriptor) : null,
  size_w: 5,
  size_h: 7,
  position,
  manifest: JSON.stringify({ grantSemanticsVersion: 2, ...manifest }),
  grant_state: "granted",
});

/**
 * Writes `sessions` legacy transcripts of `messages` messages each, and returns their size in bytes. A turn is a
 * question, a call, a few kilobytes of its output and an answer: about 1.4 KB a message at a `scale` of 1.
 */
export function writeHistory(folder, { sessions, messages, scale = 1 }) {
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % below;
  };
  const vocabulary = Array.from({ length: 20_000 }, () =>
    random(2 ** 30)
      .toString(36)
      .slice(0, 3 + random(4)),
  );
  const word = () =>
    vocabulary[random(1 + random(vocabulary.length))] + [" ", " ", " ", " ", ", ", ".\n", ' "é" '][random(7)];
  const corpus = Array.from({ length: 400_000 }, word).join("");
  const prose = (most) => {
    const from = random(corpus.length - most * scale);
    return corpus.slice(from, from + 10 + random(Math.ceil(most * scale)));
  };
  const steps = [
    () => user(prose(400)),
    (n) => calling(`call_${n}`, "exec", { command: prose(160) }),
    (n) => result(`call_${n - 1}`, "exec", prose(6000)),
    () => assistant(prose(1400)),
  ];
  const index = {};
  let bytes = 0;
  writeFiles(folder, { [`${SESSIONS}/sessions.json`]: {} });
  for (let number = 0; number < sessions; number++) {
    const sessionId = randomUUID();
    let parentId = null;
    for (let done = 0; done < messages; done += 1000) {
      const length = Math.min(1000, messages - done);
      const events = chain(
        Array.from({ length }, (_, n) => steps[n % 4](done + n)),
        parentId,
      );
      const text = Buffer.from(jsonl(events));
      appendFileSync(join(folder, SESSIONS, `${sessionId}.jsonl`), text);
      [parentId, bytes] = [events.at(-1).id, bytes + text.length];
    }
    index[`agent:main:work-${number}`] = { sessionId, updatedAt: clock };
  }
  writeFiles(folder, { [`${SESSIONS}/sessions.json`]: index });
  return bytes;
}
