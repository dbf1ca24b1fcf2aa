// Imports a tenth of a gigabyte of transcripts into a running gateway, then a whole one into another.
// An argument gives another size, in megabytes.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Gateway } from "../support/gateway.mjs";
import { writeHistory } from "../support/openclaw-state.mjs";

const MEGABYTES = Number(process.argv[2] ?? 1000);
const MESSAGES = 2000;
const SESSION_MEGABYTES = 2.6;
const GOALS = { megabytesPerSecond: 30, peakMebibytes: 150, slowdown: 1.5 };

async function measure(megabytes) {
  const [folder, gateway] = [mkdtempSync(join(tmpdir(), "pegboard-history-")), await Gateway.start()];
  try {
    const sessions = Math.ceil(megabytes / SESSION_MEGABYTES);
    const size = writeHistory(folder, { sessions, messages: MESSAGES }) / 1e6;
    const timed = async () => {
      const began = performance.now();
      const { stdout, stderr, code } = await gateway.cli(["import", "openclaw", folder, "--json"]);
      assert.equal(code, 0, stderr);
      return { seconds: (performance.now() - began) / 1000, ...JSON.parse(stdout) };
    };
    const [first, again] = [await timed(), await timed()];
    assert.deepEqual([first.messages, first.problems, again.messages], [sessions * MESSAGES, [], 0]);
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.process.pid}/status`, "utf8"))[1] / 1024;
    const figures = {
      MB: size,
      messages: first.messages,
      "MB/s": size / first.seconds,
      "peak MiB": peak,
      "repeat, s": again.seconds,
    };
    return Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, Number(figure.toFixed(1))]));
  } finally {
    await gateway.stop();
    rmSync(folder, { recursive: true });
  }
}

const [tenth, whole] = [await measure(MEGABYTES / 10), await measure(MEGABYTES)];
console.table({ "a tenth": tenth, whole });
assert.ok(whole["MB/s"] >= GOALS.megabytesPerSecond, `the goal is ${GOALS.megabytesPerSecond} MB/s`);
assert.ok(whole["peak MiB"] < GOALS.peakMebibytes, `the goal is under ${GOALS.peakMebibytes} MiB`);
assert.ok(tenth["MB/s"] / whole["MB/s"] <= GOALS.slowdown, "ten times the size should take ten times as long");
