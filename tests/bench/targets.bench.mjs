// Start-up, memory and the main requests, from a client that knows only protocol 4. It needs Linux, for /proc.
// PEGBOARD_PEER (see peer.mjs) gives OpenClaw the same loads afterwards, and then every goal must be met.
// Arguments name the only workloads to run, such as `fanout`. PHASE_MS sets how long each load lasts.
import { Gateway } from "../support/gateway.mjs";
import { Peer, persist } from "./peer.mjs";
import { residentMiB, settle } from "./processes.mjs";
import { figure, printTable } from "./table.mjs";
import { PHASE_MS, Run } from "./targets/run.mjs";
import { WORKLOADS } from "./targets/workloads.mjs";
import { median, timed, using } from "./timing.mjs";

const MAX_STARTS = 9;
const RATE = "/s";
/** Each figure, and how many times better than OpenClaw's it must be. */
const GOALS = [
  ["start.first", "Start, empty state", " ms", 150],
  ["start.restart", "Restart, 1,000 sessions", " ms", 200],
  ["rss.idle", "Memory, idle", " MiB", 40],
  ["rss.loaded", "Memory, after all the workloads", " MiB", 30],
  ["put.p50", "Put 4 KB, median", " ms", 8],
  ["put.p99", "Put 4 KB, p99", " ms", 6],
  ["put.cpu", "Put 4 KB, CPU", " ms", 15],
  ["put.x16.rate", "Put 4 KB, 16 writers", RATE, 30],
  ["put200k.p50", "Put 200 KB, median", " ms", 3.5],
  ["put200k.cpu", "Put 200 KB, CPU", " ms", 8],
  ["get.p50", "Read a board of 48 widgets, median", " ms", 12],
  ["get.cpu", "The same, CPU", " ms", 30],
  ["get.x16.rate", "The same, 16 readers", RATE, 25],
  ["move.p50", "Move one of 48 widgets, median", " ms", 10],
  ["fanout.p50", "Put until 200 viewers have heard, median", " ms", 3],
  ["fanout.cpu", "The same, CPU", " ms", 5],
  ["feed.p50", "Read a feed through a ticket, median", " ms", 12],
  ["feed.x16.rate", "The same, 16 readers", RATE, 25],
  ["a2ui.p50", "Put an A2UI widget, median", " ms", 6],
  ["toggle.off", "Switch a plugin off", " ms", 50],
  ["toggle.on", "Switch it on", " ms", 50],
  ["list100.p50", "List 100 of 1,000 sessions, median", " ms", 12],
  ["list1000.p50", "List all 1,000, median", " ms", 10],
];

const only = process.argv.slice(2);

/** From spawning it to its first board. */
function startMs(gateway) {
  const read = () => gateway.call("board.get", { sessionKey: "agent:main:main" });
  return timed(() => gateway.serve().then(() => persist(50, read)));
}

/** Takes more samples for as long as they are cheap. */
async function medianOfStarts(start) {
  const [samples, deadline] = [[], performance.now() + PHASE_MS];
  do samples.push(await start());
  while (samples.length < MAX_STARTS && performance.now() < deadline);
  return median(samples);
}

async function measure(create) {
  // This start fills the page cache, and any cache of compiled code.
  await using(create(), startMs);
  let gateway;
  try {
    const first = await medianOfStarts(async () => {
      await gateway?.stop();
      gateway = create();
      return startMs(gateway);
    });
    gateway.admin.close();
    const run = new Run(gateway);
    await settle(run.pid, 20_000);
    const idle = residentMiB(run.pid);
    for (const workload of WORKLOADS.filter(({ name }) => only.length === 0 || only.includes(name))) {
      await workload(run);
      run.disconnect();
    }
    const loaded = residentMiB(run.pid);
    const restart = await medianOfStarts(() => gateway.halt().then(() => startMs(gateway)));
    return { ...run.figures, "start.first": first, "start.restart": restart, "rss.idle": idle, "rss.loaded": loaded };
  } finally {
    await gateway?.stop();
  }
}

const command = process.env.PEGBOARD_PEER;
const ours = await measure(() => new Gateway());
const theirs = command && (await measure(() => new Peer(command)));

const rows = GOALS.filter(([id]) => id in ours).map(([id, what, unit, goal]) => {
  const own = figure(ours[id]) + unit;
  if (!theirs) return [what, "", own, "", `${goal}x`];
  const times = unit === RATE ? ours[id] / theirs[id] : theirs[id] / ours[id];
  const isMet = times >= goal;
  if (!isMet) process.exitCode = 1;
  return [what, figure(theirs[id]) + unit, own, `${figure(times)}x`, isMet ? `${goal}x` : `${goal}x, MISSED`];
});
printTable(["Figure", "OpenClaw", "Pegboard", "Times better", "Goal"], rows);
