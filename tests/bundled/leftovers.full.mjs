// No browser and no MCP server outlives its use.
import assert from "node:assert/strict";
import { test } from "node:test";
import { addServers, pin, probe } from "../mcp/support.mjs";
import { browsersOf, mainBrowserOf } from "../stream/support.mjs";
import { ended, isRunning, until } from "../support/waiting.mjs";
import { setUp } from "./browser-support.mjs";

const stage = await setUp("hang_ms = 6000");
const { gateway } = stage;

for (const [event, end] of Object.entries({
  "Stop browser": ({ run }) => run("close"),
  "the widget's removal": ({ sessionKey }) => stage.remove(sessionKey, "app"),
  "the gateway's stop": () => gateway.restart("SIGTERM"),
  "the gateway's kill and restart": () => gateway.restart("SIGKILL"),
})) {
  test(`no process of the browser is left after ${event}`, async () => {
    const agent = await stage.pinned("/jar");
    await agent.snapshot();
    const pids = browsersOf(gateway).map(({ pid }) => pid);
    assert.ok(pids.length > 1);
    await end(agent);
    await ended(...pids);
    assert.deepEqual(browsersOf(gateway), []);
  });
}

test("a hung browser is ended, and another takes its place", async () => {
  const { snapshot, run } = await stage.pinned("/jar");
  await snapshot();
  const pids = browsersOf(gateway).map(({ pid }) => pid);
  process.kill(mainBrowserOf(gateway).pid, "SIGSTOP");
  await until(async () => /Sign in/.test(await snapshot().catch(String)), 90_000);
  await ended(...pids);
  await run("close");
});

test("apps share their server's one process, which goes with the server and not with a widget", async () => {
  const server = probe();
  await addServers(gateway, { probe: server.spec });
  const sessionKey = await gateway.session("full");
  for (const name of ["one", "two"]) {
    assert.ok((await pin(gateway, sessionKey, name, { server: "probe", tool: "show" })).ok);
    await stage.remove(sessionKey, name);
  }
  assert.deepEqual(server.noted("pid").map(isRunning), [true]);
  await gateway.call("mcp.servers.remove", { name: "probe" });
  await ended(...server.noted("pid"));
});
