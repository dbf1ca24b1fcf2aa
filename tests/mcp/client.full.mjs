// What the MCP specification asks of the gateway as a client, where that waits for the gateway's own clocks.
import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { isRunning, until } from "../support/waiting.mjs";
import { addRemote, subscribe, tool } from "./remote-server.mjs";
import { addServers, probe, serverIn, toolNames } from "./support.mjs";

const gateway = await Gateway.start();
after(() => gateway.stop());
const sessionKey = await gateway.session("full");
const run = (name) => gateway.invoke(name, {}, { sessionKey });
const offers = (name) => until(async () => (await toolNames(gateway)).includes(`remote__${name}`));

test("a request that times out is cancelled by a notification", async (t) => {
  const methods = { "tools/list": () => ({ tools: [tool("slow")] }), "tools/call": () => {} };
  const remote = await addRemote(t, gateway, methods, { timeoutSeconds: 1 });
  assert.match((await run("remote__slow")).error.message, /did not answer within 1 s/);
  const { requestId } = await until(() => remote.paramsOf("notifications/cancelled")[0]);
  assert.equal(requestId, remote.heard.find(({ method }) => method === "tools/call").id);
});

test("without a handshake it is cancelled by hanging up, and a refused ping is a sign of life", async (t) => {
  let hungUp;
  const call = (_, { response }) => {
    hungUp = once(response, "close");
  };
  const methods = { "tools/list": () => ({ tools: [tool("slow")] }), "tools/call": call };
  await addRemote(t, gateway, methods, { timeoutSeconds: 1, isModern: true });
  assert.match((await run("remote__slow")).error.message, /did not answer within 1 s[^.]*\.$/);
  await hungUp;
});

test("a subscription that was cut is made again, and what changed meanwhile is seen", async (t) => {
  const [tools, subscriptions] = [[tool("first")], []];
  const methods = {
    "tools/list": () => ({ tools, ttlMs: 3_600_000, cacheScope: "private" }),
    "subscriptions/listen": (_, call) => void subscriptions.push({ ...call, announce: subscribe(call) }),
  };
  await addRemote(t, gateway, methods, { isModern: true, capabilities: { tools: { listChanged: true } } });
  await offers("first");
  const { response } = await until(() => subscriptions[0]);
  tools.push(tool("missed"));
  response.end();
  await offers("missed");
  tools.push(tool("announced"));
  subscriptions[1].announce();
  await offers("announced");
});

test("a list whose changes are not announced is read again once it has expired", async (t) => {
  const tools = [tool("first")];
  await addRemote(t, gateway, { "tools/list": () => ({ tools, ttlMs: 0, cacheScope: "private" }) }, { isModern: true });
  await offers("first");
  tools.push(tool("later"));
  await offers("later");
});

const name = "child";
for (const [event, end] of Object.entries({
  "is removed": () => gateway.call("mcp.servers.remove", { name }),
  "is replaced": () => addServers(gateway, { child: probe().spec }),
  "is restarted": () => gateway.call("mcp.servers.restart", { name }).then(() => serverIn(gateway, name, "ready")),
  "has its gateway stopped": () => gateway.restart(),
})) {
  test(`a child that ${event} sees its input close, then SIGTERM, and has gone before another starts`, async () => {
    const stubborn = probe({ PROBE_STUBBORN: "1" });
    await addServers(gateway, { child: stubborn.spec });
    const pid = (await run("child__plain")).result.content[0].text;
    await end();
    assert.deepEqual(stubborn.noted("told"), ["end of input", "SIGTERM"]);
    await until(() => !isRunning(pid));
  });
}
