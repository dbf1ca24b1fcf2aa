// Importing OpenClaw's legacy files.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { BINARY, Gateway } from "../support/gateway.mjs";
import { assistant, chain, jsonl, SESSIONS, showing, user, wrapped, writeFiles } from "../support/openclaw-state.mjs";
import { until } from "../support/waiting.mjs";
import { endsWith, gistsOf, importFrom, keyAt, messagesOf, rowOf, SURFACE, scratch } from "./support.mjs";

const INDEX = `${SESSIONS}/sessions.json`;
const entry = (sessionId, more) => ({ sessionId, updatedAt: Date.now() - 60_000, ...more });
const oneSession = (id, events, more) => ({
  [INDEX]: { "agent:main:main": entry(id, more) },
  [`${SESSIONS}/${id}.jsonl`]: jsonl(events),
});

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

test("a dry run, an import and a repeat agree, and what a person changed here stays changed", async (t) => {
  const events = chain([user("Héllo"), assistant("Hi")]);
  const folder = scratch(t, {
    ...oneSession("a1", events),
    [INDEX]: {
      "agent:main:main": entry("a1", { label: "Theirs", permissionMode: "full" }),
      "agent:main:b": entry("a2"),
    },
    [`${SESSIONS}/a2.jsonl`]: jsonl(chain([user("Unwanted"), assistant("NO_REPLY")])),
  });
  const key = keyAt("openclaw");
  const planned = await importFrom(gateway, folder, ["--dry-run"]);
  assert.deepEqual([await rowOf(gateway, key), (await gateway.call("sources.list")).sources], [null, []]);
  assert.deepEqual(await importFrom(gateway, folder), planned);
  assert.deepEqual([planned.sessions, planned.messages, planned.problems], [2, 3, []]);
  const row = await rowOf(gateway, key);
  assert.deepEqual([row.displayName, row.permissionMode, row.status], ["Theirs", "guarded", "done"]);
  assert.equal((await messagesOf(gateway, key))[0].timestamp, Date.parse(events[0].timestamp));

  assert.equal((await rowOf(gateway, keyAt("openclaw", "b"))).status, "done");

  await gateway.call("sessions.patch", { key, pinned: true, permissionMode: "read-only" });
  await gateway.call("sessions.delete", { key: keyAt("openclaw", "b") });
  const moved = scratch(t);
  cpSync(folder, moved, { recursive: true });
  assert.match((await gateway.cli(["import", "openclaw", moved])).stdout, /Nothing is new in openclaw/);
  writeFiles(moved, { [`${SESSIONS}/a1.jsonl`]: `\n${jsonl([...events, ...chain([user("More")], events[1].id)])}` });
  assert.equal((await importFrom(gateway, moved)).messages, 1);
  assert.deepEqual(await gistsOf(gateway, key), ["Héllo", "Hi", "More"]);
  const { pinned, permissionMode } = await rowOf(gateway, key);
  assert.deepEqual([pinned, permissionMode, await rowOf(gateway, keyAt("openclaw", "b"))], [true, "read-only", null]);

  // An older OpenClaw began a new file at each reset.
  renameSync(join(moved, SESSIONS, "a1.jsonl"), join(moved, SESSIONS, "a1.jsonl.reset.2026-01-01"));
  writeFiles(moved, oneSession("a3", chain([user("Next day")])));
  assert.equal((await importFrom(gateway, moved)).messages, 1);
  const another = scratch(t, oneSession("z1", chain([user("Another OpenClaw")])));
  assert.equal((await importFrom(gateway, another)).source, "openclaw-2");
});

test("each fault is reported by file and line, and the rest comes in", async (t) => {
  const [first, odd, second, third] = chain([user("One"), { type: "hologram" }, user("Two \ud83d"), user("Thrée")]);
  const [whole, secret] = [Buffer.from(jsonl([third])), scratch(t, { "s.jsonl": jsonl(chain([user("Secret")])) })];
  const cut = whole.indexOf("é") + 1;
  const folder = scratch(t, {
    [INDEX]: {
      "agent:main:main": entry("f1", { sessionFile: "/moved/from/here/f1.jsonl" }),
      "agent:main:missing": entry("f2"),
      "agent:main:outside": entry("f3", { sessionFile: join(secret, "s.jsonl") }),
      "agent:main:linked": entry("f4"),
      "agent:main:unreadable": entry("f5"),
      "agent:main:odd": 7,
    },
    [`${SESSIONS}/f1.jsonl`]: Buffer.concat([
      Buffer.from(`${jsonl([first, odd])}not json\n${jsonl([second])}`),
      whole.subarray(0, cut),
    ]),
    "subagents/runs.json": '{\n"runs": {,',
    "workspaces/workspaces.sqlite": "",
  });
  symlinkSync(join(secret, "s.jsonl"), join(folder, SESSIONS, "f4.jsonl"));
  mkdirSync(join(folder, SESSIONS, "f5.jsonl"));
  const { problems, notes } = await importFrom(gateway, folder, ["--name", "faults"]);
  const expected = [
    /f1\.jsonl:2: .*unknown type "hologram"/,
    /f1\.jsonl:3: it cannot be read as JSON/,
    /f1\.jsonl:5: it is half written/,
    /f2\.jsonl: the transcript of agent:main:missing is missing/,
    /sessions\.json: the transcript of agent:main:outside is outside the folder/,
    /f4\.jsonl: it leads outside the folder/,
    /f5\.jsonl: it is not a file/,
    /sessions\.json: the entry of agent:main:odd/,
    /^subagents\/runs\.json:2: /,
  ];
  assert.deepEqual(
    expected.filter((pattern) => !problems.some((problem) => pattern.test(problem))),
    [],
    problems.join("\n"),
  );
  assert.equal(problems.length, expected.length, problems.join("\n"));
  assert.match(notes.join(), /retired Workspaces/);
  assert.deepEqual(await gistsOf(gateway, keyAt("faults")), ["One", "Two \ufffd"]);
  for (const rest of ["outside", "linked"]) assert.deepEqual(await gistsOf(gateway, keyAt("faults", rest)), []);

  appendFileSync(join(folder, SESSIONS, "f1.jsonl"), whole.subarray(cut));
  await importFrom(gateway, folder);
  assert.deepEqual(await gistsOf(gateway, keyAt("faults")), ["One", "Two \ufffd", "Thrée"]);
  assert.match((await gateway.cli(["import", "openclaw", secret])).stderr, /is not an OpenClaw state folder/);
});

test("our state is never put inside the folder, even by way of a link", async (t) => {
  const [folder, link] = [scratch(t, { "openclaw.json": {} }), join(scratch(t), "link")];
  symlinkSync(folder, link);
  const { stderr } = await gateway.cli(["--state-dir", join(link, "ours"), "import", "openclaw", folder]);
  assert.match(stderr, /nothing may be written/);
  assert.deepEqual(readdirSync(folder), ["openclaw.json"]);
});

test("a card is shown for 24 hours after its work ended, with or without its session", async (t) => {
  const run = (name, hours) => {
    const endedAt = Date.now() - hours * 3_600_000;
    return { childSessionKey: `subagent:${name}`, startedAt: endedAt - 1000, endedAt, outcome: { status: "ok" } };
  };
  const folder = scratch(t, { "subagents/runs.json": { runs: [run("fresh", 23.9), run("stale", 24.1)] } });
  assert.equal((await importFrom(gateway, folder, ["--name", "day"])).subagentRuns, 2);
  const shown = async () =>
    (await gateway.call("agents.cards")).cards.filter(({ source }) => source === "day").map(({ key }) => key);
  const keys = ["fresh", "stale"].map((name) => keyAt("day", `subagent:${name}`));
  assert.deepEqual(await shown(), [keys[0]]);
  for (const key of keys) await gateway.call("sessions.delete", { key });
  assert.deepEqual(await shown(), [keys[0]]);
});

test("a BOM, CRLF and blank lines change nothing, and an abandoned branch stays out", async (t) => {
  const kept = chain([user("Ask")]);
  const events = [...kept, ...chain([assistant("Regretted")], kept[0].id), ...chain([assistant("Kept")], kept[0].id)];
  const resaved = (text) => `\ufeff${text.replaceAll("\n", "\r\n \r\n").trimEnd()}`;
  const folder = scratch(t, {
    [INDEX]: resaved(JSON.stringify({ "agent:main:main": entry("w1") }, null, 2)),
    [`${SESSIONS}/w1.jsonl`]: resaved(jsonl(events)),
  });
  assert.deepEqual((await importFrom(gateway, folder, ["--name", "windows"])).problems, []);
  assert.equal((await importFrom(gateway, folder)).messages, 0);
  assert.deepEqual(await gistsOf(gateway, keyAt("windows")), ["Ask", "Kept"]);
});

test("runs from both places of runs.json get their columns, also when the session is gone", async (t) => {
  const now = Date.now();
  const run = (name, status, startedAt = now - 5000) => ({
    runId: name,
    childSessionKey: `agent:main:subagent:${name}`,
    requesterSessionKey: "agent:main:main",
    task: `Do ${name}`,
    startedAt,
    ...(status && { endedAt: now - 1000, outcome: { status } }),
  });
  const register = (...runs) => ({ version: 2, runs: Object.fromEntries(runs.map((it) => [it.runId, it])) });
  const folder = scratch(t, {
    "subagents/runs.json": register(
      run("a", "ok"),
      run("b", "completed"),
      run("c", "error"),
      run("quiet", null, now - 3_600_000),
    ),
    "agents/main/subagents/runs.json": register(
      run("d", "success"),
      run("e", "timeout"),
      run("f", "unknown"),
      run("g"),
    ),
  });
  assert.equal((await importFrom(gateway, folder, ["--name", "runs"])).subagentRuns, 8);
  const cards = await until(async () => {
    const all = (await gateway.call("agents.cards")).cards.filter((card) => card.source === "runs");
    return all.some((card) => card.column === "stalled") && all;
  });
  const inColumn = (column) =>
    cards
      .filter((card) => card.column === column)
      .map((card) => card.key.split(":")[3])
      .sort()
      .join();
  assert.deepEqual(["completed", "failed", "running", "stalled"].map(inColumn), ["a,b,d", "c,e,f", "g", "quiet"]);
  const { task, parentKey } = cards.find((card) => card.key.endsWith(":a"));
  assert.deepEqual([task, parentKey], ["Do a", keyAt("runs")]);

  const sessionKey = keyAt("runs", "subagent:quiet");
  await gateway.call("chat.abort", { sessionKey });
  assert.equal((await importFrom(gateway, folder, ["--name", "runs"])).sessions, 0);
  assert.equal((await rowOf(gateway, sessionKey)).status, "killed");
});

test("canvas documents come from the usual place, then the plugin's root, which outranks the older setting", async (t) => {
  const page = (root, id, html) => ({ [`${root}/documents/${id}/index.html`]: wrapped(html) });
  const home = scratch(t, {
    ...page("new", "moved", "<p>Plugin</p>"),
    ...page("new", "shown", "<p>Stale</p>"),
    ...page("old", "older", "<p>Old</p>"),
  });
  const plugins = { entries: { canvas: { config: { host: { root: "~/new" } } } } };
  const canvasHost = { root: `\${OLD_ROOT}/old` };
  const folder = scratch(t, {
    ...oneSession("d1", chain(showing("shown", "Chart"))),
    ...page("canvas", "shown", "<p>Usual</p>"),
    ...page(
      "canvas",
      "surface",
      `<script>globalThis.openclawA2UIBoot=${JSON.stringify({ messages: SURFACE })};</script>`,
    ),
    "canvas/documents/escape/manifest.json": { localEntrypoint: "../shown/index.html" },
    "openclaw.json": { plugins, canvasHost },
  });
  const options = { env: { HOME: home, OLD_ROOT: home } };
  const shown = async (docId) => (await gateway.fetch((await gateway.call("chat.preview", { docId })).frameUrl)).text();
  const { documents, notes, problems } = await importFrom(gateway, folder, ["--name", "docs"], options);
  assert.equal(documents, 3);
  assert.match(await shown("surface"), /Surfaced/);
  assert.doesNotMatch(await shown("surface"), /"actionTier"|^<script>globalThis/m);
  assert.match(notes.join(), /new\/documents: canvas documents were read from here/);
  assert.match(problems.join(), /escape: .* is not a page of this document/);
  assert.match(await shown("shown"), /<p>Usual<\/p>/);
  const headers = { authorization: `Bearer ${gateway.token}` };
  const hosted = await gateway.fetch("/__openclaw__/canvas/documents/shown/index.html", { headers });
  assert.match(await hosted.text(), /<p>Usual<\/p>/);
  assert.doesNotMatch(await shown("shown"), /bridge-ready|<title>Widget/);
  assert.equal((await gistsOf(gateway, keyAt("docs"))).at(-1), "Chart");
  assert.deepEqual(await gistsOf(gateway, keyAt("docs", "canvas-documents")), ["moved", "surface"]);
  await assert.rejects(shown("older"));

  writeFiles(folder, { "openclaw.json": { canvasHost } });
  assert.equal((await importFrom(gateway, folder, [], options)).documents, 1);
  assert.match(await shown("older"), /<p>Old<\/p>/);
  assert.match((await importFrom(gateway, folder)).problems.join(), /needs the variable OLD_ROOT/);
});

test("it works with no gateway running, and --watch goes on when one starts", async (t) => {
  const [ours, events] = [new Gateway(), chain([user("Before"), assistant("After")])];
  const folder = scratch(t, oneSession("v1", events.slice(0, 1)));
  assert.equal((await importFrom(ours, folder, ["--dry-run"])).messages, 1);
  assert.deepEqual(readdirSync(ours.stateDir), []);

  const watch = spawn(BINARY, ["import", "openclaw", folder, "--watch"], { env: { ...process.env, ...ours.env } });
  t.after(() => watch.kill());
  let output = "";
  watch.stdout.on("data", (data) => (output += data));
  await until(() => output.includes("Watching"));
  assert.match(output, /Imported from openclaw: 1 session, 1 message\./);
  await ours.serve();
  t.after(() => ours.stop());
  appendFileSync(join(folder, SESSIONS, "v1.jsonl"), jsonl(events.slice(1)));
  await endsWith(ours, keyAt("openclaw"), "After");
  assert.deepEqual(await gistsOf(ours, keyAt("openclaw")), ["Before", "After"]);
});
