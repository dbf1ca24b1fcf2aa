// What the MCP specification asks of `/mcp` and `pegboard mcp`, message by message.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { addRemote, text, tool } from "../mcp/remote-server.mjs";
import { BINARY, Gateway } from "../support/gateway.mjs";
import { inboxOf, nextApproval, until } from "../support/waiting.mjs";

const gateway = await Gateway.start();
after(() => gateway.stop());
const authorization = `Bearer ${gateway.token}`;
const GREETING = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } };
const ASKS = { "tools/list": () => ({ tools: [tool("asks")] }), "tools/call": () => text("ran") };

async function post(message, { session = "main", ...headers } = {}) {
  const response = await gateway.fetch(`/mcp?session=${session}`, {
    method: "POST",
    headers: {
      authorization,
      accept: "application/json, text/event-stream",
      "content-type": "application/json",
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", ...message }),
  });
  return { status: response.status, ...(await response.json().catch(() => {})) };
}
const ask = (method, params, headers) => post({ id: 1, method, params }, headers);

test("a known revision is answered in kind, and another with one that is served", async () => {
  const answerTo = async (protocolVersion) =>
    (await ask("initialize", { ...GREETING, protocolVersion })).result.protocolVersion;
  assert.deepEqual([await answerTo("2024-11-05"), await answerTo("1999-01-01")], ["2024-11-05", "2025-11-25"]);
  assert.equal((await ask("tools/list", {}, { "mcp-protocol-version": "1999-01-01" })).status, 400);
});

test("a foreign origin, a stray cursor and an unknown method or tool each get their own error", async () => {
  assert.equal((await ask("tools/list", {}, { origin: "https://elsewhere.test" })).status, 403);
  assert.equal((await ask("tools/list", { cursor: "stray" })).error?.code, -32602);
  assert.equal((await ask("tools/call", { name: "nothing" })).error.code, -32602);
  assert.equal((await ask("nothing/list")).error.code, -32601);
  assert.equal((await ask("tools/call", { name: "show_widget", arguments: { title: 1 } })).result.isError, true);
});

test("every tool has a valid name and takes an object", async () => {
  for (const { name, inputSchema } of (await ask("tools/list")).result.tools) {
    assert.match(name, /^[\w.-]{1,128}$/);
    assert.equal(inputSchema.type, "object", name);
  }
});

test("the stream of changes asks proxies not to buffer it", async () => {
  const { headers, body } = await gateway.fetch("/mcp", { headers: { authorization, accept: "text/event-stream" } });
  await body.cancel();
  assert.equal(headers.get("x-accel-buffering"), "no");
});

const overHttp = (session) =>
  new StreamableHTTPClientTransport(new URL(`${gateway.origin}/mcp?session=${session}`), {
    requestInit: { headers: { authorization } },
  });
const overStdio = (session) =>
  new StdioClientTransport({ command: BINARY, args: ["mcp", "--session", session], env: gateway.env });

for (const [way, transport, options] of [
  ["a notification", overHttp],
  ["hanging up", overHttp, { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
  ["a notification on stdio", overStdio],
]) {
  test(`a call that is cancelled by ${way} no longer waits for a person`, async (t) => {
    const remote = await addRemote(t, gateway, ASKS);
    const [session, client, cancelling] = [
      await gateway.session(),
      new Client(GREETING.clientInfo, options),
      new AbortController(),
    ];
    await client.connect(transport(session));
    t.after(() => client.close());
    const refused = assert.rejects(client.callTool({ name: "remote__asks" }, { signal: cancelling.signal }));
    await nextApproval(gateway, session);
    cancelling.abort();
    await refused;
    await until(async () => (await inboxOf(gateway, session)).length === 0);
    assert.deepEqual(remote.paramsOf("tools/call"), []);
  });
}

test("a cancellation reaches no call of another token or session", async (t) => {
  await addRemote(t, gateway, ASKS);
  const session = await gateway.session();
  const { token } = await gateway.call("tokens.create", { name: "other", agent: true });
  const called = ask("tools/call", { name: "remote__asks" }, { session });
  const { id } = await nextApproval(gateway, session);
  for (const headers of [{ session, authorization: `Bearer ${token}` }, {}]) {
    assert.equal((await post({ method: "notifications/cancelled", params: { requestId: 1 } }, headers)).status, 202);
  }
  await gateway.call("inbox.decide", { id, decision: "granted" });
  assert.equal((await called).result.content[0].text, "ran");
});

test("on stdio it writes only messages, and exits when its input ends", async () => {
  const messages = [
    { id: 1, method: "initialize", params: GREETING },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/list" },
  ];
  const input = messages.map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`).join("");
  const { code, stdout } = await gateway.cli(["mcp"], { input });
  const ids = stdout.split("\n").flatMap((line) => (line ? (JSON.parse(line).id ?? []) : []));
  assert.deepEqual([code, ids], [0, [1, 2]]);
});
