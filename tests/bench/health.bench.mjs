// `pegboard health` as a whole process, from its start to its exit.
// With PEGBOARD_PEER and PEGBOARD_PEER_CLI, `openclaw health` is timed against its own gateway in the same run.
import assert from "node:assert/strict";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { openclaw, PEER_CLI } from "../support/openclaw-cli.mjs";
import { Peer } from "./peer.mjs";
import { medianMs } from "./timing.mjs";

const GOAL = 100;
/** Each takes seconds. */
const PEER_SAMPLES = 5;

async function ours() {
  const gateway = await Gateway.start();
  try {
    return await medianMs(async () => assert.equal((await gateway.cli(["health"])).code, 0));
  } finally {
    await gateway.stop();
  }
}

async function theirs() {
  const model = await Model.start();
  const peer = await Peer.start(process.env.PEGBOARD_PEER, model);
  const health = () => openclaw(peer, ["health"], peer.stateDir);
  try {
    // The first run fills its compile cache.
    await health();
    return await medianMs(health, PEER_SAMPLES);
  } finally {
    await peer.stop();
    await model.stop();
  }
}

const oursMs = await ours();
console.log(`pegboard health: ${oursMs} ms`);
if (process.env.PEGBOARD_PEER && PEER_CLI) {
  const theirsMs = await theirs();
  const ratio = Math.floor(theirsMs / oursMs);
  console.log(`openclaw health: ${theirsMs} ms\nratio: ${ratio}x (goal: ${GOAL}x)`);
  if (ratio < GOAL) process.exitCode = 1;
} else {
  console.log("Set PEGBOARD_PEER and PEGBOARD_PEER_CLI to compare it with `openclaw health`.");
}
