// What counts as a run being alive, and what ends with it.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FOREVER, gate } from "../support/conversation.mjs";
import { ended, until } from "../support/waiting.mjs";
import { readBoard } from "./model-stage.mjs";
import { setBench } from "./workspace-support.mjs";

const bench = setBench({ config: () => "[runs]\nstall_minutes = 0.02\n" });

for (const [what, reply] of Object.entries({
  "more text": { text: "Slow start" },
  "more thinking": { thinking: "Slow thought", text: [] },
  "a call's arguments": { text: "Slow", tools: [readBoard] },
})) {
  test(`${what} is a sign of life, before the reply has ended`, async () => {
    const [chat, hold, end] = [await bench.chat(), gate(), gate()];
    bench.model.script({ ...reply, hold, end });
    await chat.begin("Go");
    const { stalledSince } = await chat.until((row) => row.stalledSince);
    hold.open();
    assert.equal((await chat.until((row) => row.stalledSince !== stalledSince)).status, "running");
    await chat.abort();
  });
}

test("Stop ends the processes of a subagent's subagent", async () => {
  const [chat, pids] = [await bench.chat(), join(bench.folder, "pids")];
  const spawn = (task) => ({ name: "sessions_spawn", args: { task } });
  const exec = { name: "exec", args: { command: "trap '' TERM; sleep 600 & echo $$ $! > ids; mv ids pids; wait" } };
  const steps = { Root: spawn("Middle"), Middle: spawn("Leaf"), Leaf: exec };
  bench.model.script();
  bench.model.respond = ({ last }) => (steps[last.text] ? { tools: [steps[last.text]] } : "Noted.");
  await chat.ask("Root");
  await until(() => existsSync(pids));
  await chat.abort();
  await ended(...readFileSync(pids, "utf8").trim().split(" "));
  await chat.rest();
});

test("after a long absence, what was queued joins the transcript and nothing starts by itself", async () => {
  const { gateway, model } = bench;
  const chat = await bench.chat();
  model.script({ text: "Never finished", hold: FOREVER });
  await chat.begin("Long");
  const { runId } = await chat.send("Queued");
  await gateway.halt("SIGKILL");
  const age = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
  const aDayAgo = "UPDATE sessions SET updated_at = updated_at - 86400000";
  execFileSync("python3", ["-c", age, join(gateway.stateDir, "pegboard.sqlite"), aDayAgo]);
  const calls = model.requests.length;
  await gateway.serve();
  assert.equal((await gateway.call("agent.wait", { runId })).outcome, "interrupted");
  await chat.rest();
  assert.ok((await chat.lines()).includes("user: Queued"));
  assert.equal(model.requests.length, calls);
});
