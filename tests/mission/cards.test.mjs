import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { Puppet } from "../agents/acp-support.mjs";
import { FOREVER, gate } from "../support/conversation.mjs";
import { ROOT } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";
import { setStage, spawning, using } from "./stage.mjs";

const acp = [process.execPath, join(ROOT, "tests/support/acp-agent.mjs")];
const stage = setStage(`[agents.acp]\nacp = ${JSON.stringify(acp)}\n`);
const hang = stage.play("Hang", { text: "Working on it", hold: FOREVER });
const cards = async (params) => (await stage.call("agents.cards", params)).cards;
const cardOf = async ({ key }) => (await cards()).find((card) => card.key === key);
const standing = async (chat) => {
  const { column, status } = await cardOf(chat);
  return `${column} ${status}`;
};

test("a card has the task, model, tokens, cost and latest step, and its changes are announced", async () => {
  const [chat, hold] = [await stage.chat("Survey"), gate()];
  assert.equal(await cardOf(chat), undefined);
  const task = stage.play("List the\nfolder", using("read", { path: "." }), { text: "It is empty.", hold });
  await chat.begin(task);
  await stage.gateway.admin.event("board.feed.changed", ({ feed }) => feed === "agents.cards");
  const { title, role, column, model, step, tokens, cost, ...rest } = await cardOf(chat);
  assert.deepEqual(
    [title, role, column, rest.task, model, step, tokens, cost],
    ["Survey", "main", "running", "List the folder", "mock-model", "read .", 15, 0.00007],
  );
  assert.equal((await stage.call("events.get", { id: rest.taskEvent })).text, task);
  hold.open();
  await chat.rest();
  assert.equal(await standing(chat), "completed done");

  await stage.call("sessions.patch", { key: chat.key, model: "unpriced" });
  await chat.ask("Again");
  const again = await cardOf(chat);
  assert.deepEqual([again.task, again.tokens, again.cost], ["Again", 45, undefined]);
});

test("a parent runs while its subagents do, and work that was cut off is never completed", async () => {
  const parent = await stage.chat();
  const failing = stage.play("Fail", { status: 400 });
  const tasks = [
    { task: "Answer" },
    { task: failing },
    { task: hang, label: "Slow", runTimeoutSeconds: 1 },
    { task: hang },
  ];
  await parent.ask(stage.play("Fan out", spawning(...tasks)));
  const children = async () =>
    Object.fromEntries(
      (await cards())
        .filter(({ parentKey }) => parentKey === parent.key)
        .map(({ title, role, column, status }) => [title, `${role} ${column} ${status}`]),
    );
  await parent.until((row) => row.childSessions.length === 1 && !row.hasActiveRun && !row.queuedRuns);
  assert.deepEqual([await standing(parent), (await cardOf(parent)).waitingFor], ["running running", 1]);
  await parent.abort();
  await parent.rest();
  assert.deepEqual(await children(), {
    Answer: "subagent completed done",
    Fail: "subagent failed failed",
    Slow: "subagent failed timeout",
    Hang: "subagent failed killed",
  });
  assert.deepEqual([await standing(parent), (await cardOf(parent)).task], ["failed killed", "Fan out"]);
});

test("a card outlives its session and a crash, and a run that crashed is interrupted", async () => {
  const [deleted, reset, crashed] = [await stage.chat(), await stage.chat(), await stage.chat()];
  await Promise.all([deleted.ask("One"), reset.ask("Two"), crashed.begin(hang)]);
  await stage.call("sessions.delete", { key: deleted.key });
  await stage.call("sessions.reset", { key: reset.key });
  await stage.gateway.restart("SIGKILL");
  const { column, task, tokens, isGone } = await cardOf(deleted);
  assert.deepEqual([column, task, tokens, isGone], ["completed", "One", 15, true]);
  assert.equal(await standing(crashed), "failed interrupted");
  assert.equal((await cardOf(reset)).isGone, true);
  await reset.ask("Three");
  assert.deepEqual(
    (await cards()).filter(({ key }) => key === reset.key).map((card) => card.task),
    ["Three"],
  );
});

test("the time to a stall is adjustable, applies to runs in progress, and is remembered", async () => {
  const chat = await stage.chat();
  await chat.begin(hang);
  assert.equal((await stage.call("agents.cards")).stallMinutes, 30);
  await stage.call("agents.stall.set", { minutes: 0.001 });
  await chat.until((row) => row.stalledSince);
  assert.equal(await standing(chat), "stalled running");
  await stage.call("agents.stall.set", { minutes: 45 });
  await chat.until((row) => !row.stalledSince);
  assert.equal(await standing(chat), "running running");
  await stage.gateway.restart();
  assert.equal((await stage.call("agents.cards")).stallMinutes, 45);
  await assert.rejects(stage.call("agents.stall.set", { minutes: 0 }), /more than 0/);
  await stage.call("agents.stall.set");
  assert.equal((await stage.call("agents.cards")).stallMinutes, 30);
});

test("progress is the plan of a plan tool or an ACP agent, until the next task", async () => {
  const plan = [
    { text: "Look", status: "completed" },
    { text: "Mend", status: "in-progress" },
  ];
  const as = (field) =>
    plan.map(({ text, status }) => ({ [field]: text, status: status.replace("-", "_"), priority: "low" }));
  const chat = await stage.chat();
  await chat.ask(stage.play("Plan", using("update_plan", { plan: as("step") })));
  assert.deepEqual((await cardOf(chat)).plan, plan);
  await chat.ask("Something else");
  assert.deepEqual((await cardOf(chat)).plan, []);
  const puppet = await Puppet.start(stage.gateway, { agentId: "acp" });
  await puppet.play(["update", "plan", { entries: as("content") }]);
  assert.deepEqual((await cardOf(puppet)).plan, plan);
});

test("a schedule's session is a cron card, which can be left out", async () => {
  const { id } = await stage.call("cron.add", {
    name: "Digest",
    schedule: { kind: "every", everyMs: 86_400_000 },
    sessionTarget: "isolated",
    payload: { kind: "agentTurn", message: "Sum up" },
  });
  await stage.call("cron.run", { id });
  const card = await until(async () => (await cards()).find(({ jobId }) => jobId === id));
  assert.deepEqual([card.role, card.task], ["cron", "Sum up"]);
  assert.ok((await cards({ excludeCron: true })).every(({ role }) => role !== "cron"));
});

test("an agent can pin the cards, which wait for a person like any widget that reads a feed", async () => {
  const { key: sessionKey } = await stage.chat(undefined, "guarded");
  const put = { action: "widget_put", name: "team", pluginKind: "session:agents" };
  assert.equal((await stage.gateway.invoke("dashboard", put, { sessionKey })).ok, true);
  const { grantState, declared } = await stage.gateway.widget(sessionKey, "team");
  assert.deepEqual([grantState, declared.tools], ["pending", ["agents.cards"]]);
  const wrong = await stage.gateway.invoke("dashboard", { ...put, props: { cron: 1 } }, { sessionKey });
  assert.match(wrong.error.message, /excludeCron/);
});
