import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, launch, openBoard, until } from "../support/browser.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Node } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

let gateway;
let browser;
let model;
before(async () => {
  model = await Model.start();
  [gateway, browser] = await Promise.all([Gateway.start({ config: model.config }), launch()]);
});
after(() => Promise.all([gateway.stop(), browser.close(), model.stop()]));

async function show(widget_code = "<h1>Build passed</h1>", options = {}) {
  const args = { title: "Build", widget_code, presentation: { target: "node_panel" } };
  const { result, error } = await gateway.invoke("show_widget", args, options);
  return result?.details ?? assert.fail(error.message);
}

/** Resolves with the path of the document that the node was asked to present. */
async function present(node, html, options) {
  return (await Promise.all([node.answer(), show(html, options)]))[0].params.url;
}

const status = async (url, init) => (await fetch(url, init)).status;

test("node_panel presents a hosted document on the newest node, and names it", async (t) => {
  await Node.approved(t, gateway);
  const node = await Node.approved(t, gateway);
  await Node.approved(t, gateway, { commands: ["canvas.hide"] });
  const sessionKey = await gateway.session("guarded");
  const [request, shown] = await Promise.all([node.answer(), show(undefined, { sessionKey })]);
  assert.deepEqual([request.command, request.sessionKey], ["canvas.present", sessionKey]);
  assert.match(request.params.url, /^\/__openclaw__\/canvas\/documents\/\w+\/index.html$/);
  assert.deepEqual([shown.status, shown.result.nodeName, shown.view.url], ["presented", node.name, request.params.url]);
  assert.deepEqual((await gateway.call("board.get", { sessionKey })).widgets, []);
  const response = await fetch((await node.surface()) + request.params.url);
  assert.match(response.headers.get("content-security-policy"), /^sandbox allow-scripts .*connect-src 'none'/);
  assert.match(await response.text(), /<h1>Build passed<\/h1>$/);
});

test("with no node to show it, the widget is shown here and the result says how to retry", async (t) => {
  const fallsBack = async (why) => {
    const sessionKey = await gateway.session();
    assert.match((await show(undefined, { sessionKey })).notes.join(), new RegExp(`${why}.*To retry`));
    assert(await gateway.widget(sessionKey, "build"));
  };
  await fallsBack("start pegboard-panel");
  const node = new Node(gateway);
  t.after(() => gateway.call("node.pair.remove", { nodeId: node.id }));
  await node.connect();
  await fallsBack("pegboard nodes approve");
  await node.approve();
  const disabled = { ok: false, error: { code: "CANVAS_DISABLED", message: "Allow Canvas is off" } };
  await Promise.all([fallsBack("CANVAS_DISABLED"), node.answer(disabled)]);

  const willing = await Node.approved(t, gateway);
  await node.connect();
  assert.equal((await Promise.all([show(), node.answer(disabled), willing.answer()]))[0].result.nodeId, willing.id);
});

test("a session's own agent presents unasked, and falls back to its chat", async (t) => {
  const chat = await Conversation.start(gateway, "guarded");
  const args = { title: "Build", widget_code: "<p>Passed</p>", presentation: { target: "node_panel" } };
  const ask = async () => {
    model.script({ tools: [{ name: "show_widget", args }] }, "Done.");
    await chat.ask("Show it on my desktop.");
    return [model.requests.at(-1).last.text, (await chat.lines()).filter((line) => line.includes("<canvas>")).length];
  };
  const [told, previews] = await ask();
  assert.match(told, /To retry/);
  assert.equal(previews, 1);
  const node = await Node.approved(t, gateway);
  const [[toldNext, previewsNext]] = await Promise.all([ask(), node.answer()]);
  assert.match(toldNext, new RegExp(node.name));
  assert.equal(previewsNext, 1);
  assert.deepEqual((await gateway.call("board.get", { sessionKey: chat.key })).widgets, []);
});

test("someone limited to their own sessions reaches no node, and learns of none", async (t) => {
  const node = await Node.approved(t, gateway);
  const { token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] });
  const { key: sessionKey } = await (await gateway.connect({ token })).call("sessions.create");
  assert.match((await show(undefined, { token, sessionKey })).notes.join(), /missing scope: operator.write/);
  assert(!node.client.events.some(({ event }) => event === "node.invoke.request"));
});

test("a scoped URL opens only documents, for an approved node, while its connection and pairing last", async (t) => {
  const node = await Node.approved(t, gateway);
  const [path, surface] = [await present(node), await node.surface()];
  assert.equal(await status(surface + path), 200);
  assert.equal(await status(gateway.origin + path), 401);
  assert.equal(await status(gateway.origin + path, { headers: { authorization: `Bearer ${gateway.token}` } }), 200);
  for (const other of ["/routes", "/api/sessions", "/", path.replace("cv_", "cv_0")]) {
    assert.equal(await status(surface + other), 404, other);
  }
  const token = surface.split("/").pop();
  assert.equal(await status(`${gateway.origin}/routes`, { headers: { authorization: `Bearer ${token}` } }), 401);
  assert.equal(await status(surface.replace(/(cap\/\d+-)/, "$19") + path), 401);

  const unapproved = new Node(gateway);
  assert.equal((await unapproved.connect()).hello.pluginSurfaceUrls, undefined);
  assert.equal(await status((await unapproved.surface()) + path), 403);
  await gateway.call("node.pair.remove", { nodeId: unapproved.id });

  node.client.close();
  await until(async () => (await status(surface + path)) === 401);
  const { canvas } = (await node.connect()).hello.pluginSurfaceUrls;
  assert.equal(await status(canvas + path), 200);
  await gateway.call("node.pair.remove", { nodeId: node.id });
  assert.equal(await status(canvas + path), 401);
});

test("a scoped URL has the address that the node called", async (t) => {
  const headers = { "x-forwarded-host": "board.example", "x-forwarded-proto": "https", "x-forwarded-prefix": "/team" };
  // Through a proxy it would wait to be paired.
  const node = await Node.approved(t, gateway);
  await node.connect({ socket: { headers } });
  assert.match(await node.surface(), /^https:\/\/board.example\/team\/__openclaw__\/cap\/[^/]+$/);
});

test("the target and the documents follow the plugin's switch, and a document its session", async (t) => {
  const node = await Node.approved(t, gateway);
  const sessionKey = await gateway.session();
  const url = (await node.surface()) + (await present(node, undefined, { sessionKey }));
  for (const enabled of [false, true]) {
    await gateway.call("plugins.setEnabled", { pluginId: "canvas", enabled });
    assert.equal(JSON.stringify(await gateway.call("tools.catalog")).includes("node_panel"), enabled);
    assert.equal(await status(url), enabled ? 200 : 404);
  }
  await gateway.call("sessions.delete", { key: sessionKey });
  assert.equal(await status(url), 404);
});

test("a document has the theme, the chart libraries and storage, but no bridge and no origin", async (t) => {
  const node = await Node.approved(t, gateway);
  const path = await present(node, '<script src="https://cdn.jsdelivr.net/npm/chart.js"></script><p>Chart</p>');
  const page = await blankPage(browser, { colorScheme: "dark" });
  t.after(() => page.close());
  await page.goto((await node.surface()) + path);
  const found = await page.evaluate(() => {
    localStorage.setItem("a", "kept");
    const scheme = getComputedStyle(document.documentElement).colorScheme;
    return [typeof window.Chart, typeof window.openclaw, window.origin, scheme, localStorage.a];
  });
  assert.deepEqual(found, ["function", "undefined", "null", "dark", "kept"]);
});

test("the Devices page shows each gate, and approves, rejects and removes", async (t) => {
  const page = await openBoard(browser, gateway);
  t.after(() => page.close());
  await page.getByRole("link", { name: "Devices" }).click();
  await page.getByText("No nodes yet").waitFor();
  const node = new Node(gateway);
  const connect = () => node.connect({ commands: ["canvas.hide", "camera.snap"] });
  const card = page.getByRole("article", { name: node.name });
  const gatesAre = (command, expected) => {
    const marks = card.getByRole("row", { name: command }).getByRole("img");
    return until(async () => (await marks.evaluateAll((all) => all.map((it) => it.ariaLabel).join())) === expected);
  };
  await connect();
  await gatesAre("canvas.hide", "Yes,No,Yes");
  await assertAccessible(page);
  await page.getByRole("button", { name: "Reject" }).click();
  await card.getByText("was rejected").waitFor();
  await connect();
  await page.getByRole("button", { name: "Allow" }).click();
  await gatesAre("canvas.hide", "Yes,Yes,Yes");
  await gatesAre("camera.snap", "Yes,Yes,No");
  await card.getByRole("button", { name: "Remove" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Remove" }).click();
  await page.getByText("No nodes yet").waitFor();
  assert.equal(await node.client.closed, 4001);
});
