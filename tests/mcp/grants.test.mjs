// What a pinned app may do, and that nothing but a put runs its tool.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { deflateRawSync } from "node:zlib";
import { Gateway } from "../support/gateway.mjs";
import { answer } from "../support/waiting.mjs";
import { decide, pin, pinGuarded, probe, tables, toolNames } from "./support.mjs";

const SHOW = { server: "probe", tool: "show", arguments: { n: 1 } };
const server = probe();
let gateway;

before(async () => {
  gateway = await Gateway.start({ config: tables({ probe: server.spec }) });
});
after(() => gateway.stop());

async function ask(sessionKey, method, params, name = "app") {
  const ticket = (await gateway.widget(sessionKey, name)).viewTicket;
  return (await gateway.call("board.widget.message", { ticket, message: { method, params } })).result;
}

/** The id that the tool's run gave the result which the widget replays. */
async function runOf(sessionKey, name = "app") {
  const html = await (await gateway.fetch((await gateway.widget(sessionKey, name)).frameUrl)).text();
  return /"run":"([\w-]{36})"/.exec(html)[1];
}

test("pinning runs the tool as the session's mode allows", async () => {
  assert.match((await pin(gateway, await gateway.session("read-only"), "app", SHOW)).error.message, /Read only/);
  const guarded = await gateway.session();
  const pinned = pin(gateway, guarded, "app", SHOW);
  const { tool, args } = await answer(gateway, guarded, "rejected");
  assert.deepEqual([tool, args], ["probe__show", { n: 1 }]);
  assert.match((await pinned).error.message, /rejected/);
  assert.deepEqual([server.runsOf("show"), await gateway.widget(guarded, "app")], [0, undefined]);

  const full = await gateway.session("full");
  assert.equal((await pin(gateway, full, "app", SHOW)).result.details.status, "pinned");
  const { props, grantState } = await gateway.widget(full, "app");
  assert.deepEqual([props, grantState, server.runsOf("show")], [SHOW, "granted", 1]);

  const workspace = await gateway.session("workspace");
  await pinGuarded(gateway, workspace, "app", SHOW);
  assert.equal((await gateway.widget(workspace, "app")).grantState, "pending");
});

test("a put that cannot give an app runs nothing, and no put brings a view of its own", async () => {
  const full = await gateway.session("full");
  assert.match((await pin(gateway, full, "app", { server: "probe", tool: "plain" })).error.message, /has no app/);
  assert.equal(server.runsOf("plain"), 0);
  assert.match((await pin(gateway, full, "app", { server: "prob", tool: "show" })).error.message, /probe__show/);
  assert.match(
    (await pin(gateway, full, "app", { ...SHOW, $data: { view: "x" } })).error.message,
    /only the widget's plugin/,
  );
  const runs = server.runsOf("show");
  await gateway.call("board.widget.put", { sessionKey: full, name: "taken", content: { kind: "html", html: "<p>" } });
  assert.match((await pin(gateway, full, "taken", SHOW)).error.message, /taken holds HTML/);
  assert.equal(server.runsOf("show"), runs);

  const { result } = await pin(gateway, full, "app", { server: "probe", tool: "fail" });
  assert.match(result.details.notes.join(), /tool failed.*it broke/);
  const html = await (await gateway.fetch((await gateway.widget(full, "app")).frameUrl)).text();
  assert.ok(html.includes('"input":{"depth":3}') && html.includes('"isError":true'));

  const { widgets } = await gateway.call("board.export", { sessionKey: full });
  const { content } = widgets.find(({ name }) => name === "app");
  await assert.rejects(
    gateway.call("board.widget.put", { sessionKey: full, name: "forged", content }),
    /only the widget's plugin/,
  );
});

test("an app's source is readable, up to a limit that an imported file cannot pass", async () => {
  const sessionKey = await gateway.session("full");
  const sourceOf = async (name) => (await gateway.call("board.widget.source", { sessionKey, name })).source;
  await pin(gateway, sessionKey, "app", SHOW);
  assert.match(await sourceOf("app"), /"tool": "show".*<button>Edition/s);

  const board = await gateway.call("board.export", { sessionKey });
  board.widgets[0].name = "swollen";
  board.widgets[0].content.props.$data.$packed = deflateRawSync(Buffer.alloc(20 << 20, "x")).toString("base64");
  await gateway.call("board.import", { sessionKey, board });
  const swollen = await sourceOf("swollen");
  assert.ok(swollen.includes("Only its first 8 MiB are shown") && swollen.length < 9 << 20);
});

test("a grant opens the declared tools and the server's resources, for those bytes only", async () => {
  const key = await gateway.session();
  await pinGuarded(gateway, key, "app", SHOW);
  assert.match((await gateway.widget(key, "app")).asks[0], /Call these tools of the MCP server probe: .*for_apps/);
  const use = [
    () => ask(key, "tools/call", { name: "for_apps" }),
    () => ask(key, "resources/read", { uri: "note://a" }),
  ];
  const assertClosed = async () => {
    for (const attempt of use) await assert.rejects(attempt(), /no access/);
  };
  await assertClosed();

  await decide(gateway, key, "app", "granted");
  assert.equal((await use[0]()).content[0].text, "app answer");
  assert.equal((await use[1]()).contents[0].text, "a note");
  await assert.rejects(ask(key, "prompts/list", {}), /cannot send/);
  await ask(key, "tools/call", { name: "grow" });
  assert.ok((await toolNames(gateway)).includes("probe__sprout"));
  for (const name of ["for_models", "sprout"])
    await assert.rejects(ask(key, "tools/call", { name }), /not one of the tools/);

  await pinGuarded(gateway, key, "app", SHOW);
  await assertClosed();
  await decide(gateway, key, "app", "granted");
  await gateway.call("board.widget.revoke", { sessionKey: key, name: "app" });
  await assertClosed();
  assert.equal(server.runsOf("for_apps"), 1);
});

test("opening, undoing, duplicating, importing and restarting replay the stored result", async () => {
  const [key, other] = [await gateway.session("full"), await gateway.session("full")];
  await pin(gateway, key, "app", SHOW);
  const [run, runs] = [await runOf(key), server.runsOf("show")];

  await gateway.call("board.update", { sessionKey: key, ops: [{ kind: "widget_remove", name: "app" }] });
  await gateway.call("board.undo", { sessionKey: key });
  const copy = await gateway.call("board.widget.duplicate", { sessionKey: key, name: "app" });
  const board = await gateway.call("board.export", { sessionKey: key });
  await gateway.call("board.import", { sessionKey: other, board });
  assert.equal((await gateway.widget(other, "app")).grantState, "pending");

  const starts = server.noted("pid").length;
  await gateway.restart();
  assert.deepEqual([await runOf(key), await runOf(key, copy.widgets[1].name), await runOf(other)], [run, run, run]);
  assert.deepEqual((await gateway.widget(key, "app")).props, SHOW);
  assert.equal(server.noted("pid").length, starts);

  delete board.widgets[0].content.props.$data;
  await assert.rejects(gateway.call("board.import", { sessionKey: other, board }), /holds no result/);
  assert.equal(server.runsOf("show"), runs);
});
