// The calendar jumps forward and back under a serving gateway.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MockSource } from "../openclaw/support.mjs";
import { html, put } from "../support/content.mjs";
import { Conversation, FOREVER } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { user, writeFiles } from "../support/openclaw-state.mjs";
import { nextApproval, until } from "../support/waiting.mjs";
import { Clock, PACKAGE, scratch, signIn, upload } from "./support.mjs";

const [DAY, YEAR, HOUR_MS] = [24, 365 * 24, 3_600_000];

async function start(t, settings = "") {
  const [clock, model] = [new Clock(scratch(t)), await Model.start()];
  const gateway = await Gateway.start({ config: model.config + settings, env: clock.env });
  t.after(() => Promise.all([gateway.stop(), model.stop()]));
  const jump = async (hours) => {
    clock.set(hours);
    assert.equal(Math.round(((await gateway.call("health")).ts - Date.now()) / HOUR_MS) || 0, hours);
  };
  return { gateway, model, jump };
}

test("a ticket outlasts a jump either way, and a link never gains from one", async (t) => {
  const { gateway, jump } = await start(t);
  await put(gateway, "main", "shown");
  const { frameUrl } = await gateway.widget("main", "shown");
  const link = async () => (await gateway.call("auth.link.create")).code;
  const [early, late] = [await link(), await link()];

  await jump(YEAR);
  assert.equal((await gateway.fetch(frameUrl)).status, 200);
  assert.match((await signIn(gateway, early)).error.message, /has expired/);
  assert((await signIn(gateway, await link())).token);

  await jump(0);
  writeFiles(gateway.stateDir, { "workspaces/main/note.txt": "A note" });
  const shared = await gateway.call("files.share", { path: "note.txt", expiresInSeconds: 1 });
  await jump(-YEAR);
  assert.equal((await gateway.fetch(frameUrl)).status, 200);
  assert.match((await signIn(gateway, late)).error.message, /has expired/);
  await until(() => Date.now() > shared.expiresAt + 200);
  assert.equal((await gateway.fetch(shared.url)).status, 404);
});

test("a schedule catches up once, repeats no time, and is not stranded", async (t) => {
  const { gateway, jump } = await start(t);
  const add = (name, schedule) =>
    gateway.call("cron.add", { name, schedule, payload: { kind: "agentTurn", message: name } });
  const expr = `0 ${(new Date().getUTCHours() + 3) % 24} * * *`;
  const daily = await add("Daily", { kind: "cron", expr, tz: "UTC" });
  const hourly = await add("Hourly", { kind: "every", everyMs: HOUR_MS });
  /** Resolves with how often each has run, once both are planned for the new time. */
  async function runsAt(hours) {
    await jump(hours);
    // Any change has the gateway look at the clock now, and not within half a minute.
    await gateway.call("cron.update", { id: daily.id, patch: { description: `${hours}` } });
    const now = Date.now() + hours * HOUR_MS;
    const isSettled = async ({ id }, within) => {
      const { nextRunAtMs, runningAtMs } = (await gateway.call("cron.get", { id })).state;
      return !runningAtMs && nextRunAtMs > now && nextRunAtMs <= now + within * HOUR_MS;
    };
    await until(async () => (await isSettled(hourly, 1.1)) && (await isSettled(daily, 2 * DAY)));
    return Promise.all([daily, hourly].map(async ({ id }) => (await gateway.call("cron.runs", { id })).total));
  }

  assert.deepEqual(await runsAt(6), [1, 1]);
  assert.deepEqual(await runsAt(0), [1, 1]);
  assert.deepEqual(await runsAt(6), [1, 2]);
  assert.deepEqual(await runsAt(YEAR), [2, 3]);
  assert.deepEqual(await runsAt(0), [2, 3]);
});

test("an approval waits its own time, whatever the calendar does", async (t) => {
  const ask = async (gateway, sessionKey) => {
    await upload(gateway, PACKAGE);
    return gateway.invoke("count_notes", {}, { sessionKey });
  };
  const patient = await start(t);
  const key = await patient.gateway.session();
  const waiting = ask(patient.gateway, key);
  const { id } = await nextApproval(patient.gateway, key);
  await patient.jump(YEAR);
  await patient.gateway.call("inbox.decide", { id, decision: "rejected" });
  assert.match((await waiting).error.message, /A person rejected/);

  const { gateway, jump } = await start(t, "[runs]\napproval_seconds = 3\n");
  const other = await gateway.session();
  const expiring = ask(gateway, other);
  await nextApproval(gateway, other);
  await jump(-YEAR);
  assert.match((await expiring).error.message, /Nobody approved/);
});

test("a jump neither flags a run as stalled nor hides a stall, ours or a source's", async (t) => {
  const { gateway, model, jump } = await start(t);
  const [chat, source] = [await Conversation.start(gateway), await MockSource.start(t)];
  model.script({ text: "Silent from here.", hold: FOREVER });
  await chat.begin("Hello");
  source.add("main", [user("Theirs")], { status: "running", hasActiveRun: true });
  await gateway.call("sources.attach", { url: source.url, token: source.token });
  const columns = async () => (await gateway.call("agents.cards")).cards.map(({ column }) => column).join();
  await until(async () => (await columns()) === "running,running");

  await jump(YEAR);
  // Each watch looks again when the limit changes. The second reply comes after what the first caused.
  for (const minutes of [20, 10]) await gateway.call("agents.stall.set", { minutes });
  assert.equal(await columns(), "running,running");
  await jump(-YEAR);
  await gateway.call("agents.stall.set", { minutes: 0.001 });
  await until(async () => (await columns()) === "stalled,stalled");
});

test("a widget's limits on events neither stick nor swallow one", async (t) => {
  const { gateway, jump } = await start(t);
  await put(gateway, "main", "busy", html("<p>busy"));
  const { viewTicket: ticket } = await gateway.widget("main", "busy");
  const send = (n) => gateway.call("board.event", { ticket, payload: { n } });
  await jump(YEAR);
  await Promise.all(Array.from({ length: 119 }, (_, n) => send(n)));
  await send("again");
  await assert.rejects(send("too many"), /120 events a minute/);
  await jump(0);
  await send("again");
  assert.equal((await gateway.call("sessions.notices", { key: "main" })).notices.length, 121);
});

test("sessions and messages stay in the order in which things happened", async (t) => {
  const { gateway, jump } = await start(t);
  const [first, second] = [await Conversation.start(gateway), await Conversation.start(gateway)];
  const top = async () => (await gateway.call("sessions.list")).sessions[0].key;
  await first.ask("One");
  await jump(-5);
  await second.ask("Elsewhere");
  assert.equal(await top(), second.key);
  await first.ask("Two");
  assert.equal(await top(), first.key);
  await jump(YEAR);
  await first.ask("Three");
  await jump(0);
  await first.ask("Four");
  assert((await first.row()).updatedAt < Date.now() + HOUR_MS, "the wrong year does not stick");
  const asked = (await first.lines()).filter((line) => line.startsWith("user"));
  assert.deepEqual(asked, ["user: One", "user: Two", "user: Three", "user: Four"]);
});

test("each call counts on the day that the calendar showed, and a day's cap is not won twice", async (t) => {
  const { gateway, model, jump } = await start(t, '[usage]\ndaily_tokens = 100_000\ntime_zone = "UTC"\n');
  model.respond = () => ({ text: "Costly.", usage: { input: 100_000, output: 0 } });
  const outcomes = [];
  for (const hours of [0, 0, 2 * DAY, 0, 2 * DAY]) {
    await jump(hours);
    outcomes.push((await (await Conversation.start(gateway)).ask("Hello")).status);
  }
  assert.deepEqual(outcomes, ["ok", "error", "ok", "error", "error"]);
  const { daily } = await gateway.call("usage.cost");
  assert.deepEqual(daily.map(({ totalTokens }) => totalTokens).filter(Boolean), [100_000, 100_000]);
});
