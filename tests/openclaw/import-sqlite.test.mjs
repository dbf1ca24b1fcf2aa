// Importing OpenClaw's databases.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import * as state from "../support/openclaw-state.mjs";
import { gistsOf, importFrom, keyAt, rowOf, scratch } from "./support.mjs";

const { AGENT_DATABASE, SHARED_DATABASE, assistant, chain, eventRows, nodeRow, user, widgetRow, writeTables } = state;
const MAIN = "agent:main:main";

let gateway;
before(async () => {
  gateway = await Gateway.start({ config: 'default_permission_mode = "full"\n' });
});
after(() => gateway.stop());

function snapshot(folder) {
  return readdirSync(folder, { recursive: true }).map((name) => {
    const found = statSync(join(folder, name));
    return [name, found.mtimeMs, found.isFile() && readFileSync(join(folder, name), "base64")];
  });
}

const LEFT = {
  "closed cleanly": {},
  "with its log": { killed: true },
  "with its log and no index": { killed: true, loses: "-shm" },
};
for (const [index, [how, { killed, loses }]] of Object.entries(LEFT).entries()) {
  test(`a database left ${how} is read whole, and nothing beside it changes`, async (t) => {
    const [folder, long, name] = [scratch(t), "Long é ".repeat(20_000), `left-${index}`];
    const [path, events] = [join(folder, AGENT_DATABASE), chain([user("Short"), assistant(long), user("Later")])];
    const tables = {
      session_nodes: [nodeRow(MAIN, { sessionId: name })],
      transcript_events: eventRows(name, events.slice(0, 2)),
    };
    writeTables(path, tables, { killed });
    if (loses) rmSync(path + loses);
    const untouched = snapshot(folder);
    assert.deepEqual((await importFrom(gateway, folder, ["--name", name])).problems, []);
    assert.deepEqual(snapshot(folder), untouched);

    writeTables(path, { transcript_events: eventRows(name, events.slice(2), 2) }, { killed });
    assert.equal((await importFrom(gateway, folder)).messages, 1);
    assert.deepEqual(await gistsOf(gateway, keyAt(name)), ["Short", long, "Later"]);
  });
}

test("cold archives and earlier transcripts come in order, and damage is reported", async (t) => {
  const cold = (text) => {
    const rows = chain([user(text)]).map((event) => ({ kind: "event", row: { event_json: JSON.stringify(event) } }));
    return state.zstd(state.jsonl([{ kind: "header" }, ...rows]));
  };
  const archive = (id, blob = null) => ({ session_id: id, archive_name: `${id}.jsonl.zst`, archive_blob: blob });
  const folder = scratch(t, {
    [`${state.SESSIONS}/cold/c2.jsonl.zst`]: cold("In a file"),
    "agents/other/agent/openclaw-agent.sqlite": "Not a database at all, though it is long enough to be one.",
  });
  writeTables(join(folder, AGENT_DATABASE), {
    session_nodes: [nodeRow(MAIN, { sessionId: "c4" })],
    session_windows: ["c1", "c2", "c3", "c4"].map((id, at) => ({ session_key: MAIN, session_id: id, created_at: at })),
    session_transcript_cold_archives: [archive("c1", cold("In a blob")), archive("c2"), archive("c3")],
    transcript_events: [
      { session_id: "c4", seq: 0, event_json: null, event_zstd: Buffer.from("junk") },
      ...eventRows("c4", chain([user("Hot")]), 1),
    ],
  });
  const { problems } = await importFrom(gateway, folder, ["--name", "cold"]);
  assert.deepEqual(await gistsOf(gateway, keyAt("cold")), ["In a blob", "In a file", "Hot"]);
  assert.match(problems.join("\n"), /other\/agent\/openclaw-agent\.sqlite: .*not a database/);
  assert.match(problems.join("\n"), /c3\.jsonl\.zst: the transcript of agent:main:main is missing/);
  assert.match(problems.join("\n"), /transcript c4:0: it cannot be decompressed/);
  assert.equal((await importFrom(gateway, folder)).messages, 0);
});

test("boards arrive checked, unwrapped and untrusted, and a repeat respects what was changed here", async (t) => {
  const [folder, sessionKey] = [scratch(t), keyAt("boards")];
  const path = join(folder, AGENT_DATABASE);
  const props = (pluginKind, values) => ({ descriptor: { pluginKind, props: values }, tab: "more" });
  const widgets = {
    plain: { html: "<p>One</p>" },
    edited: { html: "<p>One</p>" },
    removed: { html: "<p>One</p>" },
    reaching: { html: "<p>Net</p>", manifest: { netOrigins: ["https://api.example.com"], tools: ["prompt"] } },
    report: props("session:report", { blocks: [{ type: "text", text: "Fine" }] }),
    site: props("session:website", { url: "https://example.com/" }),
    broken: props("session:report", { blocks: [] }),
  };
  writeTables(path, {
    session_nodes: [nodeRow(MAIN, { sessionId: "b1", permissionMode: "full" })],
    transcript_events: eventRows("b1", chain([user("Build")])),
    board_tabs: ["main", "more"].map((id, position) => ({
      session_key: MAIN,
      tab_id: id,
      title: id,
      position,
      chat_dock: "right",
    })),
    board_widgets: Object.entries(widgets).map(([name, it], position) => widgetRow(MAIN, name, { ...it, position })),
  });
  const planned = await importFrom(gateway, folder, ["--name", "boards", "--dry-run"]);
  assert.deepEqual(await importFrom(gateway, folder, ["--name", "boards"]), planned);
  assert.equal(planned.widgets, 6);
  assert.match(planned.problems.join(), /widget broken of agent:main:main: /);

  const html = async (name) => (await gateway.fetch((await gateway.widget(sessionKey, name)).frameUrl)).text();
  assert.match(await html("plain"), /<p>One<\/p>/);
  assert.doesNotMatch(await html("plain"), /bridge-ready/);
  const { sizeW, sizeH, tabId } = await gateway.widget(sessionKey, "report");
  assert.deepEqual([sizeW, sizeH, tabId], [5, 7, "more"]);
  assert.equal((await gateway.widget(sessionKey, "reaching")).grantState, "pending");
  for (const name of ["reaching", "site"]) assert.equal((await gateway.widget(sessionKey, name)).frameUrl, undefined);

  await gateway.call("board.widget.put", {
    sessionKey,
    name: "edited",
    content: { kind: "html", html: "<p>Mine</p>" },
  });
  await gateway.call("board.update", { sessionKey, ops: [{ kind: "widget_remove", name: "removed" }] });
  await gateway.call("sessions.patch", { key: sessionKey, permissionMode: "full" });
  writeTables(
    path,
    {},
    { sql: "UPDATE board_widgets SET html = replace(replace(CAST(html AS TEXT), 'One', 'Two'), 'Net', 'Net 2')" },
  );
  assert.equal((await importFrom(gateway, folder)).widgets, 2);
  assert.match(await html("plain"), /<p>Two<\/p>/);
  assert.match(await html("edited"), /<p>Mine<\/p>/);
  assert.equal(await gateway.widget(sessionKey, "removed"), undefined);
  assert.equal((await gateway.widget(sessionKey, "reaching")).grantState, "pending");
});

test("a board whose session has no entry arrives Guarded too", async (t) => {
  const folder = scratch(t);
  writeTables(join(folder, AGENT_DATABASE), {
    board_tabs: [{ session_key: MAIN, tab_id: "main", title: "Main", position: 0, chat_dock: null }],
    board_widgets: [widgetRow(MAIN, "alone", { html: "<p>Alone</p>" })],
  });
  assert.equal((await importFrom(gateway, folder, ["--name", "alone"])).widgets, 1);
  assert.equal((await rowOf(gateway, keyAt("alone"))).permissionMode, "guarded");
});

test("schedules arrive once and switched off, and subagent runs with their answers", async (t) => {
  const job = (name, more) => ({
    id: name,
    name,
    enabled: true,
    schedule: { kind: "cron", expr: "0 3 * * *", staggerMs: 5 },
    payload: { kind: "agentTurn", message: "Tick", model: "their/model", toolsAllow: ["*"] },
    ...more,
  });
  const folder = scratch(t, {
    "cron/jobs.json": { jobs: [job("nightly"), job("once", { schedule: { kind: "at", atMs: 1e12 } })] },
  });
  const run = {
    childSessionKey: "agent:main:subagent:gone",
    task: "Count",
    execution: { startedAt: 1e12, endedAt: 1e12 + 5, outcome: { status: "ok" } },
    completion: { resultText: "42" },
  };
  const jobs = [
    job("nightly"),
    job("upkeep", { declarationKey: "heartbeat:main" }),
    job("odd", { payload: { kind: "script" } }),
  ];
  writeTables(join(folder, SHARED_DATABASE), {
    cron_jobs: jobs.map((it) => ({ job_json: JSON.stringify(it) })),
    subagent_runs: [{ payload_json: JSON.stringify(run) }],
  });
  assert.match(
    (await importFrom(gateway, folder, ["--name", "jobs"])).problems.join(),
    /"odd": there is no payload of the kind "script"/,
  );
  const list = async () => (await gateway.call("cron.list", { includeDisabled: true })).jobs;
  const arrived = await list();
  assert.deepEqual(
    arrived.map((it) => [it.name, it.enabled, it.permissionMode]),
    [
      ["nightly", false, "guarded"],
      ["once", false, "guarded"],
    ],
  );
  await gateway.call("cron.remove", { id: arrived[0].id });
  await importFrom(gateway, folder);
  assert.equal((await list()).length, 1);
  assert.deepEqual(await gistsOf(gateway, keyAt("jobs", "subagent:gone")), ["Count", "42"]);
});
