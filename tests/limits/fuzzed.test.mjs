// What the targets in host/fuzz have found.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { importFrom, keyAt, scratch } from "../openclaw/support.mjs";
import { Gateway } from "../support/gateway.mjs";
import {
  AGENT_DATABASE,
  chain,
  jsonl,
  nodeRow,
  SESSIONS,
  user,
  widgetRow,
  writeTables,
} from "../support/openclaw-state.mjs";

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

test("an agent's id with a colon does not name another agent's session", async () => {
  await assert.rejects(
    gateway.call("board.get", { sessionKey: "sales", agentId: "main:cron" }),
    /is not an agent's id/,
  );
});

test("an imported widget that begins like OpenClaw's own script, and never closes it, is kept", async (t) => {
  const [key, folder] = ["agent:main:main", scratch(t)];
  const written = "<script>(()=>{if(!window.parent||window.parent===window";
  const html = `${written}${written})return;"openclaw:widget-size"})()</script>`;
  writeTables(join(folder, AGENT_DATABASE), {
    session_nodes: [nodeRow(key, { sessionId: "s" })],
    board_tabs: [{ session_key: key, tab_id: "main", title: "Main", position: 0, chat_dock: null }],
    board_widgets: [widgetRow(key, "w", { html })],
  });
  await importFrom(gateway, folder, ["--name", "fuzzed"]);
  const { widgets } = await gateway.call("board.export", { sessionKey: keyAt("fuzzed") });
  assert.equal(widgets[0].content.html, written);
});

test("a search finds a text that holds a letter which the index takes for a symbol", async (t) => {
  const search = "Grade 🅰️ eggs";
  await importFrom(gateway, scratch(t, { [`${SESSIONS}/s.jsonl`]: jsonl(chain([user(search)])) }), ["--name", "eggs"]);
  const { events } = await gateway.call("events.list", { search });
  assert.deepEqual(
    events.map(({ text }) => text),
    [search],
  );
});
