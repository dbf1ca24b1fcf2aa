// The CPU time and memory of a process and all below it, from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const MS_A_TICK = 10;
const QUIET_MS = 1000;
const QUIET_SHARE = 0.05;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "utf8");
  } catch {
    return ""; // It has just ended.
  }
}

function tree(root) {
  const pids = readdirSync("/proc").map(Number).filter(Boolean);
  const all = pids.map((pid) => {
    const fields = read(pid, "stat").split(") ").at(-1).split(" ").map(Number);
    return { pid, parent: fields[1], ticks: fields[11] + fields[12] + fields[13] + fields[14] };
  });
  const below = (one) => [one, ...all.filter(({ parent }) => parent === one.pid).flatMap(below)];
  return below(all.find(({ pid }) => pid === root));
}

/** Children that have ended and been waited for count too. */
export function cpuMs(pid) {
  return tree(pid).reduce((sum, { ticks }) => sum + ticks, 0) * MS_A_TICK;
}

export function residentMiB(pid) {
  const kib = (one) => Number(/^Rss:\s+(\d+)/m.exec(read(one.pid, "smaps_rollup"))?.[1] ?? 0);
  return tree(pid).reduce((sum, one) => sum + kib(one), 0) / 1024;
}

/** Resolves once it has all but rested for a second, or after `patienceMs`. */
export async function settle(pid, patienceMs) {
  for (const deadline = performance.now() + patienceMs; performance.now() < deadline; ) {
    const before = cpuMs(pid);
    await sleep(QUIET_MS);
    if (cpuMs(pid) - before < QUIET_MS * QUIET_SHARE) return;
  }
}
