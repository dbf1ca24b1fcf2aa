// Uses a gateway until every table has a row.
import assert from "node:assert/strict";
import { text, v09 } from "../../bundled/a2ui.mjs";
import { addServers, pin, probe } from "../../mcp/support.mjs";
import { decide, html, put, report, website } from "../../support/content.mjs";
import { Conversation, FOREVER } from "../../support/conversation.mjs";
import { Node } from "../../support/device.mjs";
import { assistant, chain, jsonl, SESSIONS, user, writeFiles } from "../../support/openclaw-state.mjs";
import { answer } from "../../support/waiting.mjs";
import { signIn, upload } from "../support.mjs";
import { knownDevice } from "./open.mjs";

export const [KINDS, GRANTS, CHAT, CUT_OFF] = ["kinds", "grants", "chat", "cut-off"].map(
  (name) => `agent:main:${name}`,
);

const ofKind = (pluginKind, props) => ({ kind: "plugin", pluginKind, props });

export async function plugins(gateway, packed) {
  await upload(gateway, packed);
  await gateway.call("plugins.configure", { pluginId: "heirloom", values: { limit: 7, key: "not-a-secret" } });
  await addServers(gateway, { added: { command: "true", env: { KEY: "not-a-secret" } } });
}

export async function boards(gateway, model) {
  const sessionKey = KINDS;
  await gateway.call("sessions.create", { key: KINDS, label: "Every kind é", permissionMode: "full" });
  await gateway.call("sessions.patch", { key: KINDS, pinned: true });
  await put(gateway, KINDS, "page", html("<p>First"), { title: "A page" });
  await put(gateway, KINDS, "page", html("<p>Second"), { title: "A page" });
  await put(gateway, KINDS, "report", report({ type: "text", text: "A report" }));
  await put(gateway, KINDS, "site", website("https://example.com/"));
  await put(gateway, KINDS, "surface", { kind: "registered", contentKind: "a2ui", source: v09([text("root", "Hi")]) });
  await put(gateway, KINDS, "tasks", ofKind("taskboard:board", {}));
  await put(gateway, KINDS, "tab", ofKind("browser:dashboard", { url: model.origin }));
  await put(gateway, KINDS, "word", ofKind("heirloom:word", { word: "Kept" }));
  await addServers(gateway, { probe: probe().spec });
  assert.equal((await pin(gateway, KINDS, "app", { server: "probe", tool: "show", arguments: {} })).error, undefined);
  await gateway.call("mcp.servers.remove", { name: "probe" });
  await gateway.call("board.update", { sessionKey, ops: [{ kind: "tab_create", tabId: "more", title: "More" }] });

  const { viewTicket: ticket, frameUrl } = await gateway.widget(KINDS, "page");
  const seed = /<meta name="storage" content="([^"]*)">/.exec(await (await gateway.fetch(frameUrl)).text())[1];
  const { shelf } = JSON.parse(seed.replaceAll("&quot;", '"'));
  await gateway.call("board.storage.write", { shelf, writer: "a", seq: 1, changes: { colour: "teal" } });
  await gateway.call("board.widget.report", { ticket, faults: [{ kind: "error", message: "It broke", line: 1 }] });
  await gateway.call("board.event", { ticket, payload: { pressed: true } });
  return shelf;
}

export async function grants(gateway) {
  await gateway.call("sessions.create", { key: GRANTS });
  const ask = (name, ...tools) => put(gateway, GRANTS, name, undefined, { declared: { tools } });
  await decide(gateway, GRANTS, await ask("granted", "heirloom.add", "heirloom.notes"));
  await decide(gateway, GRANTS, await ask("rejected", "sessions.list"), "rejected");
  await ask("waiting", "health");
  await gateway.call("board.origin.accept", { sessionKey: GRANTS, origin: "https://example.com" });
  const { viewTicket: ticket } = await gateway.widget(GRANTS, "granted");
  await gateway.call("board.action", { ticket, action: "heirloom.add", params: { text: "A kept note" } });
  const counting = gateway.invoke("count_notes", {}, { sessionKey: GRANTS });
  await answer(gateway, GRANTS, "granted");
  await counting;
}

export async function conversations(gateway, model) {
  await gateway.call("sessions.create", { key: CHAT, permissionMode: "full" });
  const chat = new Conversation(gateway, CHAT);
  const tools = [
    { name: "write", args: { path: "note.txt", content: "In the workspace" } },
    { name: "show_widget", args: { title: "Sketch", widget_code: "<p>A sketch" } },
  ];
  model.script({ thinking: "Let me see.", tools }, "The marmalade is done.");
  await chat.ask("Write and show");
  model.script({ tools: [{ name: "sessions_spawn", args: { task: "Help" } }] });
  await chat.ask("Delegate");
  await chat.rest();
  const add = (name, schedule, enabled) =>
    gateway.call("cron.add", { name, schedule, enabled, payload: { kind: "agentTurn", message: name } });
  await add("Far off", { kind: "at", at: "2099-01-01T00:00:00Z" }, true);
  await add("Hourly", { kind: "every", everyMs: 3_600_000 }, false);
  const { id } = await add("Mornings", { kind: "cron", expr: "0 9 * * 1-5", tz: "Europe/Berlin" }, false);
  await gateway.call("agent.wait", { runId: (await gateway.call("cron.run", { id })).runId });
}

/** Resolves with the secrets that it made. */
export async function credentials(gateway) {
  const create = async (params) => (await gateway.call("tokens.create", params)).token;
  const secrets = {
    reader: await create({ name: "reader", scopes: ["operator.read"] }),
    agent: await create({ name: "agent", agent: true }),
    revoked: await create({ name: "revoked", scopes: ["operator.read"] }),
    browser: (await signIn(gateway, (await gateway.call("auth.link.create")).code)).token,
    device: (await knownDevice(gateway).connect()).hello.auth.deviceToken,
  };
  await gateway.call("tokens.revoke", { name: "revoked" });
  const node = new Node(gateway);
  await node.connect();
  await node.approve();
  return secrets;
}

export async function settings(gateway, model, theirs) {
  await gateway.call("terminals.enable", { enabled: true });
  await gateway.call("agents.stall.set", { minutes: 45 });
  await gateway.call("stream.origins.allow", { origin: "http://127.0.0.1:2" });
  const form = { api: "openai", baseUrl: model.baseUrl(), model: "saved-model", apiKey: "not-a-secret" };
  await gateway.call("agents.setup.change", { action: "saveModel", form, asAgent: false });
  writeFiles(theirs, {
    [`${SESSIONS}/sessions.json`]: { "agent:main:main": { sessionId: "old", updatedAt: 1 } },
    [`${SESSIONS}/old.jsonl`]: jsonl(chain([user("From before"), assistant("Imported.")])),
  });
  await gateway.call("sources.import", { folder: theirs, name: "earlier" });
}

/** Ends with SIGKILL, since some tables have rows only while work is under way. */
export async function unfinishedWork(gateway, model) {
  const gone = await Conversation.start(gateway);
  await gone.ask("Soon deleted");
  await gateway.call("events.list", { search: "deleted" });
  await gateway.call("plugins.setEnabled", { pluginId: "taskboard", enabled: false });
  model.script({ text: "Cut off.", hold: FOREVER });
  await new Conversation(gateway, CUT_OFF).begin("Never answered");
  await gateway.call("sessions.delete", { key: gone.key });
  await gateway.halt("SIGKILL");
}
