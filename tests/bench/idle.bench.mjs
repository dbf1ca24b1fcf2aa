// Counts the CPU time and wake-ups of gateways that are left alone for a minute: one unused, and one after real work.
import { setTimeout as sleep } from "node:timers/promises";
import { build, installAs, pin, pinWord } from "../plugins/support.mjs";
import { effortDuring } from "../scale/support.mjs";
import { website } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { cpuMs, settle } from "./processes.mjs";
import { figure, printTable } from "./table.mjs";
import { inParallel } from "./timing.mjs";

const WATCHED_MS = 60_000;
/** Past the time for which a plugin's code, and a spare thread, are kept. */
const WIND_DOWN_MS = 32_000;
/** One tick of the system's clock, the least that `top` can show. */
const GOAL_MS = 10;
const GOAL_SWITCHES = 120;
const VIEWERS = 10;

async function use(gateway) {
  await installAs(gateway, await build("puppet"), "puppet");
  await pinWord(gateway, "puppet");
  const { sessionKey } = await pin(gateway, website("https://example.com/"));
  await (await Conversation.start(gateway)).ask("Hello");
  await gateway.call("events.list", { search: "hello" });
  await gateway.call("cron.add", {
    name: "Daily report",
    sessionTarget: "isolated",
    schedule: { kind: "every", everyMs: 86_400_000 },
    payload: { kind: "agentTurn", message: "Report" },
  });
  await inParallel(VIEWERS - 1, 1, async () => {
    const viewer = await gateway.connect();
    await Promise.all([viewer.call("sessions.subscribe"), viewer.call("agents.cards")]);
    await viewer.call("board.get", { sessionKey });
  });
}

async function watch(what, gateway) {
  const before = cpuMs(gateway.process.pid);
  const { cpuMs: exact, switches } = await effortDuring(gateway, sleep(WATCHED_MS));
  const ticks = (cpuMs(gateway.process.pid) - before) / 10;
  const isMet = exact < GOAL_MS && ticks <= 2 && switches <= GOAL_SWITCHES;
  if (!isMet) process.exitCode = 1;
  return [
    what,
    `${figure(exact)} ms`,
    ticks,
    switches,
    `${GOAL_MS} ms, ${GOAL_SWITCHES} switches${isMet ? "" : ", MISSED"}`,
  ];
}

const model = await Model.start();
const [unused, used] = [await Gateway.start(), await Gateway.start({ config: model.config })];
try {
  unused.admin.close();
  await use(used);
  await Promise.all([unused, used].map((gateway) => settle(gateway.process.pid, 60_000)));
  await sleep(WIND_DOWN_MS);
  const rows = await Promise.all([
    watch("Unused", unused),
    watch(`After plugin calls and a run, with a schedule and ${VIEWERS} viewers`, used),
  ]);
  printTable(["An idle minute", "CPU", "Clock ticks", "Context switches", "Goal"], rows);
} finally {
  await Promise.all([unused.stop(), used.stop(), model.stop()]);
}
