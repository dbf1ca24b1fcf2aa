// Times chat against a model that answers at once. It needs Linux, for /proc, and means most on a quiet machine.
// PEGBOARD_PEER, a shell command that serves OpenClaw (see peer.mjs), adds its figures beside ours.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { gate } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { Peer } from "./peer.mjs";
import { cpuMs } from "./processes.mjs";

const TURNS_A_SESSION = 5;
const STREAMS = 200;
const GOAL = { times: 20, mib: 150 };
const REPLY = "The quick brown fox jumps over the lazy dog. ".repeat(10).trim();

async function send({ admin }, sessionKey) {
  const runId = randomUUID();
  const event = (...states) => admin.event("chat", (chat) => chat.runId === runId && states.includes(chat.state));
  const began = performance.now();
  await admin.call("chat.send", { sessionKey, message: "Tell me about foxes.", idempotencyKey: runId });
  await event("delta", "final", "error");
  return {
    firstDeltaMs: performance.now() - began,
    async finish() {
      const { message, errorMessage } = await event("final", "error");
      assert.equal(message?.content.at(-1).text, REPLY, errorMessage);
    },
  };
}

/** Resolves with each turn's time to its first delta. */
async function converse(gateway, sessions) {
  const samples = [];
  for (let made = 0; made < sessions; made++) {
    const { key } = await gateway.call("sessions.create", {});
    for (let turn = 0; turn < TURNS_A_SESSION; turn++) {
      const run = await send(gateway, key);
      await run.finish();
      samples.push(run.firstDeltaMs);
      gateway.admin.events.length = 0;
    }
  }
  return samples;
}

/** After a pause for what it does on starting, and two sessions to warm it up. */
async function turns(starting, sessions, settleMs) {
  const gateway = await starting;
  try {
    await sleep(settleMs);
    // OpenClaw can fail a turn while it is still starting.
    await converse(gateway, 2).catch(() => sleep(settleMs).then(() => converse(gateway, 2)));
    const before = cpuMs(gateway.process.pid);
    const samples = (await converse(gateway, sessions)).sort((a, b) => a - b);
    const cpu = (cpuMs(gateway.process.pid) - before) / samples.length;
    return { firstDelta: samples[samples.length >> 1], cpu };
  } finally {
    await gateway.stop();
  }
}

/** The peak, while every session is in the middle of a reply and then as they all finish. */
async function streamingMiB(model) {
  const gateway = await Gateway.start({ config: model.config });
  try {
    const hold = gate();
    model.respond = () => ({ text: REPLY, hold });
    const runs = await Promise.all(Array.from({ length: STREAMS }, (_, index) => send(gateway, `stream-${index}`)));
    hold.open();
    await Promise.all(runs.map((run) => run.finish()));
    return /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.process.pid}/status`, "utf8"))[1] / 1024;
  } finally {
    await gateway.stop();
  }
}

const model = await Model.start();
model.respond = () => {
  model.requests.length = 0;
  return REPLY;
};
const rows = [];
try {
  // Many more turns for Pegboard, since the kernel counts CPU in ticks.
  const ours = await turns(Gateway.start({ config: model.config }), 100, 5000);
  const command = process.env.PEGBOARD_PEER;
  const theirs = command && (await turns(Peer.start(command, model), 6, 20_000));
  for (const [what, name] of [
    ["`chat.send` to the first delta, median", "firstDelta"],
    ["CPU a turn", "cpu"],
  ]) {
    const times = theirs && theirs[name] / ours[name];
    const beside = theirs ? [`${theirs[name].toFixed(0)} ms`, `${times.toFixed(1)}x`] : ["", ""];
    rows.push([what, `${ours[name].toFixed(2)} ms`, ...beside, `${GOAL.times}x`, theirs ? times >= GOAL.times : null]);
  }
  const mib = await streamingMiB(model);
  rows.push([
    `Peak memory, ${STREAMS} sessions streaming`,
    `${mib.toFixed(1)} MiB`,
    "",
    "",
    `${GOAL.mib} MiB`,
    mib < GOAL.mib,
  ]);
} finally {
  await model.stop();
}
console.log(`${cpus().length} cores of ${cpus()[0].model}\n`);
console.log("| Figure | Pegboard | OpenClaw | Ratio | Goal | |\n|---|---|---|---|---|---|");
const VERDICTS = { true: "met", false: "MISSED", null: "" };
for (const row of rows) console.log(`| ${row.with(-1, VERDICTS[row.at(-1)]).join(" | ")} |`);
if (rows.some((row) => row.at(-1) === false)) process.exitCode = 1;
