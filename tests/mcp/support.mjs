// Servers to configure, and short ways to use them.
import assert from "node:assert/strict";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { button } from "../browser/stage.mjs";
import { card, until, widgetFrame } from "../support/browser.mjs";

const beside = (path) => fileURLToPath(new URL(path, import.meta.url));
const diaries = mkdtempSync(join(tmpdir(), "pegboard-mcp-"));
process.on("exit", () => rmSync(diaries, { recursive: true, force: true }));

/** One of the published example servers. Without `--stdio` they listen on every interface. */
export const published = (name, folder = beside("../node_modules")) => ({
  command: process.execPath,
  args: [join(folder, `@modelcontextprotocol/server-${name}/dist/index.js`), "--stdio"],
});

/** The description of a probe server, and what it has noted. */
export function probe(env = {}, more = {}) {
  const diary = join(diaries, crypto.randomUUID());
  const noted = (field) => {
    const lines = existsSync(diary) ? readFileSync(diary, "utf8").split("\n").slice(0, -1) : [];
    return lines.flatMap((line) => JSON.parse(line)[field] ?? []);
  };
  const spec = {
    command: process.execPath,
    args: [beside("probe-server.mjs")],
    env: { PROBE_DIARY: diary, ...env },
    ...more,
  };
  return { spec, noted, runsOf: (tool) => noted("called").filter((name) => name === tool).length };
}

/** The `[mcp.servers.NAME]` tables of config.toml. */
export function tables(servers) {
  const isTable = (value) => typeof value === "object" && !Array.isArray(value);
  const lines = (fields) =>
    Object.entries(fields).map(
      ([key, value]) => `${key} = ${isTable(value) ? `{ ${lines(value).join(", ")} }` : JSON.stringify(value)}`,
    );
  return Object.entries(servers)
    .map(([name, spec]) => `[mcp.servers.${name}]\n${lines(spec).join("\n")}\n`)
    .join("");
}

export const addServers = (gateway, mcpServers) =>
  gateway.call("mcp.servers.add", { json: JSON.stringify({ mcpServers }) });
export const toolNames = async (gateway) => (await gateway.call("tools.catalog")).tools.map(({ name }) => name);

export async function serverIn(gateway, name, state) {
  const isIt = (server) => server.name === name && server.state === state;
  return until(async () => (await gateway.call("mcp.servers.list")).servers.find(isIt));
}

/** Pins an app as an outside agent does. Resolves with the answer of `/tools/invoke`. */
export function pin(gateway, sessionKey, name, props) {
  return gateway.invoke("dashboard", { action: "widget_put", name, pluginKind: "mcp-apps:app", props }, { sessionKey });
}

/** Pins an app in a Guarded session, allowing the run of its tool but leaving its grant undecided. */
export async function pinGuarded(gateway, sessionKey, name, props) {
  // A put gives up on a server that is slow to start, and then nothing would ever ask.
  await toolNames(gateway);
  await serverIn(gateway, props.server, "ready");
  const pinned = pin(gateway, sessionKey, name, props);
  const waiting = async () =>
    (await gateway.call("approvals.list")).approvals.find((call) => call.sessionKey === sessionKey);
  await gateway.call("approvals.resolve", { id: (await until(waiting)).id, decision: "granted" });
  const { error } = await pinned;
  assert.equal(error, undefined);
}

export async function decide(gateway, sessionKey, name, decision) {
  const { revision, instanceId } = await gateway.widget(sessionKey, name);
  await gateway.call("board.widget.grant", { sessionKey, name, decision, revision, instanceId });
}

/** A locator for what an app draws, given the card or preview that holds it. */
export const appIn = (holder) => holder.locator("iframe").contentFrame().locator("iframe").contentFrame();

/** The probe's frame, once it has had its result. */
export function probeIn(page, name = "app") {
  return until(async () => {
    const [frame] = (await widgetFrame(page, name).catch(() => {}))?.childFrames() ?? [];
    return (await frame?.evaluate("!!window.app").catch(() => {})) && frame;
  });
}

export async function allow(page, name) {
  const before = await card(page, name).locator("iframe").elementHandle();
  await button(card(page, name), "Allow").click();
  await before.waitForElementState("hidden");
}

/** Runs a line of the app's code on a real click. Resolves with `{done}`, the promise of its value. */
export async function onClick(app, code) {
  await app.evaluate(`document.querySelector("button").onclick = () => { window.done = ${code} }; 0`);
  await app.getByRole("button").click();
  return { done: app.evaluate("done") };
}
