// The gateway's MCP servers: starting, replacing and ending them, and what agents get of their tools.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { after, before, test } from "node:test";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { listen } from "../browser/stage.mjs";
import { Gateway } from "../support/gateway.mjs";
import { ended, isRunning, until } from "../support/waiting.mjs";
import { addServers, probe, serverIn, tables, toolNames } from "./support.mjs";

const TOKEN = "hunter2-hunter2";
const main = probe({ PROBE_TOKEN: TOKEN, PLAIN_SETTING: "/some/folder" });
let gateway;
let full;

before(async () => {
  const config = `[plugins]\ncall_ms = 2000\n${tables({ probe: main.spec })}`;
  gateway = await Gateway.start({ config, env: { MODEL_API_KEY: "the-models-own-key" } });
  full = await gateway.session("full");
});
after(() => gateway.stop());

const run = (tool, args = {}, sessionKey = full) => gateway.invoke(tool, args, { sessionKey });
async function said(tool, args) {
  const { result, error } = await run(tool, args);
  assert.equal(error, undefined);
  return result.content[0].text;
}
async function withServer(t, name, spec) {
  await addServers(gateway, { [name]: spec });
  t.after(() => gateway.call("mcp.servers.remove", { name }));
}

test("a server starts only when tools are wanted, and all its pages are offered under valid names", async () => {
  await run("dashboard", { action: "read" });
  await serverIn(gateway, "probe", "idle");
  assert.deepEqual(main.noted("pid"), []);

  const names = (await toolNames(gateway)).filter((name) => name.startsWith("probe__"));
  assert.equal(names.length, 14);
  for (const name of names) assert.match(name, /^[a-zA-Z][\w-]{0,62}$/);
  const odd = names.filter((name) => /odd|long/.test(name));
  assert.deepEqual((await Promise.all(odd.map((name) => said(name)))).toSorted(), ["dot", "long", "slash"]);
  assert.deepEqual(main.noted("capabilities")[0].extensions, {
    "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] },
  });
});

test("the model can neither list nor call an app-only tool", async () => {
  assert.deepEqual(
    (await toolNames(gateway)).filter((name) => /for_|mcp_server_tool/.test(name)),
    ["probe__for_models"],
  );
  const target = { server: "probe", tool: "for_apps" };
  for (const [tool, args] of [
    ["probe__for_apps", {}],
    ["mcp_server_tool", { data: target, arguments: {} }],
    ["dashboard", { action: "widget_put", name: "x", pluginKind: "mcp-apps:app", props: target }],
  ]) {
    assert.match((await run(tool, args)).error.message, /there is no tool/);
  }
  assert.equal(main.runsOf("for_apps"), 0);
});

test("results keep their images, structure and errors, but not what is for the app", async () => {
  assert.equal((await run("probe__picture")).result.content[0].mimeType, "image/png");
  const { result } = await run("probe__show", { n: 1 });
  assert.deepEqual(result.details.structuredContent.input, { n: 1 });
  assert.doesNotMatch(JSON.stringify(result), /aside|\$show|\$data/);
  assert.equal((await run("probe__fail")).error.message, "it broke");
});

test("an outside agent's call does not fetch an app that it has no chat to show in", async () => {
  const reads = main.noted("read").length;
  assert.equal(await said("probe__show"), "shown");
  assert.equal(main.noted("read").length, reads);
});

test("empty arguments reach the server as they were given", async () => {
  const input = { labels: [], note: "", owner: null, filter: {} };
  await said("probe__plain", input);
  assert.deepEqual(main.noted("input").at(-1), input);
});

test("a server's hints count only once the operator trusts them", async (t) => {
  const readOnly = await gateway.session("read-only");
  assert.match((await run("probe__plain", {}, readOnly)).error.message, /Read only/);
  await withServer(t, "trusted", probe({}, { trustHints: true }).spec);
  assert.ok((await run("trusted__plain", {}, readOnly)).ok);
  assert.match((await run("trusted__env", {}, readOnly)).error.message, /Read only/);
});

test("a child inherits no key of the gateway's, and its own secrets are never shown", async () => {
  const env = JSON.parse(await said("probe__env"));
  assert.deepEqual([env.PEGBOARD_TOKEN, env.MODEL_API_KEY], [undefined, undefined]);
  assert.deepEqual([env.PROBE_TOKEN, env.PLAIN_SETTING, env.PATH], ["[secret]", "/some/folder", process.env.PATH]);
  const { lines } = await gateway.call("mcp.servers.logs", { name: "probe" });
  assert.equal(lines[0].message, "probe is up with [secret]");
  const listed = await serverIn(gateway, "probe", "ready");
  assert.ok(listed.secrets.includes("PROBE_TOKEN") && !JSON.stringify(listed).includes(TOKEN));
});

test("keys among a server's arguments are hidden too, and an author's name is no key", async (t) => {
  const { spec } = probe({ GIT_AUTHOR_NAME: "The Maintainers" });
  const keys = ["--api-key", "first-secret", "--token=second-secret", "postgres://me:third-secret@db.test/main"];
  await withServer(t, "keyed", { ...spec, args: [...spec.args, ...keys, "--root", "/some/folder"] });
  assert.equal(JSON.parse(await said("keyed__env")).GIT_AUTHOR_NAME, "The Maintainers");
  const hidden = "--api-key [secret] --token=[secret] postgres://me:[secret]@db.test/main --root /some/folder";
  const { lines } = await gateway.call("mcp.servers.logs", { name: "keyed" });
  for (const text of [lines[0].message, (await serverIn(gateway, "keyed", "ready")).target]) {
    assert.equal(text.slice(-hidden.length), hidden);
  }
});

test("a changed list reaches agents", async () => {
  await said("probe__grow");
  assert.equal(await said("probe__sprout"), "sprout");
});

test("slow tools outlast the plugin's own deadline, and its limit on calls at once", async () => {
  const calls = Array.from({ length: 12 }, () => said("probe__slow", { ms: 2200 }));
  assert.deepEqual(await Promise.all(calls), Array(12).fill("at last"));
});

test("a server that dies, is killed or hangs is replaced, and says so", async (t) => {
  const fragile = probe({}, { timeoutSeconds: 1 });
  await withServer(t, "fragile", fragile.spec);
  assert.match((await run("fragile__die")).error.message, /fragile exited with code 7\. It is being replaced/);
  assert.equal(fragile.runsOf("die"), 1);

  process.kill(Number(await said("fragile__plain")), "SIGKILL");
  await until(async () => (await serverIn(gateway, "fragile", "ready")).restarts === 2);
  assert.match((await serverIn(gateway, "fragile", "ready")).problem, /was killed/);

  const pid = await said("fragile__plain");
  assert.match((await run("fragile__slow", { ms: 60_000 })).error.message, /did not answer within 1 s[^.]*\.$/);
  assert.equal(await said("fragile__plain"), pid);
  assert.match((await run("fragile__hang")).error.message, /did not answer within 1 s.*being replaced/);
  await ended(pid);
  assert.notEqual(await said("fragile__plain"), pid);
});

test("a server that cannot start says why, and holds up no other", async (t) => {
  await withServer(t, "absent", { command: "no-such-program-anywhere" });
  assert.ok((await toolNames(gateway)).includes("probe__plain"));
  assert.match((await serverIn(gateway, "absent", "restarting")).problem, /Install no-such-program-anywhere/);
});

test("servers that never greet or never list their tools hold up no other's calls", async (t) => {
  for (const [name, method] of Object.entries({ shy: "initialize", coy: "tools/list" })) {
    await withServer(t, name, probe({ PROBE_MUTE: method }).spec);
  }
  const first = Promise.race([toolNames(gateway).then(() => "the list"), said("probe__for_models")]);
  assert.equal(await first, "model answer");
  await withServer(t, "late", probe().spec);
  assert.equal(await said("late__for_models"), "model answer");
  await serverIn(gateway, "coy", "starting");
});

test("a server that has no handshake is spoken to without one", async (t) => {
  await withServer(t, "modern", probe({ PROBE_STATELESS: "1" }).spec);
  assert.equal(await said("modern__for_models"), "model answer");
});

test("an HTTP server gets its headers, and is found again after it was away", async (t) => {
  let isAway = false;
  const port = await listen(
    t,
    createServer(async (request, response) => {
      if (isAway) return response.destroy();
      if (request.headers.authorization !== `Bearer ${TOKEN}`)
        return response.writeHead(401, { "www-authenticate": "Bearer" }).end();
      const server = new McpServer({ name: "remote", version: "1" });
      server.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: `You are ${TOKEN}` }] }));
      const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined });
      await server.connect(transport);
      await transport.handleRequest(request, response);
    }),
  );
  const url = `http://127.0.0.1:${port}/mcp?key=${TOKEN}`;
  await withServer(t, "remote", { type: "http", url });
  assert.match((await serverIn(gateway, "remote", "restarting")).problem, /Authorization header/);
  await addServers(gateway, { remote: { url, headers: { Authorization: `Bearer ${TOKEN}` } } });
  assert.equal(await said("remote__whoami"), "You are [secret]");

  isAway = true;
  const { error } = await run("remote__whoami");
  assert.match(error.message, /being replaced/);
  isAway = false;
  await serverIn(gateway, "remote", "ready");
  assert.equal(await said("remote__whoami"), "You are [secret]");
  assert.ok(!JSON.stringify([error, await gateway.call("mcp.servers.list")]).includes(TOKEN));
});

test("pasted JSON is read as people copy it, and a mistake adds nothing", async () => {
  const add = (json) => gateway.call("mcp.servers.add", { json });
  const entry = `"My Tools.v2": {\r\n"command": "true", // a remark\r\n"env": {"PORT": 8}, "autoApprove": [],}`;
  for (const json of [`\ufeff{"mcpServers": {${entry}}}\r\n`, `{"servers": {${entry}}}`, `{${entry}}`, entry]) {
    assert.deepEqual(
      (await add(json)).servers.map(({ name }) => name),
      ["My-Tools-v2", "probe"],
    );
    await gateway.call("mcp.servers.remove", { name: "My-Tools-v2" });
  }
  for (const [json, problem] of [
    ["not json", /not JSON/],
    ['{"command": "node"}', /"command" is not a server/],
    ['{"fine": {"command": "true"}, "b": {"comand": "x"}}', /"b".*unknown field `comand`/],
    ['{"a": {"command": "x", "url": "http://a.test"}}', /not both/],
    ['{"a": {"url": "file:///etc/passwd"}}', /http or https/],
    ['{"a": {"type": "sse", "url": "http://a.test"}}', /streamable HTTP/],
    ['{"probe": {"command": "true"}}', /config\.toml/],
    [`{"a": ${"[".repeat(100_000)}`, /not JSON|nested/],
  ]) {
    await assert.rejects(add(json), problem);
  }
  assert.equal((await gateway.call("mcp.servers.list")).servers.length, 1);
});

test("disabling, stopping and killing leave no process, and a saved server comes back", async () => {
  await addServers(gateway, { saved: probe().spec });
  const processes = async () => [await said("saved__plain"), await said("saved__breed"), await said("probe__plain")];
  const setEnabled = (enabled) => gateway.call("plugins.setEnabled", { pluginId: "mcp-apps", enabled });
  for (const end of [() => setEnabled(false), () => gateway.restart("SIGTERM"), () => gateway.restart("SIGKILL")]) {
    const pids = await processes();
    assert.ok(pids.every(isRunning));
    await end();
    await ended(...pids);
    const { inUse, servers } = await gateway.call("mcp.servers.list");
    assert.deepEqual(
      servers.map(({ state }) => state),
      ["idle", "idle"],
    );
    if (!inUse)
      assert.deepEqual(
        (await toolNames(gateway)).filter((name) => name.includes("__")),
        [],
      );
    await setEnabled(true);
  }
});
