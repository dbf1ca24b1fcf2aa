// What the MCP specification asks of the gateway as a client.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";
import { addRemote, text, tool } from "./remote-server.mjs";
import { pin, serverIn, toolNames } from "./support.mjs";

const gateway = await Gateway.start();
after(() => gateway.stop());
const sessionKey = await gateway.session("full");
const run = (name) => gateway.invoke(`remote__${name}`, {}, { sessionKey });
const offered = async () => (await toolNames(gateway)).flatMap((name) => name.split("remote__")[1] ?? []);
const ONE = { "tools/list": () => ({ tools: [tool("one")] }), "tools/call": () => text("done") };

test("an empty cursor leads to the next page, and one that comes round again ends the list", async (t) => {
  const pages = { first: ["a", ""], "": ["b", "last"], last: ["c", ""] };
  const remote = await addRemote(t, gateway, {
    "tools/list": ({ cursor = "first" }) => ({ tools: [tool(pages[cursor][0])], nextCursor: pages[cursor][1] }),
  });
  assert.deepEqual(await offered(), ["a", "b", "c"]);
  assert.equal(remote.paramsOf("tools/list").filter(({ cursor }) => cursor === "last").length, 1);
});

test("an app's origins are found on any page of the resources", async (t) => {
  const uri = "ui://remote/view";
  const _meta = { ui: { csp: { connectDomains: ["https://api.example.test"] } } };
  await addRemote(t, gateway, {
    ...ONE,
    "tools/list": () => ({ tools: [tool("one", { _meta: { ui: { resourceUri: uri } } })] }),
    "resources/read": () => ({ contents: [{ uri, mimeType: "text/html;profile=mcp-app", text: "<p>view" }] }),
    "resources/list": ({ cursor }) =>
      cursor ? { resources: [{ uri, name: "view", _meta }] } : { resources: [], nextCursor: "2" },
  });
  await pin(gateway, sessionKey, "app", { server: "remote", tool: "one" });
  assert.match(JSON.stringify(await gateway.widget(sessionKey, "app")), /api\.example\.test/);
});

test("a server that declares no tools is not asked for any", async (t) => {
  const remote = await addRemote(t, gateway, {}, { capabilities: { resources: {} } });
  await serverIn(gateway, "remote", "ready");
  assert.deepEqual([await offered(), remote.paramsOf("tools/list")], [[], []]);
});

test("an older revision is kept to, an expired session is renewed, and the last is deleted", async (t) => {
  const remote = await addRemote(t, gateway, ONE);
  await run("one");
  assert.equal(remote.heard.at(-1).headers["mcp-protocol-version"], "2025-06-18");
  remote.session = "expired";
  assert.equal((await run("one")).result.content[0].text, "done");
  assert.deepEqual([remote.paramsOf("initialize").length, remote.paramsOf("tools/call").length], [2, 2]);
  await gateway.call("mcp.servers.remove", { name: "remote" });
  await until(() => remote.deleted.includes(remote.session));
});

test("a revision that is unknown is named, and not spoken", async (t) => {
  const serverInfo = { name: "remote", version: "1" };
  const initialize = () => ({ protocolVersion: "2099-01-01", capabilities: { tools: {} }, serverInfo });
  const remote = await addRemote(t, gateway, { ...ONE, initialize });
  assert.match((await serverIn(gateway, "remote", "restarting")).problem, /2099-01-01/);
  assert.deepEqual(remote.paramsOf("tools/list"), []);
});

test("a call that is not finished is sent again with its state, and one that needs input says so", async (t) => {
  const unfinished = { resultType: "input_required", requestState: "opaque" };
  const inputRequests = { roots: { method: "roots/list" } };
  const methods = {
    "tools/list": () => ({ tools: [tool("patient"), tool("curious")] }),
    "tools/call": ({ name, requestState }) =>
      name === "curious" ? { ...unfinished, inputRequests } : requestState ? text(requestState) : unfinished,
  };
  await addRemote(t, gateway, methods, { isModern: true });
  assert.equal((await run("patient")).result?.content[0].text, "opaque");
  assert.match((await run("curious")).error.message, /asks for input/);
});

test("every kind of content reaches the agent, as itself or in words", async (t) => {
  const content = [
    { type: "audio", mimeType: "audio/wav", data: "AAAA" },
    { type: "resource_link", name: "Notes", uri: "file:///notes.md" },
    { type: "resource", resource: { uri: "file:///a.txt", text: "embedded" } },
  ];
  const results = [{ content }, { content: [], structuredContent: [1, 2] }];
  await addRemote(t, gateway, { ...ONE, "tools/call": () => results.shift() });
  const said = async () => (await run("one")).result.content.map(({ text }) => text).join("\n");
  assert.match(await said(), /^\[audio of the type "audio\/wav".*\n\[Notes\]\(file:\/\/\/notes.md\)\nembedded$/);
  assert.equal(await said(), "[1,2]");
});
