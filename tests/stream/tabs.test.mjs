// The `browser` capability and the navigation policy, through a plugin that is not bundled.
import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { WebSocketServer } from "ws";
import { fails, temporaryFolder, until } from "../plugins/support.mjs";
import { addPilot, browsersOf, serve, startWithPilot } from "./support.mjs";

let gateway, pilot, site, other;
/** Holds a stand-in for the desktop's mail program, which leaves a file beside itself. */
const programs = temporaryFolder();

before(async () => {
  writeFileSync(join(programs, "xdg-email"), '#!/bin/sh\n: > "$0.ran"', { mode: 0o755 });
  other = await serve({ "/": "<title>Other</title>" });
  site = await serve({
    "/": "<title>Home</title><input type=password>",
    "/outer": (_, response) => response.end(`<iframe src="http://localhost:${site.port}/inner"></iframe>`),
    "/empty": (_, response) => response.writeHead(503).end(),
    "/mail": `<a href="mailto:someone@example.invalid" style="position: fixed; inset: 0"></a>`,
    "/inner": "<p>inside",
    "/bounce": (_, response) => response.writeHead(302, { location: `${other.origin}/` }).end(),
  });
  const allowed = [site.origin, `http://localhost:${site.port}`];
  ({ gateway, pilot } = await startWithPilot(`allow_private = ${JSON.stringify(allowed)}`, {
    PEGBOARD_LOG: "pegboard_runtime::browser=debug",
    PATH: programs + delimiter + process.env.PATH,
  }));
});

after(async () => {
  await gateway.stop();
  site.stop();
  other.stop();
});

async function go(url) {
  await pilot.send("main", "Page.navigate", { url });
  return pilot.open("main");
}

test("nothing starts until a tab is opened, and opening it twice gives one tab", async () => {
  assert.deepEqual(await pilot.tabs(), []);
  assert.deepEqual(browsersOf(gateway), []);
  const [first, second] = await Promise.all([pilot.open("main", site.origin), pilot.open("main", site.origin)]);
  assert.deepEqual([first.title, first.url, first.loading], ["Home", `${site.origin}/`, false]);
  assert.equal(second.page, first.page);
});

test("a plugin reaches only its own tabs, and only if it asked for the browser", async () => {
  const rival = await addPilot(gateway, "rival");
  assert.deepEqual(await rival.tabs(), []);
  await fails(rival.send("main", "Runtime.evaluate", { expression: "1" }), "PLUGIN_NOT_FOUND");
  const plain = await addPilot(gateway, "plain", "");
  await fails(plain.open("main"), "PLUGIN_DENIED", /add `browser = true`/);
  assert.match((await rival.show()).permissions.join(), /Browse the web/);
});

test("commands beyond the page, and addresses beyond the web, are refused", async () => {
  for (const method of ["Network.getAllCookies", "DOM.setFileInputFiles", "Target.createTarget"]) {
    await fails(pilot.send("main", method), "PLUGIN_DENIED", /not among the DevTools commands/);
  }
  const url = `file://${gateway.stateDir}/config.toml`;
  await fails(pilot.send("main", "Page.navigate", { url }), "PLUGIN_DENIED", /only http/);
  await fails(pilot.open("file", url), "PLUGIN_INVALID", /only http/);
  await fails(pilot.open("odd", site.origin, "../up"), "PLUGIN_INVALID", /profile/);
});

test("no input pastes what another context copied, or reaches the browser's own shortcuts", async () => {
  const key = (params) => pilot.send("main", "Input.dispatchKeyEvent", { type: "rawKeyDown", ...params });
  const [control, shift, v] = [2, 8, 86];
  for (const params of [
    { windowsVirtualKeyCode: v, modifiers: control },
    { windowsVirtualKeyCode: v, modifiers: control - 16 },
    { windowsVirtualKeyCode: v + (control << 16) },
    { commands: ["PasteAndMatchStyle"] },
  ]) {
    await fails(key(params), "PLUGIN_DENIED", /clipboard/);
  }
  const middle = { type: "mouseReleased", x: 9, y: 9, button: "middle" };
  await fails(pilot.send("main", "Input.dispatchMouseEvent", middle), "PLUGIN_DENIED", /clipboard/);
  await fails(key({ nativeVirtualKeyCode: v }), "PLUGIN_DENIED", /nativeVirtualKeyCode/);
  assert.deepEqual(await key({ windowsVirtualKeyCode: v, modifiers: shift }), {});
});

test("a link to another scheme starts no program, and a page's own blobs and data still load", async () => {
  await go(`${site.origin}/mail`);
  const frames = `Promise.all([URL.createObjectURL(new Blob([html], { type: "text/html" })), "data:text/html," + html].map(
    (src) => new Promise((done) => {
      const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src }));
      addEventListener("message", ({ source, data }) => source === frame.contentWindow && done(data));
    })))`;
  const html = JSON.stringify("<script>parent.postMessage(1, '*')</script>");
  assert.deepEqual(await pilot.evaluate("main", `html = ${html}; ${frames}`), [1, 1]);

  await pilot.send("main", "Runtime.evaluate", { expression: "document.links[0].click()", userGesture: true });
  const hasRun = () => existsSync(join(programs, "xdg-email.ran"));
  const failure = await until(async () => (hasRun() ? "it ran" : (await pilot.tab("main")).failure));
  assert.match(failure, /opens only http.*not mailto:/);
  assert.ok(!hasRun());
});

test("an out-of-process frame has a session of its own", async () => {
  const { frames } = await go(`${site.origin}/outer`);
  assert.equal(frames.length, 1);
  assert.equal(await pilot.evaluate("main", "document.body.innerText", frames[0].session), "inside");
  assert.deepEqual((await go(site.origin)).frames, []);
  assert.match((await pilot.send("main", "Runtime.enable", {}, { session: frames[0].session })).error, /gone/);
});

test("a dialog ends the command that it holds up, and is an event", async () => {
  const { cursor } = await pilot.tab("main");
  const asking = await pilot.send("main", "Runtime.evaluate", { expression: "answer = prompt('Name?', 'Ada')" });
  assert.match(asking.error, /dialog/);
  assert.deepEqual((await pilot.tab("main")).dialog, { type: "prompt", message: "Name?", defaultPrompt: "Ada" });
  assert.equal((await pilot.events("main", cursor, "Page.javascriptDialogOpening"))[0].message, "Name?");
  await pilot.send("main", "Page.handleJavaScriptDialog", { accept: true, promptText: "Grace" });
  assert.equal(await pilot.evaluate("main", "answer"), "Grace");
});

test("a private origin is closed to pages, redirects and sockets until it is allowed, and again once revoked", async () => {
  const sockets = new WebSocketServer({ server: other.server });
  const connect = `new Promise((done) => {
    socket = new WebSocket("ws://127.0.0.1:${other.port}");
    socket.onopen = socket.onerror = ({ type }) => done(type);
  })`;
  const bounced = await go(`${site.origin}/bounce`);
  assert.match(bounced.failure, /private network\. An administrator can allow it/);
  assert.deepEqual(bounced.blocked, [other.origin]);
  await go(site.origin);
  assert.equal(await pilot.evaluate("main", connect), "error");
  await until(async () => (await pilot.tab("main")).blocked.includes(other.origin));
  assert.deepEqual([other.asked, sockets.clients.size], [[], 0]);

  await gateway.call("stream.origins.allow", { origin: other.origin });
  assert.equal(await pilot.evaluate("main", connect), "open");
  const cut = once([...sockets.clients][0], "close");
  const { origins } = await gateway.call("stream.origins.revoke", { origin: other.origin });
  await cut;
  assert.ok(origins.every(({ inConfig }) => inConfig));
  assert.match((await go(other.origin)).failure, /private/);
  await assert.rejects(gateway.call("stream.origins.revoke", { origin: site.origin }), /config\.toml/);
});

test("a page that fails says why", async () => {
  assert.match((await go(`${site.origin}/empty`)).failure, /could not be loaded: .*503/);
  assert.equal((await go(site.origin)).failure, null);
});

test("the gateway stays closed even if its origin is allowed", async () => {
  await gateway.call("stream.origins.allow", { origin: gateway.origin });
  const tab = await go(gateway.origin);
  assert.match(tab.failure, /the gateway itself/);
  assert.deepEqual(tab.blocked, []);
});

test("WebRTC sends no packet around the proxy", async (t) => {
  const stun = createSocket("udp4");
  let packets = 0;
  await once(stun.on("message", () => packets++).bind(0, "127.0.0.1"), "listening");
  t.after(() => stun.close());
  await go(site.origin);
  const gather = `new Promise((done) => {
    const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:${stun.address().port}" }] });
    const found = [];
    peer.onicecandidate = ({ candidate }) => (candidate ? found.push(candidate.candidate) : done(found));
    peer.createDataChannel("");
    peer.setLocalDescription();
  })`;
  assert.deepEqual(await pilot.evaluate("main", gather), []);
  assert.equal(packets, 0);
});

test("contexts share no cookie, and a profile keeps its own across a restart", async () => {
  await Promise.all([pilot.open("kept", site.origin, "work"), pilot.open("second", site.origin)]);
  for (const tab of ["main", "kept"]) await pilot.evaluate(tab, `document.cookie = "who=${tab}; max-age=999"`);
  const cookies = ["main", "kept", "second"].map((tab) => pilot.evaluate(tab, "document.cookie"));
  assert.deepEqual(await Promise.all(cookies), ["who=main", "who=kept", ""]);
  await gateway.restart();
  await until(() => browsersOf(gateway).length === 0);
  await pilot.open("kept", site.origin, "work");
  assert.equal(await pilot.evaluate("kept", "document.cookie"), "who=kept");
  const { origins } = await gateway.call("stream.origins.list");
  assert.ok(origins.some(({ origin }) => origin === gateway.origin));
});

test("the browser ends with its last tab, having asked for nothing of its own", async () => {
  await pilot.close("kept");
  await pilot.close("kept");
  await until(() => browsersOf(gateway).length === 0);
  const hosts = [...gateway.output.matchAll(/the browser (?:connects to|looks up) (\S+)/g)].map(([, host]) => host);
  assert.deepEqual(new Set(hosts), new Set(["127.0.0.1", "localhost"]));
});
