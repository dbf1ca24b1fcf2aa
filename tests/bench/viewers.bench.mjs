// Weighs 5,000 viewers of a full board, and times puts beside a viewer that has stopped reading.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { effortDuring, startWithFileLimit } from "../scale/support.mjs";
import { html, put } from "../support/content.mjs";
import { residentMiB, settle } from "./processes.mjs";
import { figure, printTable } from "./table.mjs";
import { inParallel, median, percentile, repeat, timed, using } from "./timing.mjs";

const VIEWERS = Number(process.argv[2] ?? 5000);
const GOAL_KIB = 30;
const GOAL_SLOWING = 1.25;
const ROUNDS = 12;
const DOCUMENT = html("x".repeat(4096));
const rows = [];

/** `goal` is the most that it may be. */
function record(what, value, unit, goal) {
  const isMissed = value > goal;
  rows.push([what, figure(value) + unit, goal ? `${goal}${unit}${isMissed ? ", MISSED" : ""}` : ""]);
  if (isMissed) process.exitCode = 1;
}

async function fullBoard(gateway) {
  const sessionKey = await gateway.session();
  await inParallel(48, 8, (number) => put(gateway, sessionKey, `widget-${number}`));
  return sessionKey;
}

async function view(gateway, sessionKey) {
  const viewer = await gateway.connect();
  await viewer.call("sessions.subscribe");
  assert.equal((await viewer.call("board.get", { sessionKey })).widgets.length, 48);
  viewer.hello = undefined;
  return viewer;
}

async function putUntilHeard(gateway, sessionKey, viewers) {
  const { revision } = await gateway.call("board.widget.put", { sessionKey, name: "widget-0", content: DOCUMENT });
  await Promise.all(viewers.map((viewer) => viewer.event("board.changed", (change) => change.revision === revision)));
  for (const viewer of viewers) viewer.events.length = 0;
}

async function crowd(gateway) {
  const { pid } = gateway.process;
  const sessionKey = await fullBoard(gateway);
  await putUntilHeard(gateway, sessionKey, [await view(gateway, sessionKey)]);
  await settle(pid, 60_000);
  const alone = residentMiB(pid);
  const each = () => ((residentMiB(pid) - alone) * 1024) / VIEWERS;

  const viewers = await inParallel(VIEWERS, 50, () => view(gateway, sessionKey));
  const puts = await repeat(11, () => putUntilHeard(gateway, sessionKey, viewers));
  record(`Memory of each of ${figure(VIEWERS)} viewers of 48 widgets`, each(), " KiB", GOAL_KIB);
  const padding = "x".repeat(200_000);
  await inParallel(VIEWERS, 4, (number) => viewers[number].call("health", { padding }));
  record("The same after each has sent 200 KB", each(), " KiB", GOAL_KIB);
  record("A put until all have heard, median", median(puts), " ms");
  const tickMs = gateway.admin.hello.policy.tickIntervalMs;
  const { cpuMs } = await effortDuring(gateway, sleep(tickMs));
  record("Their ticks and pings, as a share of one core", (100 * cpuMs) / tickMs, "%");
  assert.equal((await gateway.call("status")).clients, VIEWERS + 2);
}

/** Its replies fill the sockets' buffers, so that the gateway's next write to it has to wait. */
async function stall(gateway, sessionKey) {
  const viewer = await view(gateway, sessionKey);
  viewer.socket.pause();
  for (let asked = 0; asked < 1000; asked++) viewer.call("board.get", { sessionKey }).catch(() => {});
  await settle(gateway.process.pid, 10_000);
  return viewer;
}

async function stalling(gateway) {
  const sessionKey = await fullBoard(gateway);
  const viewers = await inParallel(20, 20, () => view(gateway, sessionKey));
  const samples = { without: [], beside: [] };
  const sample = async (into) => {
    while (into.push(await timed(() => putUntilHeard(gateway, sessionKey, viewers))) % 200);
  };
  for (let round = 0; round < ROUNDS; round++) {
    await settle(gateway.process.pid, 10_000);
    await sample(samples.without);
    const stalled = await stall(gateway, sessionKey);
    await sample(samples.beside);
    assert.equal((await gateway.call("status")).clients, viewers.length + 2, "it must still be connected");
    stalled.close();
  }
  const times = (rank) => percentile(samples.beside, rank) / percentile(samples.without, rank);
  record("A put until 20 viewers have heard, median", median(samples.without), " ms");
  record("The same beside one that has stopped reading", times(50), "x", GOAL_SLOWING);
  record("The same at p99", times(99), "x");
}

for (const measure of [crowd, stalling]) await using(startWithFileLimit(1024), measure);
printTable(["Figure", "Measured", "Goal"], rows);
