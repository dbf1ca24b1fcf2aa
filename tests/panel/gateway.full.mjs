// The real panel with the real gateway.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { createServer } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";
import { BLUE, GREEN, Panel, page } from "./panel.mjs";
import { Screen } from "./screen.mjs";

let gateway;
let screen;
let panel;
let sessionKey;
before(async () => {
  [gateway, screen] = await Promise.all([Gateway.start(), Screen.start()]);
  panel = new Panel(screen);
  sessionKey = await gateway.session();
});
after(async () => {
  await panel.stop();
  await Promise.all([gateway.stop(), screen.stop()]);
});

const REQUEST = /pegboard nodes approve ([\w-]+)/;

/** Does what the panel says to. */
async function approve(panel) {
  const { code, stderr } = await gateway.cli(["nodes", "approve", (await panel.says(REQUEST))[1]]);
  assert.equal(code, 0, stderr);
}

/** Resolves with the tool's result, as JSON. */
async function show(widget_code, title = "Canvas first check") {
  const args = { title, widget_code, presentation: { target: "node_panel" } };
  const { ok, result, error } = await gateway.invoke("show_widget", args, { sessionKey });
  assert.ok(ok, JSON.stringify(error));
  return JSON.stringify(result);
}

/** The height and width of each line of text in the window's document. */
function linesOfText() {
  const [window] = screen.windows();
  if (!window) return [];
  const [pixel, lines] = [screen.picture(), []];
  const paper = pixel(window.x + window.width - 20, window.y + window.height - 20);
  const columns = Array.from({ length: window.width - 12 }, (_, index) => window.x + 6 + index);
  for (let y = window.y + 32, line; y < window.y + window.height - 6; y++) {
    const ink = columns.filter((x) => pixel(x, y) !== paper);
    if (ink.length && !line) lines.push({ height: 0, width: 0 });
    line = ink.length ? lines.at(-1) : undefined;
    if (line) Object.assign(line, { height: line.height + 1, width: Math.max(line.width, ink.at(-1) - ink[0]) });
  }
  return lines;
}

test("it finds this machine's gateway, says how to approve it, and shows a widget", async () => {
  // Where a gateway keeps the token that it makes for itself.
  writeFileSync(join(gateway.stateDir, "token"), `${gateway.token}\n`);
  panel.start(["--name", "Desk"], { PEGBOARD_STATE_DIR: gateway.stateDir });
  const [, nodeId] = await panel.says(/node ([0-9a-f]{64})/);
  await approve(panel);
  await panel.says(/ready to show/);
  assert.equal(statSync(join(panel.folder, "identity.json")).mode & 0o777, 0o600);
  const { displayName, commands } = await gateway.call("node.describe", { nodeId });
  assert.deepEqual([displayName, commands.toSorted()], ["Desk", ["canvas.hide", "canvas.navigate", "canvas.present"]]);

  assert.match(await show("<main><h1>Canvas check</h1><p>PASS: synthetic content only.</p></main>"), RegExp(nodeId));
  await until(() => linesOfText().length === 2);
  const [heading, sentence] = linesOfText();
  assert.ok(heading.height > 10 && heading.width > 80, "a heading of two words");
  assert.ok(sentence.width > heading.width * 0.9 && sentence.height > 8, "and a sentence");
  assert.ok(heading.width / "Canvas check".length > sentence.width / "PASS: synthetic content only.".length);
  if (process.env.SCREENSHOT) screen.run(`xwd -root -silent -out ${process.env.SCREENSHOT}`);

  assert.equal((await gateway.cli(["nodes", "canvas", "hide", "--node", "Desk"])).code, 0);
  await screen.showsNothing();
  assert.equal((await gateway.cli(["nodes", "canvas", "present", "--node", "Desk"])).code, 0);
  await until(() => linesOfText().length === 2);
});

test("with Allow Canvas off, the tool's result says so", async () => {
  panel.command(["allow-canvas", "off"]);
  assert.match(await show(page(BLUE)), /CANVAS_DISABLED/);
  panel.command(["allow-canvas", "on"]);
});

test("it comes back by itself when the gateway does", async () => {
  await gateway.halt("SIGKILL");
  await panel.says(/Waiting for a gateway/);
  await gateway.serve();
  await panel.says(/ready to show/);
  await show(page(BLUE));
  await screen.showsColour(BLUE);
  await panel.halt();
});

/** A TLS proxy to the gateway at /pegboard, with a certificate in `folder`. Resolves with its address. */
async function proxy(t, folder) {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(folder, name));
  const flags = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=proxy -addext
    subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE`;
  execFileSync("openssl", [...flags.split(/\s+/), "-keyout", key, "-out", cert], { stdio: "pipe" });
  const inner = (url) => (url.startsWith("/pegboard/") ? url.slice("/pegboard".length) : "/outside/the/mount");
  const forwarded = (headers) => ({ ...headers, "x-forwarded-for": "192.0.2.1" });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, ({ url, headers }, response) => {
    const relay = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    request(gateway.origin + inner(url), { headers: forwarded(headers) }, relay).end();
  });
  server.on("upgrade", ({ url, headers }, socket) => {
    const upstream = connect(gateway.port, "127.0.0.1").on("error", () => {});
    const lines = Object.entries(forwarded(headers)).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${inner(url)} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket.on("error", () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `https://127.0.0.1:${server.address().port}/pegboard`;
}

test("over TLS at a sub-path it is approved twice, needs the shared token once, and ends when removed", async (t) => {
  const far = new Panel(screen);
  t.after(() => far.stop());
  const args = ["--gateway", await proxy(t, far.home)];
  const trust = { SSL_CERT_FILE: join(far.home, "cert.pem") };
  await far.start(args, { PEGBOARD_TOKEN: gateway.token }).says(/Waiting for a gateway.*certificate/i);
  await far.halt();
  await far.start(args, { ...trust, PEGBOARD_TOKEN: "wrong" }).says(/refused the token/);
  await far.exited;

  far.start(args, { ...trust, PEGBOARD_TOKEN: gateway.token });
  await approve(far);
  await far.says(/Waiting for its commands/);
  await approve(far);
  await far.says(/ready to show/);
  await far.halt();
  assert.ok(!readFileSync(join(far.folder, "identity.json"), "utf8").includes(gateway.token));

  const [, deviceId] = await far.start(args, trust).says(/node ([0-9a-f]{64})/);
  await far.says(/ready to show/);
  const chart = '<script src="https://cdn.jsdelivr.net/npm/chart.js@4"></script><script>paint(window.Chart)</script>';
  await show(page(BLUE, chart));
  await screen.showsColour(GREEN);

  await gateway.call("device.pair.remove", { deviceId });
  await far.says(/refused the token.*PEGBOARD_TOKEN/);
  assert.deepEqual(await far.exited, [1, null]);
});

test("a panel that is rejected again stops asking", async (t) => {
  const unwanted = new Panel(screen);
  t.after(() => unwanted.stop());
  const { token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.read"] });
  unwanted.start(["--gateway", gateway.origin], { PEGBOARD_TOKEN: token });
  for (const _ of [1, 2]) await gateway.call("device.pair.reject", { requestId: (await unwanted.says(REQUEST))[1] });
  await unwanted.says(/keeps rejecting/);
});
