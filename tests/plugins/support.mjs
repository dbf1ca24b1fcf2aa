// Real components from ./guests, dressed in whatever manifest a test needs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { pegboard, ROOT } from "../support/gateway.mjs";

export { until } from "../support/waiting.mjs";

const scratch = mkdtempSync(join(tmpdir(), "pegboard-plugins-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function temporaryFolder() {
  return mkdtempSync(join(scratch, "folder-"));
}

/** Builds a folder of ./guests, and resolves with its component. */
export async function build(guest) {
  const folder = join(ROOT, "tests/plugins/guests", guest);
  const built = await pegboard(["plugin", "build", folder], { env: { CARGO_TARGET_DIR: join(ROOT, "target/guests") } });
  assert.equal(built.code, 0, built.stderr);
  return readFileSync(join(folder, "plugin.wasm"));
}

/** A component with one text replaced by another of the same length, everywhere. */
export function altered(component, from, to) {
  const bytes = component.toString("latin1");
  assert.ok(bytes.includes(from) && from.length === to.length, `cannot turn ${from} into ${to}`);
  return Buffer.from(bytes.replaceAll(from, to), "latin1");
}

export function manifest(id, { version = "1.0.0", api = "0.1", asks = "" } = {}) {
  return `id = "${id}"\nversion = "${version}"\napi = "${api}"\n[capabilities]\n${asks}\n`;
}

/** A plugin's folder. `asks` is the manifest from `[capabilities]` on, and `files` are more files by path. */
export function folder(component, id, { files, ...fields } = {}) {
  const root = temporaryFolder();
  const contents = { "plugin.toml": manifest(id, fields), "plugin.wasm": component, ...files };
  for (const [path, content] of Object.entries(contents)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

export function inspect(gateway, path) {
  return gateway.call("plugins.inspect", { source: { from: "path", path } });
}

export async function install(gateway, path) {
  const { digest } = await inspect(gateway, path);
  return (await gateway.call("plugins.install", { digest })).plugin;
}

/** A handle on an installed plugin. `run` needs it to be the puppet. */
export function handle(gateway, pluginId) {
  const call = (method, params) => gateway.call(`plugins.${method}`, { pluginId, ...params });
  return {
    id: pluginId,
    run: (...steps) => gateway.call(`${pluginId}.run`, { steps }),
    show: async () => (await call("show")).plugin,
    log: async () => (await call("logs")).lines.map((line) => line.message),
    enable: (enabled = true) => call("setEnabled", { enabled }),
    configure: (values) => call("configure", { values }),
    call,
  };
}

/** Installs a component under this id, and resolves with a handle on it. */
export async function installAs(gateway, component, id, options) {
  await install(gateway, folder(component, id, options));
  return handle(gateway, id);
}

/** Pins a widget in a new session, and resolves with what its document could do. */
export async function pin(gateway, content, { name = "widget", tools } = {}) {
  const sessionKey = await gateway.session("full");
  await gateway.call("board.widget.put", { sessionKey, name, content, declared: tools && { tools } });
  const { viewTicket: ticket, frameUrl } = await gateway.widget(sessionKey, name);
  return {
    sessionKey,
    frameUrl,
    read: (bindingId, params) => gateway.call("board.data.read", { ticket, bindingId, params }),
    act: (action, params) => gateway.call("board.action", { ticket, action, params }),
    send: (message) => gateway.call("board.widget.message", { ticket, message }),
  };
}

/** Pins a widget of a puppet's own kind. */
export function pinWord(gateway, id, options) {
  return pin(gateway, { kind: "plugin", pluginKind: `${id}:word`, props: { word: "hello" } }, options);
}

/** Asserts that a call fails with this `details.code` and a matching message. */
export function fails(call, code, message = /./) {
  return assert.rejects(call, (error) => {
    assert.equal(error.details?.code, code, error.message);
    assert.match(error.message, message);
    return true;
  });
}

/** A loopback server that keeps its `requests`, for as long as the test `t` runs. */
export async function listen(t, answer, create = createServer) {
  const requests = [];
  const server = create(async (request, response) => {
    requests.push({ method: request.method, url: request.url, headers: request.headers, body: await text(request) });
    answer(request, response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const { port } = server.address();
  return { port, origin: `http://127.0.0.1:${port}`, requests };
}
