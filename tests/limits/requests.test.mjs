// Each limit as docs/limits.md lists it: input at it is taken, and input just or far past it is refused by name.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { column, text, v09 } from "../bundled/a2ui.mjs";
import { scratch } from "../openclaw/support.mjs";
import { html, put, report } from "../support/content.mjs";
import { ROOT } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { KIB, MIB, many, startCapped, within } from "./support.mjs";

const HOURLY = { kind: "every", everyMs: 3_600_000 };
const LISTED = readFileSync(join(ROOT, "docs/limits.md"), "utf8");

let gateway;
let model;
before(async () => {
  model = await Model.start({ settings: "context_window = 1000000" });
  gateway = await startCapped({ config: model.config });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

const letters = (count) => "a".repeat(count);
const a2ui = (source) => ({ kind: "registered", contentKind: "a2ui", source });
const putWith = (fields) => (sessionKey, count) =>
  gateway.call("board.widget.put", { sessionKey, name: "w", content: html("<p>"), ...fields(count) });
const putting = (content) => putWith((count) => ({ content: content(count) }));
const updating = (ops) => (sessionKey, count) => gateway.call("board.update", { sessionKey, ops: ops(count) });
const calling = (method, params) => (sessionKey, count) => gateway.call(method, params(count, sessionKey));
const newTab = (tabId) => ({ kind: "tab_create", tabId, title: "Tab" });

function importing(fields) {
  const widget = (more) => ({ name: "w", tabId: "t0", sizeW: 1, sizeH: 1, content: html("<p>"), ...more });
  return calling("board.import", (count, sessionKey) => {
    const { tabs = 1, widgets = [] } = fields(count);
    const board = { tabs: many(tabs, (n) => ({ tabId: `t${n}`, title: "Tab" })), widgets: widgets.map(widget) };
    return { sessionKey, board: { format: "pegboard-board", version: 1, ...board } };
  });
}

async function emit(sessionKey, payloads) {
  await put(gateway, sessionKey, "w");
  await Promise.all(payloads.map((payload) => gateway.call("board.event", { sessionKey, widget: "w", payload })));
}

async function prompt(sessionKey, count) {
  await put(gateway, sessionKey, "w");
  const { viewTicket: ticket } = await gateway.widget(sessionKey, "w");
  for (let n = 0; n < count; n++) await gateway.call("board.prompt.send", { ticket, text: `${n}`, confirmed: true });
}

const posting = (path, message) => async (_, bytes) => {
  const accept = "application/json, text/event-stream";
  const headers = { authorization: `Bearer ${gateway.token}`, "content-type": "application/json", accept };
  const response = await gateway.fetch(path, { method: "POST", headers, body: JSON.stringify(message).padEnd(bytes) });
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
};

const nested = (depth) =>
  v09([...many(depth - 1, (n) => column(n ? `c${n}` : "root", [`c${n + 1}`])), text(`c${depth - 1}`, "x")]);

/** The row of the page, the limit, a count far past it, and how to send that many. */
const LIMITS = [
  [
    "An HTTP body | 2 MiB",
    2 * MIB,
    2 * MIB + 9000,
    posting("/tools/invoke", { tool: "dashboard", args: { action: "read" } }),
  ],
  ["An HTTP body | 2 MiB", 2 * MIB, 2 * MIB + 9000, posting("/mcp", { jsonrpc: "2.0", id: 1, method: "ping" })],
  ["Widgets on a board | 48", 48, 5000, importing((n) => ({ widgets: many(n, (at) => ({ name: `w${at}` })) }))],
  ["Tabs on a board | 48", 48, 5000, importing((tabs) => ({ tabs }))],
  [
    "Ops in one `board.update` | 256",
    256,
    5000,
    updating((n) => [newTab("t"), ...many(n - 1, (at) => ({ kind: "tab_update", tabId: "t", title: `${at}` }))]),
  ],
  ["HTML or source | 256 KiB", 256 * KIB, 4 * MIB, putting((n) => html(letters(n)))],
  ["HTML or source | 256 KiB", 256 * KIB, 4 * MIB, putting((n) => a2ui(v09([text("root", "x")]).padEnd(n)))],
  ["parameters | 8 KiB", 8 * KIB, MIB, (key, n) => emit(key, [letters(n - 2)])],
  [
    "Origins in a declaration | 32",
    32,
    5000,
    putWith((n) => ({ declared: { netOrigins: many(n, (at) => `https://host${at}.example`) } })),
  ],
  ["A widget's name | 64", 64, MIB, putWith((n) => ({ name: letters(n) }))],
  ["A tab's id | 40", 40, MIB, updating((n) => [newTab(letters(n))])],
  ["A title | 80", 80, MIB, putWith((n) => ({ title: "é".repeat(n) }))],
  ["Blocks in a report | 24", 24, 250, putting((n) => report(...many(n, () => ({ type: "text", text: "x" }))))],
  ["40 rows", 40, 1000, putting((n) => report({ type: "table", columns: ["a"], rows: many(n, () => ["x"]) }))],
  [
    "A widget's `localStorage` | 64 KiB",
    64 * KIB,
    MIB,
    importing((n) => ({ widgets: [{ storage: { k: letters(n - 1) } }] })),
  ],
  ["Events from a widget | 120", 120, 500, (key, n) => emit(key, many(n, String))],
  ["Prompts from a widget | 10", 10, 500, prompt],
  ["A search of boards | 200", 200, MIB, calling("board.list", (n) => ({ search: letters(n) }))],
  ["A search of events | 256", 256, MIB, calling("events.list", (n) => ({ search: letters(n) }))],
  ["A session's key | 512", 512, MIB, calling("sessions.create", (n) => ({ key: "agent:main:".padEnd(n, "a") }))],
  ["A session's label | 512", 512, MIB, calling("sessions.patch", (n, key) => ({ key, label: letters(n) }))],
  ["A message | 1,000,000", 1e6, 4e6, calling("chat.send", (n, sessionKey) => ({ sessionKey, message: letters(n) }))],
  [
    "A schedule's message | 16,000",
    16_000,
    MIB,
    calling("cron.add", (n) => ({
      name: "Job",
      schedule: HOURLY,
      payload: { kind: "agentTurn", message: letters(n) },
    })),
  ],
  ["Nesting of components | 64", 64, 4000, putting((n) => a2ui(nested(n)))],
];

for (const [row, limit, far, send] of LIMITS) {
  test(row, { timeout: 120_000 }, async () => {
    assert.ok(LISTED.includes(row), "docs/limits.md has no such row");
    const attempt = async (count) => send(await gateway.session(), count);
    await attempt(limit);
    await within(gateway, 64, async () => {
      for (const count of [limit + 1, far]) await assert.rejects(attempt(count), new RegExp(`\\b${limit}\\b`));
    });
  });
}

test("JSON that nests past 127 levels is refused", async () => {
  const client = await gateway.connect();
  const sessionKey = await gateway.session();
  await put(gateway, sessionKey, "w");
  const send = (levels) => {
    const payload = "[".repeat(levels - 1) + "]".repeat(levels - 1);
    const params = `{"sessionKey": "${sessionKey}", "widget": "w", "payload": ${payload}}`;
    client.socket.send(`{"type": "req", "id": "deep", "method": "board.event", "params": ${params}}`);
    return new Promise((resolve) =>
      client.socket.on("message", (data) => JSON.parse(data).id === "deep" && resolve(JSON.parse(data).error?.message)),
    );
  };
  assert.equal(await send(127), undefined);
  await within(gateway, 64, async () => {
    for (const levels of [128, 400_000]) assert.match(await send(levels), /^.{0,80}at most 127 levels/);
  });
});

test("every setting that is a limit is on the page", async (t) => {
  for (const table of ["plugins", "runs"]) {
    const stateDir = scratch(t, { "config.toml": `[${table}]\nunknown = 1` });
    const { stderr } = await gateway.cli(["serve", "--state-dir", stateDir]);
    const keys = stderr.split("expected one of")[1].match(/\w+/g);
    const unlisted = keys.filter((key) => !LISTED.includes(`${key}\``));
    assert.deepEqual(unlisted, table === "plugins" ? ["private_hosts", "http_relay"] : []);
  }
});
