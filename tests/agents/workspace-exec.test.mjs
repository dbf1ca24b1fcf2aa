import assert from "node:assert/strict";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { answer, ended, inboxOf, nextApproval, until } from "../support/waiting.mjs";
import { setBench } from "./workspace-support.mjs";

const bench = setBench({
  config: () => "[runs]\nstall_minutes = 0.025\n",
  env: { OPENAI_API_KEY: "sk-for-this-test", DATABASE_URL: "postgres://for-this-test" },
});
const { use } = bench;
const inside = (name) => join(bench.folder, name);

/** Starts a command that never ends, and resolves with the ids of its shell and of a process behind it. */
async function startSleepers(chat) {
  rmSync(inside("pids"), { force: true });
  const command = "trap '' TERM; env -i sleep 600 & echo $$ $! > ids; mv ids pids; wait";
  bench.model.script({ tools: [{ name: "exec", args: { command } }] });
  await chat.send("Go");
  await until(() => existsSync(inside("pids")));
  return readFileSync(inside("pids"), "utf8").trim().split(" ");
}

test("by default a command is shown, and runs only if it is allowed", async () => {
  const chat = await bench.chat("guarded");
  for (const decision of ["rejected", "granted"]) {
    const result = use("exec", { command: "touch made" }, chat);
    const { deed } = await answer(bench.gateway, chat.key, decision);
    assert.deepEqual(deed, { type: "command", command: "touch made", folder: bench.folder });
    assert.equal((await result).isError, decision === "rejected");
    assert.equal(existsSync(inside("made")), decision === "granted");
  }
  assert.match((await use("exec", { command: "true" }, await bench.chat("read-only"))).text, /Read only/);
});

test("Stop withdraws its card", async () => {
  const chat = await bench.chat("guarded");
  bench.model.script({ tools: [{ name: "exec", args: { command: "true" } }] });
  await chat.send("Go");
  await nextApproval(bench.gateway, chat.key);
  await chat.abort();
  await chat.rest();
  assert.deepEqual(await inboxOf(bench.gateway, chat.key), []);
});

test("it inherits no secret", async () => {
  const { text } = await use("exec", { command: "env" });
  assert.match(text, /^PATH=/m);
  assert.doesNotMatch(text, /PEGBOARD_|for-this-test/);
});

test("a failure has its code and both streams, and long output keeps its two ends", async () => {
  const failed = await use("exec", { command: "cat; echo oops >&2; exit 4" });
  assert.deepEqual([failed.isError, failed.text], [true, "The command exited with code 4.\noops"]);
  const { text } = await use("exec", { command: "seq 500000" });
  assert.match(text, /^1\n2\n.*bytes left out.*\n500000\n$/s);
  assert.ok(text.length < 50_000);
});

test("a timeout is the tool's error, and the run goes on", async () => {
  const { text, isError, run } = await use("exec", { command: "sleep 600 & echo $!; wait", timeout: 1 });
  assert.deepEqual([isError, run], [true, "done"]);
  await ended(/timed out after 1 s.*\n(\d+)/.exec(text)[1]);
});

test("what a command leaves in the background ends with it", async () => {
  await ended(/^\d+/.exec((await use("exec", { command: "sleep 600 & echo $!" })).text)[0]);
});

test("output is a sign of life", async () => {
  const chat = await bench.chat();
  const result = use(
    "exec",
    { command: "until [ -e speak ]; do sleep 0.1; done; until [ -e end ]; do echo .; sleep 0.1; done" },
    chat,
  );
  await chat.until((row) => row.stalledSince);
  writeFileSync(inside("speak"), "");
  assert.equal((await chat.until((row) => !row.stalledSince)).status, "running");
  writeFileSync(inside("end"), "");
  await result;
});

test("Stop kills every process of a command", async () => {
  const chat = await bench.chat();
  const pids = await startSleepers(chat);
  await chat.abort();
  await ended(...pids);
});

test("so does killing the gateway", async () => {
  const pids = await startSleepers(await bench.chat());
  await bench.gateway.restart("SIGKILL");
  await ended(...pids);
});
