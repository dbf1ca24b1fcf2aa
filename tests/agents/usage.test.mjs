import assert from "node:assert/strict";
import { test } from "node:test";
import { put } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";
import { held, rigFor } from "./cron-support.mjs";

const spawns = (...tasks) => ({ tools: tasks.map((task) => ({ name: "sessions_spawn", args: { task } })) });
const totalsOf = async (gateway) => (await gateway.call("usage.cost")).totals;
const atRest = (gateway) =>
  until(async () =>
    (await gateway.call("sessions.list")).sessions.every((row) => !row.hasActiveRun && !row.hasActiveSubagentRun),
  );

test("subagents, scheduled runs and reviews are counted, and no reset, delete or crash lowers the total", async (t) => {
  const { gateway, model, say, addJob, runJob } = await rigFor(t, '[reviewer]\nmodel = "mock"\n');
  const key = await gateway.session("workspace");
  model.script(spawns("Count the ducks."));
  await say(key);
  await atRest(gateway);
  const job = await addJob("Tick");
  await runJob(job);
  const beforeReview = model.requests.length;
  await put(gateway, key, "reach", undefined, { declared: { tools: ["health"] } });
  assert.equal(model.requests.length, beforeReview + 1);

  const totals = await totalsOf(gateway);
  assert.equal(totals.calls, model.requests.length);
  assert.equal(totals.totalCostNanos, totals.calls * (10 * 3000 + 5 * 15_000));
  const tree = await gateway.call("sessions.usage", { key });
  assert.deepEqual([tree.sessions.length, tree.totals.calls], [2, totals.calls - 1]);

  await gateway.call("sessions.reset", { key });
  await gateway.call("cron.remove", { id: job.id });
  for (const session of [...tree.sessions.map((row) => row.key).filter((other) => other !== key), key]) {
    await gateway.call("sessions.delete", { key: session });
  }
  await gateway.restart("SIGKILL");
  assert.deepEqual(await totalsOf(gateway), totals);
  const { sessions } = await gateway.call("sessions.usage");
  assert.deepEqual(
    sessions.map((row) => [row.key, row.deleted]),
    [
      [key, true],
      [job.sessionKey, false],
    ],
  );
});

test("the headline equals the sum by day, agent, model and session", async (t) => {
  const { gateway, model, say } = await rigFor(t, '[agents.helper]\nmodel = "small"\n');
  let seed = 7;
  const count = () => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % 9000;
  };
  let expected = 0;
  model.respond = (request) => {
    const usage = { input: count(), output: count(), cacheRead: count() };
    // `small` names no price for cached input, which then costs as much as any other.
    const rates = request.model === "mock-model" ? [3000, 15_000, 300] : [300, 1500, 300];
    expected += usage.input * rates[0] + usage.output * rates[1] + usage.cacheRead * rates[2];
    return { text: "Done.", usage };
  };
  await Promise.all(Array.from({ length: 30 }, (_, index) => say(`agent:${index % 3 ? "main" : "helper"}:s${index}`)));

  const { totals, daily, byAgent, byModel } = await gateway.call("usage.cost", { days: 7 });
  assert.equal(totals.totalCostNanos, expected);
  assert.deepEqual([daily.length, byAgent.length, byModel.length], [7, 2, 2]);
  const bySession = (await gateway.call("sessions.usage")).sessions.map((row) => row.usage);
  for (const rows of [daily, byAgent, byModel, bySession]) {
    for (const field of ["totalCostNanos", "totalTokens", "calls", "cacheRead"]) {
      assert.equal(
        rows.reduce((sum, row) => sum + row[field], 0),
        totals[field],
      );
    }
  }
  const dearest = await gateway.call("sessions.usage", { limit: 5 });
  const costs = bySession.map((usage) => usage.totalCostNanos).toSorted((a, b) => b - a);
  assert.deepEqual(
    [dearest.totalCount, dearest.totals, dearest.sessions.map((row) => row.usage.totalCostNanos)],
    [30, totals, costs.slice(0, 5)],
  );
  const helper = await gateway.call("sessions.usage", { agentId: "Helper", limit: 3 });
  assert.deepEqual([helper.totalCount, helper.totals.calls, helper.sessions.length], [10, 10, 3]);
  assert.equal((await gateway.call("sessions.usage", { endDate: "2020-01-31" })).totalCount, 0);
  assert.equal((await gateway.call("usage.cost", { agentId: "helper" })).totals.calls, 10);
  assert.equal((await gateway.call("usage.cost", { endDate: "2020-01-31" })).totals.calls, 0);
  await assert.rejects(gateway.call("usage.cost", { days: 1e6 }), /days must be/);
  await assert.rejects(gateway.call("usage.cost", { startDate: "yesterday" }), /startDate/);
});

test("a model with no price has tokens and an unknown cost", async (t) => {
  const { gateway, say } = await rigFor(t);
  const { key } = await gateway.call("sessions.create", { model: "local" });
  await say(key);
  await say("main");
  const { usage } = (await gateway.call("chat.history", { sessionKey: key })).messages.at(-1);
  assert.deepEqual([usage.totalTokens, usage.cost], [15, undefined]);
  const { totals, byModel } = await gateway.call("usage.cost");
  assert.deepEqual(
    byModel.map((row) => [row.model, row.totalTokens, row.missingCostEntries]),
    [
      ["mock-model", 15, 0],
      ["local-model", 15, 1],
    ],
  );
  assert.equal(totals.missingCostEntries, 1);
});

test("a refused call costs nothing, and a stopped or uncounted one is estimated", async (t) => {
  const { gateway, model, say } = await rigFor(t);
  model.script({ status: 401 }, { text: "Uncounted.", usage: null }, held());
  await say("main");
  assert.equal((await totalsOf(gateway)).calls, 0);
  await say("main");
  const stopped = say("main");
  await gateway.admin.event("chat", ({ deltaText }) => deltaText?.startsWith("Working"));
  await gateway.call("chat.abort", { sessionKey: "main" });
  await stopped;
  await until(async () => (await totalsOf(gateway)).calls === 2);
  const { estimatedEntries, input, totalCost } = await totalsOf(gateway);
  assert.equal(estimatedEntries, 2);
  assert.ok(input > 1000 && totalCost > 0);
});

test("a daily cap refuses the next call before it is sent, after a restart too", async (t) => {
  const { gateway, model, say } = await rigFor(t, '[usage]\ndaily_usd = 1.5\ntime_zone = "Pacific/Kiritimati"\n');
  model.script({ text: "Dear.", usage: { input: 0, output: 100_000 } });
  assert.equal((await say("one")).status, "ok");
  await gateway.restart();
  assert.match((await say("two")).error, /daily cap of \$1\.50 .* daily_usd/);
  assert.equal(model.requests.length, 1);
  const { caps, today } = await gateway.call("usage.status");
  assert.deepEqual(caps, [{ name: "daily_usd", period: "daily", unit: "usd", limit: 1.5, used: 1.5 }]);
  assert.equal(today.date, new Date().toLocaleDateString("sv", { timeZone: "Pacific/Kiritimati" }));
});

test("a token cap holds for a model with no price, and through a reset", async (t) => {
  const { gateway, model, say } = await rigFor(t, "[usage]\nsession_tokens = 50_000\n");
  const { key } = await gateway.call("sessions.create", { model: "local" });
  model.script({ text: "Long.", usage: { input: 0, output: 50_000 } });
  await say(key);
  await gateway.call("sessions.reset", { key });
  assert.match((await say(key)).error, /session cap of 50000 tokens .* session_tokens/);
  assert.equal((await say("another")).status, "ok");
  assert.equal(model.requests.length, 2);
});

test("parallel children share their root's cap, calls in flight included", async (t) => {
  const { gateway, model, say } = await rigFor(t, "[usage]\nsession_tokens = 30_000\n");
  const reply = held();
  const isChild = ({ messages }) => messages[0].text.includes("Dig.");
  model.script(spawns(...Array(8).fill(`Dig. ${"deep ".repeat(4000)}`)));
  model.respond = (request) => (isChild(request) ? reply : "OK.");
  await say("root");
  const children = async () => (await gateway.call("sessions.list", { spawnedBy: "agent:main:root" })).sessions;
  const refused = async () => (await children()).filter(({ status }) => status === "failed");
  await until(async () => (await refused()).length + model.requests.filter(isChild).length === 8);
  const sent = model.requests.filter(isChild).length;
  assert.ok(sent >= 1 && sent <= 5, `${sent} calls of over 5000 tokens each were sent`);
  assert.match((await refused())[0].lastRunError, /calls in progress .* session_tokens/);
  reply.release();
});

test("a bad cap or price is refused at start, by its line", async () => {
  const configs = [
    ["[usage]\ndaily_usd = -1", /line 2.*zero or more/s],
    ["[usage]\ndaily = 5", /line 2.*daily_usd/s],
    ['[usage]\ntime_zone = "Nowhere"', /not a known time zone/],
    ['[models.m]\napi = "ollama"\nmodel = "m"\nprice = { input = -3, output = 1 }', /line 4.*million tokens/s],
  ];
  for (const [config, message] of configs) await assert.rejects(Gateway.start({ config }), message);
});
