// An MCP server over stdio, whose tools misbehave on request. It keeps a diary in the file that PROBE_DIARY names.
import { spawn } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { createInterface } from "node:readline";

const { PROBE_DIARY, PROBE_CSP, PROBE_STATELESS, PROBE_MUTE, PROBE_STUBBORN, PROBE_MODES } = process.env;
const note = (entry) => appendFileSync(PROBE_DIARY, `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const text = (value) => ({ content: [{ type: "text", text: String(value) }] });
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const VIEW = { _meta: { ui: { resourceUri: "ui://probe/view" } } };
const only = (who) => ({ _meta: { ui: { visibility: [who] } } });
let edition = 1;

const tools = {
  show: [
    VIEW,
    (input) => ({ ...text("shown"), structuredContent: { input, run: crypto.randomUUID() }, _meta: { aside: 1 } }),
  ],
  fail: [
    {
      inputSchema: { type: "object", properties: { depth: { default: 3 } } },
      _meta: { "ui/resourceUri": "ui://probe/view" },
    },
    () => ({ ...text("it broke"), isError: true }),
  ],
  plain: [{ annotations: { readOnlyHint: true, openWorldHint: false } }, () => text(process.pid)],
  for_apps: [only("app"), () => text("app answer")],
  for_models: [only("model"), () => text("model answer")],
  "odd.name": [{}, () => text("dot")],
  "odd/name": [{}, () => text("slash")],
  ["long".repeat(30)]: [{}, () => text("long")],
  picture: [{}, () => ({ content: [{ type: "image", mimeType: "image/png", data: PIXEL }] })],
  env: [{}, () => text(JSON.stringify(process.env))],
  slow: [{}, ({ ms }) => new Promise((resolve) => setTimeout(resolve, ms, text("at last")))],
  hang: [{}, () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)],
  die: [{}, () => process.exit(7)],
  breed: [{}, () => text(spawn("sleep", ["600"], { stdio: "ignore", detached: true }).pid)],
  grow: [{}, grow],
};

function grow() {
  tools.sprout = [{}, () => text("sprout")];
  edition++;
  send({ method: "notifications/tools/list_changed" });
  return text("grown");
}

/** An app on the official SDK, which connects late and lets a test drive it as `window.app`. */
function view() {
  const sdk = readFileSync(new URL(import.meta.resolve("@modelcontextprotocol/ext-apps/app-with-deps")), "base64");
  return `<!doctype html><body style="margin:0"><button>Edition ${edition}</button><script type="module">
    const { App } = await import("data:text/javascript;base64,${sdk}");
    const app = new App({ name: "probe", version: "1" }, { availableDisplayModes: ${PROBE_MODES} }), heard = [];
    app.ontoolinput = (input) => heard.push({ input });
    app.ontoolresult = (result) => { heard.push({ result }); Object.assign(window, { app, heard }); };
    app.onteardown = async () => { console.log("torn down"); return {}; };
    if (document.readyState !== "complete") await new Promise((resolve) => addEventListener("load", resolve));
    await app.connect();
  </script>`;
}

const capabilities = { tools: { listChanged: true }, resources: {} };
const serverInfo = { name: "probe", version: "1" };
const methods = {
  ...(PROBE_STATELESS
    ? {
        "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities, ttlMs: 0, cacheScope: "private" }),
      }
    : {
        initialize(params) {
          note({ capabilities: params.capabilities });
          return { protocolVersion: "2025-11-25", capabilities, serverInfo };
        },
      }),
  ping: () => ({}),
  "tools/list"({ cursor = "0" }) {
    const all = Object.entries(tools).map(([name, [more]]) => ({ name, inputSchema: { type: "object" }, ...more }));
    const end = Number(cursor) + 6;
    return { tools: all.slice(end - 6, end), nextCursor: end < all.length ? String(end) : undefined };
  },
  "tools/call"({ name, arguments: input }) {
    note({ called: name, input });
    return tools[name][1](input);
  },
  "resources/read"({ uri }) {
    note({ read: uri });
    if (uri !== "ui://probe/view") return { contents: [{ uri, text: "a note" }] };
    const _meta = { ui: { csp: JSON.parse(PROBE_CSP ?? "{}") } };
    return {
      contents: [{ uri, mimeType: "text/html;profile=mcp-app", blob: Buffer.from(view()).toString("base64"), _meta }],
    };
  },
};

note({ pid: process.pid });
console.error(`probe is up with ${process.env.PROBE_TOKEN}`, ...process.argv.slice(2));
if (PROBE_STUBBORN) {
  setInterval(() => {}, 60_000);
  process.stdin.on("end", () => note({ told: "end of input" }));
  process.on("SIGTERM", () => note({ told: "SIGTERM" }));
}
createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params = {} } = JSON.parse(line);
  if (id === undefined || method === PROBE_MUTE) return;
  if (!methods[method]) return send({ id, error: { code: -32601, message: "no such method" } });
  send({ id, result: { ...(PROBE_STATELESS && { resultType: "complete" }), ...(await methods[method](params)) } });
});
