import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { decide, html, put } from "../support/content.mjs";
import { until } from "../support/waiting.mjs";
import { held, rigFor, soon } from "./cron-support.mjs";

const EACH_SECOND = { kind: "every", everyMs: 1000 };

test("a job runs once at its time, in a visible session and on its own model", async (t) => {
  const { gateway, model, addJob, eventOf, runsOf } = await rigFor(t);
  model.script("Sales are up.");
  const job = await addJob("Sales", { schedule: soon(200), message: "Check the sales.", model: "small" });
  assert.equal((await eventOf(job, "finished", "ok")).summary, "Sales are up.");
  assert.deepEqual(
    model.requests.map((request) => request.model),
    ["small-model"],
  );
  assert.match(model.requests[0].last.text, /Check the sales\./);

  const [run] = await runsOf(job);
  assert.deepEqual([run.trigger, run.sessionKey], ["schedule", `agent:main:cron:${job.id}`]);
  const row = (await gateway.call("sessions.list")).sessions.find(({ key }) => key === run.sessionKey);
  assert.deepEqual([row.classification, row.displayName], ["cron", "Automation: Sales"]);
  const { enabled, state } = await gateway.call("cron.get", { jobId: job.id });
  assert.deepEqual([enabled, state.nextRunAtMs, state.lastRunStatus], [false, undefined, "ok"]);
  assert.deepEqual(await gateway.call("cron.status"), { enabled: true, jobs: 1, nextWakeAtMs: null });

  await eventOf(await addJob("Fleeting", { schedule: soon(), deleteAfterRun: true }), "removed");
});

test("a job's own session starts each run afresh, and a shared one remembers", async (t) => {
  const { gateway, model, addJob, runJob, say } = await rigFor(t);
  const own = await addJob("Own");
  await runJob(own);
  await runJob(own);
  assert.equal(model.requests.at(-1).messages.length, 1);
  assert.equal((await gateway.call("chat.history", { sessionKey: own.sessionKey })).messages.length, 4);

  await say("main", "The code word is heron.");
  await runJob(await addJob("Shared", { sessionTarget: "main" }));
  assert.match(model.requests.at(-1).messages[0].text, /heron/);
});

test("cron expressions follow their zone, and pausing and editing move the next run only when they should", async (t) => {
  const { gateway, addJob } = await rigFor(t);
  const schedule = { kind: "cron", expr: "30 9 * * MON-FRI", tz: "Asia/Kathmandu" };
  const { text, nextRunsAtMs } = await gateway.call("cron.preview", { schedule });
  assert.match(text, /09:30.*Asia\/Kathmandu/);
  const there = new Intl.DateTimeFormat("en-GB", {
    timeZone: schedule.tz,
    weekday: "short",
    hour: "2-digit",
    minute: "2-digit",
  });
  assert.equal(nextRunsAtMs.length, 3);
  for (const at of nextRunsAtMs) assert.match(there.format(at), /^(Mon|Tue|Wed|Thu|Fri),? 09:30$/);

  const job = await addJob("Hourly");
  const update = (patch) => gateway.call("cron.update", { id: job.id, patch });
  assert.equal(job.state.nextRunAtMs, job.createdAtMs + 3_600_000);
  assert.equal(
    (await update({ name: "Renamed", schedule: { kind: "every", everyMs: 3_600_000 } })).state.nextRunAtMs,
    job.state.nextRunAtMs,
  );
  assert.equal((await gateway.call("cron.run", { id: job.id, mode: "due" })).reason, "not-due");
  assert.equal((await update({ enabled: false })).state.nextRunAtMs, undefined);
  assert.equal((await gateway.call("cron.run", { id: job.id, mode: "if-enabled" })).reason, "disabled");
  assert.equal((await gateway.call("cron.list")).total, 0);
  assert.equal((await update({ enabled: true, schedule })).state.nextRunAtMs, nextRunsAtMs[0]);
  assert.deepEqual(await gateway.call("cron.remove", { id: job.id }), { ok: true, removed: true });
  assert.equal((await gateway.call("cron.remove", { id: job.id })).removed, false);
});

test("a bad job is refused with its cause, and nothing is stored", async (t) => {
  const { gateway, addJob } = await rigFor(t);
  const refusals = [
    [{ schedule: { kind: "cron", expr: "61 * * * *" } }, /schedule: expr: .* not a cron expression/],
    [{ schedule: { kind: "cron", expr: "0 0 30 2 *" } }, /no time left/],
    [{ schedule: { kind: "cron", expr: "0 9 * * *", tz: "Mars/Olympus" } }, /tz: .* not a known time zone/],
    [{ schedule: { kind: "at", at: "2099-01-01T09:00" } }, /with an offset/],
    [{ schedule: soon(-3_600_000) }, /no time left/],
    [{ schedule: { kind: "every", everyMs: 0 } }, /everyMs must be/],
    [{ message: "  " }, /the message must have/],
    [{ model: "huge" }, /huge.*mock/],
    [{ sessionTarget: "session:nowhere" }, /no session agent:main:nowhere/],
    [{ delivery: { mode: "webhook" } }, /delivery.mode/],
  ];
  for (const [fields, message] of refusals)
    await assert.rejects(addJob("Bad", fields), { code: "INVALID_REQUEST", message });
  assert.equal((await gateway.call("cron.status")).jobs, 0);
});

test("a job never overlaps itself", async (t) => {
  const { gateway, model, addJob, eventOf, runsOf } = await rigFor(t);
  const reply = held();
  model.script(reply);
  const job = await addJob("Slow", { schedule: { ...EACH_SECOND, anchorMs: Date.now() + 100 } });
  await eventOf(job, "finished", "skipped");
  assert.equal((await gateway.call("cron.run", { id: job.id })).reason, "already-running");
  await gateway.call("cron.update", { id: job.id, patch: { enabled: false } });
  reply.release();
  await eventOf(job, "finished", "ok");
  assert.deepEqual(
    (await runsOf(job)).map(({ status }) => status),
    ["ok", "skipped"],
  );
  assert.equal(model.requests.length, 1);
});

test("times missed while the gateway was down fire once, and a run cut by a crash is not repeated", async (t) => {
  const { gateway, model, addJob, runsOf } = await rigFor(t);
  model.script(held());
  const cut = await addJob("Cut", { schedule: soon() });
  await model.request();
  const often = await addJob("Often", { schedule: EACH_SECOND });
  await gateway.halt("SIGKILL");
  await sleep(3200);
  const restartedAt = Date.now();
  await gateway.serve();
  const sinceRestart = async () => (await runsOf(often)).filter(({ runAtMs }) => runAtMs >= restartedAt);
  await until(async () => (await sinceRestart()).some(({ trigger }) => trigger === "schedule"));
  assert.equal((await sinceRestart()).filter(({ trigger }) => trigger === "catch-up").length, 1);

  await gateway.restart("SIGKILL");
  assert.deepEqual(
    (await runsOf(cut)).map((run) => [run.status, run.runStatus]),
    [["error", "interrupted"]],
  );
  assert.equal((await gateway.call("cron.get", { id: cut.id })).state.runningAtMs, undefined);
  assert.equal(model.requests.filter(({ last }) => last.text.endsWith("Cut")).length, 1);
});

test("failures are counted and explained, and a deleted session frees its job", async (t) => {
  const { gateway, model, addJob, runJob, eventOf } = await rigFor(t);
  const job = await addJob("Fragile");
  const state = async () => (await gateway.call("cron.get", { id: job.id })).state;
  model.script({ status: 401 }, held());
  await runJob(job);
  assert.match((await state()).lastError, /401/);
  await gateway.call("cron.run", { id: job.id });
  await until(() => model.requests.length === 2);
  await gateway.call("sessions.delete", { key: job.sessionKey });
  assert.equal((await state()).consecutiveErrors, 2);
  await runJob(job);
  assert.equal((await state()).consecutiveErrors, 0);

  const key = await gateway.session();
  const orphan = await addJob("Orphan", { sessionTarget: `session:${key}` });
  await gateway.call("sessions.delete", { key });
  await gateway.call("cron.update", { id: orphan.id, patch: { schedule: soon() } });
  assert.match((await eventOf(orphan, "finished", "error")).error, /there is no session/);
});

test("history and the number of jobs are bounded, and both are paged", async (t) => {
  const { gateway, addJob, runJob } = await rigFor(t);
  const [job] = await Promise.all(Array.from({ length: 200 }, (_, index) => addJob(`Job ${index}`)));
  await assert.rejects(addJob("One more"), /already 200/);
  const first = await gateway.call("cron.list", { limit: 150 });
  const last = await gateway.call("cron.list", { limit: 150, offset: first.nextOffset });
  assert.equal(new Set([...first.jobs, ...last.jobs].map(({ id }) => id)).size, 200);
  assert.deepEqual([last.nextOffset, last.hasMore, last.snapshotRevision], [null, false, first.snapshotRevision]);
  assert.equal((await gateway.call("cron.list", { query: "JOB 19" })).total, 11);

  for (let count = 0; count < 52; count++) await runJob(job);
  const { total, entries, nextOffset } = await gateway.call("cron.runs", { id: job.id, limit: 10 });
  assert.deepEqual([total, entries.length, nextOffset], [50, 10, 10]);
});

test("a widget runs only the job that it was granted, which the card and the tool name", async (t) => {
  const { gateway, addJob, eventOf, runsOf } = await rigFor(t);
  const [job, other, key] = [await addJob("Refresh sales"), await addJob("Other"), await gateway.session()];
  const { tools } = await gateway.call("tools.catalog");
  const taught = tools.find(({ name }) => name === "show_widget").inputSchema.properties.capabilities;
  assert.ok(taught.properties.tools.description.includes(`cron.trigger:${job.id}\`: the job "Refresh sales"`));

  const ask = (tool) => put(gateway, key, "button", html("<button>Go</button>"), { declared: { tools: [tool] } });
  await assert.rejects(ask("cron.trigger"), /name the job/);
  const widget = await ask(`cron.trigger:${job.id}`);
  assert.match(widget.asks[0], /^Run the scheduled job "Refresh sales"/);
  await decide(gateway, key, widget);
  const { viewTicket: ticket } = await gateway.widget(key, "button");
  const trigger = ({ id }) => gateway.call("board.action", { ticket, action: "cron.trigger", jobId: id });
  await assert.rejects(trigger(other), /no grant for cron.trigger/);
  assert.equal((await trigger(job)).enqueued, true);
  await eventOf(job, "finished", "ok");
  assert.equal((await runsOf(job))[0].trigger, "widget");
});

test("every core feed answers a granted widget, and changes are announced", async (t) => {
  const { gateway, addJob, runJob } = await rigFor(t);
  const fields = {
    "sessions.list": "sessions",
    "usage.status": "today",
    "usage.cost": "daily",
    "cron.list": "jobs",
    "cron.status": "jobs",
    "agents.list": "agents",
    health: "ok",
  };
  const key = await gateway.session("full");
  await put(gateway, key, "all", undefined, { declared: { tools: Object.keys(fields) } });
  await runJob(await addJob("Feed"));
  const { viewTicket: ticket } = await gateway.widget(key, "all");
  for (const [bindingId, field] of Object.entries(fields)) {
    assert.ok((await gateway.call("board.data.read", { ticket, bindingId }))[field], bindingId);
  }
  for (const name of ["usage.status", "usage.cost", "cron.list", "cron.status"]) {
    await gateway.admin.event("board.feed.changed", ({ feed }) => feed === name);
  }
});
