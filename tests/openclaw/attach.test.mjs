// Following a running OpenClaw.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { assistant, calling, jsonl, result, SESSIONS, showing, user, wrapped } from "../support/openclaw-state.mjs";
import { until } from "../support/waiting.mjs";
import { endsWith, gistsOf, importFrom, keyAt, MockSource, reaches, rowOf, scratch } from "./support.mjs";

const RUNNING = { status: "running", hasActiveRun: true, activeRunIds: ["theirs"], startedAt: Date.now() };
const done = () => ({ status: "done", hasActiveRun: false, activeRunIds: [], endedAt: Date.now() });
const numbered = (prefix, length) => Array.from({ length }, (_, n) => `${prefix} ${n}`);
const cardOf = async (key) => (await gateway.call("agents.cards")).cards.find((card) => card.key === key);

let gateway;
let model;
before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: `${model.config}[usage]\nsession_usd = 0.01\ndaily_usd = 0.01\n` });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

/** `prepare` fills the source first. */
async function attached(t, name, prepare = () => {}) {
  const source = await MockSource.start(t);
  prepare(source);
  await gateway.call("sources.attach", { name, url: source.url, token: source.token });
  t.after(() => gateway.call("sources.detach", { name }));
  await reaches(gateway, name, "connected");
  return source;
}

test("its sessions, subagents, events and costs appear as its own, and touch nothing of ours", async (t) => {
  await gateway.call("sessions.patch", { key: "main", label: "Home" });
  const source = await attached(t, "live", (it) =>
    it.add("main", [user("Earlier")], { label: "Home", permissionMode: "full" }),
  );
  const [key, child] = [keyAt("live"), keyAt("live", "subagent:1")];
  const watcher = await gateway.connect();
  await watcher.call("sessions.subscribe");

  const asking = calling("c1", "tool_call", { id: "read", args: { path: "a.txt" } });
  asking.content.unshift({ type: "text", text: "Reading." });
  const answer = JSON.stringify({
    tool: { name: "read" },
    result: { content: [{ type: "text", text: "Half \ud83d" }] },
  });
  source.documents.set("cv_live", wrapped("<p>Drawn</p>"));
  source.add("main", [asking, result("c1", "tool_call", answer), ...showing("cv_live", "Chart")], RUNNING);
  const task =
    "[Subagent Context] You are a subagent.\n\n[Subagent Task]\n\nCount\n\nBegin. Execute the assigned task to completion.";
  source.add("subagent:1", [user(task)], { ...RUNNING, spawnedBy: "agent:main:main", spawnDepth: 1 });
  await endsWith(gateway, child, "Count");
  const { role, column, parentKey, source: mark } = await cardOf(child);
  assert.deepEqual([role, column, parentKey, mark], ["subagent", "running", key, "live"]);

  const run = { sessionKey: "agent:main:main", runId: "theirs", seq: 1 };
  source.emit("chat", { ...run, state: "delta", deltaText: "Al", message: assistant("Al") });
  assert.equal((await watcher.event("chat", ({ sessionKey }) => sessionKey === key)).deltaText, "Al");
  source.add("main", [assistant("All done")], { ...done(), inputTokens: 300, model: "their-model" }, { quietly: true });
  source.emit("chat", { ...run, state: "final" });
  await watcher.event("chat", ({ state }) => state === "final");

  const gists = await gistsOf(gateway, key);
  assert.deepEqual(gists.toSpliced(4, 1), [
    "Earlier",
    "Reading.+read",
    "Half \ufffd",
    "show_widget",
    "Chart",
    "All done",
  ]);
  assert.equal((await watcher.event("session.tool", ({ data }) => data.phase === "result")).data.name, "read");
  const row = await rowOf(gateway, key);
  assert.deepEqual(
    [row.source, row.displayName, row.status, row.inputTokens, row.estimatedCostUsd, row.permissionMode],
    ["live", "Home", "done", 300, 0.75, "guarded"],
  );
  const { frameUrl } = await gateway.call("chat.preview", { docId: "cv_live" });
  assert.match(await (await gateway.fetch(frameUrl)).text(), /<p>Drawn<\/p>/);

  assert.deepEqual(await gistsOf(gateway, "main"), []);
  assert.equal((await gateway.call("usage.cost")).totals.totalCost, 0);
  const { runId } = await gateway.call("chat.send", { sessionKey: "main", message: "Still under the cap?" });
  assert.equal((await gateway.call("agent.wait", { runId })).status, "ok");
});

test("chat, Stop and reset go to the source, with no more rights than the sender has", async (t) => {
  const source = await attached(t, "talk", (it) => it.add("main", [user("Hello")]));
  const sessionKey = keyAt("talk");
  const calls = model.requests.length;
  await gateway.call("chat.send", { sessionKey, message: "Go", idempotencyKey: "r1", queueMode: "steer" });
  const writer = await gateway.connect({ scopes: ["operator.write"] });
  await writer.call("sessions.send", { key: sessionKey, message: "Me too" });
  const [first, second] = source.asked("chat.send");
  assert.deepEqual(first.params, {
    sessionKey: "agent:main:main",
    message: "Go",
    idempotencyKey: "r1",
    queueMode: "steer",
  });
  assert.deepEqual(second.scopes, ["operator.read", "operator.write"]);
  assert.equal((await writer.call("chat.abort", { sessionKey })).abortedRunId, "theirs");
  assert.deepEqual(source.asked("sessions.abort")[0].params, { key: "agent:main:main" });

  const confined = await gateway.connect({ scopes: ["operator.sessions.write"] });
  await assert.rejects(
    confined.call("chat.send", { sessionKey: keyAt("talk", "new"), message: "Hi" }),
    /missing scope/,
  );
  assert.equal(source.asked("chat.send").length, 2);
  assert.equal(model.requests.length, calls);

  await gateway.call("sessions.reset", { key: sessionKey });
  assert.equal(source.asked("sessions.reset").length, 1);
  source.add("main", [{ type: "reset" }, user("Afresh")]);
  await endsWith(gateway, sessionKey, "Afresh");
  assert.deepEqual(await gistsOf(gateway, sessionKey), ["The conversation was reset.", "Afresh"]);
});

test("no break, gap or restart of either side repeats or loses a message", async (t) => {
  const said = numbered("old", 450);
  const source = await attached(t, "flaky", (it) => it.add("main", said.map(user), RUNNING));
  const key = keyAt("flaky");
  const say = (texts, quietly) => {
    said.push(...texts);
    source.add("main", texts.map(user), {}, { quietly });
  };

  source.halt();
  await until(async () => (await rowOf(gateway, key)).status === "interrupted");
  await reaches(gateway, "flaky", "offline");
  await assert.rejects(gateway.call("chat.send", { sessionKey: key, message: "Hi" }), /flaky is not connected/);
  await source.listen();
  await until(async () => (await rowOf(gateway, key)).status === "running");

  say(numbered("dropped", 20), true);
  source.emit("tick", {});
  source.emit("tick", {}, 20);
  await endsWith(gateway, key, said.at(-1));

  say(["same", "same"]);
  await gateway.halt("SIGKILL");
  say(numbered("missed", 30));
  await gateway.serve();
  await endsWith(gateway, key, said.at(-1));
  assert.deepEqual(await gistsOf(gateway, key), said);
});

test("a subagent that is deleted before it can be read keeps what was heard of it", async (t) => {
  const source = await attached(t, "brief");
  source.add("subagent:2", [user("Quick"), assistant("Did it")], { ...done(), spawnedBy: "agent:main:main" });
  source.sessions.clear();
  const key = keyAt("brief", "subagent:2");
  await endsWith(gateway, key, "Did it");
  assert.deepEqual(await gistsOf(gateway, key), ["Quick", "Did it"]);
  assert.equal((await cardOf(key)).column, "completed");
});

test("a schedule's runs share one session, and one whose reply is hidden still completes", async (t) => {
  const source = await attached(t, "timed");
  const prompt = { ...assistant("Tick"), provenance: { sourceTool: "cron" } };
  const key = keyAt("timed", "cron:job");
  const hear = () => source.emit("chat", { sessionKey: "agent:main:cron:job:run:1", runId: "1", state: "final" });
  source.add("cron:job", [prompt], RUNNING);
  await until(async () => (await cardOf(key))?.column === "running");
  source.add("cron:job", [], { status: undefined, hasActiveRun: false, outputTokens: 2 }, { quietly: true });
  hear();
  await until(async () => (await cardOf(key)).column === "completed");
  const { role, task } = await cardOf(key);
  assert.deepEqual([role, task], ["cron", "Tick"]);
});

test("importing what is attached doubles nothing, and sets aside what came before a reset", async (t) => {
  const history = [user("Long ago"), { type: "reset" }, user("Lately"), assistant("Yes")];
  const source = await attached(t, "both", (it) => it.add("main", history));
  const { row, events } = source.sessions.get("agent:main:main");
  const folder = scratch(t, {
    [`${SESSIONS}/sessions.json`]: { "agent:main:main": row },
    [`${SESSIONS}/${row.sessionId}.jsonl`]: jsonl(events),
  });
  const report = await importFrom(gateway, folder);
  assert.deepEqual([report.source, report.messages], ["both", 1]);
  assert.deepEqual(await gistsOf(gateway, keyAt("both")), ["The conversation was reset.", "Lately", "Yes"]);
  assert.deepEqual(await gistsOf(gateway, keyAt("both", "main:earlier")), ["Long ago"]);
  assert.equal((await rowOf(gateway, keyAt("both"))).estimatedCostUsd, 0.25);
});

test("once detached its sessions stay, and our own agent can go on with them", async (t) => {
  await attached(t, "left", (it) => it.add("main", [user("Begin"), calling("open", "exec", {})], RUNNING));
  const sessionKey = keyAt("left");
  assert.equal((await gateway.cli(["detach", "left"])).code, 0);
  assert.equal((await rowOf(gateway, sessionKey)).status, "interrupted");
  const { runId } = await gateway.call("chat.send", { sessionKey, message: "Carry on" });
  assert.equal((await gateway.call("agent.wait", { runId })).status, "ok");
  const { messages } = model.requests.at(-1);
  assert.deepEqual(
    messages.flatMap(({ calls }) => calls ?? []),
    [],
  );
  assert.match(messages[0].text, /Begin/);
});

test("a source whose clock is ahead does not date our own sessions", async (t) => {
  const updatedAt = Date.now() + 3_600_000;
  await attached(t, "ahead", (it) => it.add("main", [user("From the future")], { updatedAt }));
  await endsWith(gateway, keyAt("ahead"), "From the future");
  assert.equal((await rowOf(gateway, keyAt("ahead"))).updatedAt, updatedAt);
  assert.ok((await rowOf(gateway, await gateway.session())).updatedAt < updatedAt);
});
