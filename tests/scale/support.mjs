// What a gateway's process holds and does, from Linux's /proc.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { Gateway } from "../support/gateway.mjs";

const proc = (gateway, path) => `/proc/${gateway.process.pid}/${path}`;
const field = (text, name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(text)[1]);

/** Its own memory, without the pages of files, which the system takes back at will. */
export const heapKiB = (gateway) => field(readFileSync(proc(gateway, "smaps_rollup"), "utf8"), "Anonymous");

export const openFiles = (gateway) => readdirSync(proc(gateway, "fd")).length;

/** One file's text for each thread, by the thread's id. */
export function ofThreads(gateway, file) {
  const texts = new Map();
  for (const thread of readdirSync(proc(gateway, "task"))) {
    try {
      texts.set(thread, readFileSync(proc(gateway, `task/${thread}/${file}`), "utf8"));
    } catch {
      // It has just ended.
    }
  }
  return texts;
}

export const children = (gateway) => [...ofThreads(gateway, "children").values()].join(" ").match(/\d+/g) ?? [];

/** Resolves with what its threads did meanwhile: `{cpuMs, switches}`. */
export async function effortDuring(gateway, waiting) {
  const before = ofThreads(gateway, "schedstat");
  await waiting;
  const effort = { cpuMs: 0, switches: 0 };
  for (const [thread, text] of ofThreads(gateway, "schedstat")) {
    const [now, then] = [text, before.get(thread) ?? "0 0 0"].map((line) => line.split(" ").map(Number));
    effort.cpuMs += (now[0] - then[0]) / 1e6;
    effort.switches += now[2] - then[2];
  }
  return effort;
}

/** Node raises its own soft limit, and its children would inherit that. */
export async function startWithFileLimit(soft) {
  const prlimit = (...args) => execFileSync("prlimit", ["--pid", String(process.pid), ...args], { encoding: "utf8" });
  const usual = prlimit("--nofile", "--output=SOFT", "--noheadings").trim();
  prlimit(`--nofile=${soft}:`);
  return Gateway.start().finally(() => prlimit(`--nofile=${usual}:`));
}
