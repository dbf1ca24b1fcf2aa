// A gateway and commands that run under a cap on memory.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { BINARY, Gateway } from "../support/gateway.mjs";

export const KIB = 1024;
export const MIB = 1024 * KIB;
const IS_LINUX = process.platform === "linux";
/** It counts the threads' stacks, which are reserved but hardly used. Past it, a process ends. */
const CAP = `--data=${1024 * MIB}`;

export async function startCapped(options) {
  const gateway = await Gateway.start(options);
  if (IS_LINUX) execFileSync("prlimit", [CAP, `--pid=${gateway.process.pid}`]);
  return gateway;
}

/** Runs a command against the gateway, and returns `{status, stdout, stderr}`. */
export function cappedCommand(gateway, args, options) {
  const [program, ...words] = [...(IS_LINUX ? ["prlimit", CAP] : []), BINARY, ...args];
  const env = { ...process.env, ...gateway.env };
  return spawnSync(program, words, { env, encoding: "utf8", maxBuffer: 64 * MIB, timeout: 120_000, ...options });
}

/** Asserts that the gateway takes at most this much more memory for the work, and serves afterwards. */
export async function within(gateway, mebibytes, work) {
  const file = (name) => `/proc/${gateway.process.pid}/${name}`;
  const peak = () => (IS_LINUX ? /VmHWM:\s*(\d+)/.exec(readFileSync(file("status"), "utf8"))[1] / KIB : 0);
  // This sets the peak back to what is resident now.
  if (IS_LINUX) writeFileSync(file("clear_refs"), "5");
  const before = peak();
  await work();
  assert.equal((await gateway.call("health")).ok, true);
  assert.ok(peak() - before < mebibytes, `the gateway took ${Math.round(peak() - before)} MiB more`);
}

export const many = (length, make) => Array.from({ length }, (_, index) => make(index));
