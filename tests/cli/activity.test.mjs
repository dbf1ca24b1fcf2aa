// Watching a gateway from another shell, and from its own terminal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setBench } from "../agents/workspace-support.mjs";
import { put } from "../support/content.mjs";
import { BINARY } from "../support/gateway.mjs";

const bench = setBench();

/** A running program whose output can be waited for. */
function start(t, program, args) {
  const child = spawn(program, args, { env: { ...process.env, ...bench.gateway.env } });
  t.after(() => child.kill());
  const running = { child, output: "" };
  child.stdout.on("data", (data) => (running.output += data));
  running.prints = async (pattern) => {
    while (!pattern.test(running.output)) await once(child.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  };
  return running;
}

test("sessions and events print as tables and as JSON, and their text cannot steer the terminal", async () => {
  const chat = await bench.chat();
  await chat.ask("Hello \u001b[2J there");
  const printed = async (...args) => (await bench.gateway.cli(args)).stdout;
  assert.match(await printed("sessions"), new RegExp(`^KEY.*\n${chat.key} +done +2 +3 `));
  assert.equal(JSON.parse(await printed("sessions", "--json", "--limit", "1")).sessions[0].session.key, chat.key);
  assert.match(
    await printed("events", "--session", chat.key),
    /user_text +Hello {2}\[2J there\n.*run_start.*\n.*OK\.\n$/,
  );
  assert.equal(JSON.parse(await printed("events", "--json", "--search", "hello")).type, "user_text");
  assert.equal(JSON.parse(await printed("status", "--json")).pid, bench.gateway.process.pid);
});

test("events --follow prints each event once, through a restart", async (t) => {
  const chat = await bench.chat();
  await chat.ask("first");
  const follower = start(t, BINARY, ["events", "--follow", "--json", "--session", chat.key]);
  await follower.prints(/first/);
  await chat.ask("second");
  await bench.gateway.restart();
  bench.model.script("The end.");
  await chat.ask("third");
  await follower.prints(/The end\..*\n/);
  const { events } = await bench.gateway.call("events.list", { sessionKey: chat.key });
  assert.deepEqual(follower.output.trim().split("\n").map(JSON.parse), events);
});

test("the gateway's terminal takes commands, and neither gc nor reset loses anything", async (t) => {
  const chat = await bench.chat();
  await chat.ask("Remember this");
  await put(bench.gateway, chat.key, "kept");
  await bench.gateway.halt();
  const inTerminal = "import pty, sys; pty.spawn(sys.argv[1:])";
  const terminal = start(t, "python3", ["-c", inTerminal, BINARY, "serve"]);
  await terminal.prints(/Type `help`/);
  for (const [command, answer] of [
    ["help", /status.*sessions.*events.*gc.*reset/s],
    ["gc", /Dropped the caches/],
    ["reset", /Dropped the caches/],
    ["status", /Sessions +\d/],
    ["sessions", new RegExp(chat.key)],
    ["events", /Remember this/],
    ["nonsense", /unrecognized.*nonsense/],
  ]) {
    terminal.output = "";
    terminal.child.stdin.write(`${command}\n`);
    await terminal.prints(answer);
  }
  const client = await bench.gateway.connect();
  assert.equal((await client.call("board.get", { sessionKey: chat.key })).widgets[0].name, "kept");
  terminal.child.stdin.write("\u0003");
  await once(terminal.child, "exit");
  await bench.gateway.serve();
});
