// The audit log has who did what, and no secret.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { addServers } from "../mcp/support.mjs";
import { build, folder, install } from "../plugins/support.mjs";
import { decide, html, put, website } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Device, PROXIED } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { until } from "../support/waiting.mjs";

const REACH = { declared: { netOrigins: ["https://api.test"] } };
const SECRET = "hunter2";
let gateway;
let model;

before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

/** Oldest first. */
const entries = async (search) => (await gateway.call("audit.list", { search })).entries.reverse();
const actions = async (search) => (await entries(search)).map(({ action }) => action);

test("each decision on a widget has one entry, which outlives the session and a crash", async () => {
  const key = await gateway.session();
  await put(gateway, key, "plain");
  const asking = await put(gateway, key, "weather", html("1"), REACH);
  await assert.rejects(decide(gateway, key, { ...asking, revision: 9 }));
  await decide(gateway, key, asking);
  await put(gateway, key, "weather", html("1"), { ...REACH, title: "The same bytes" });
  await gateway.call("board.widget.revoke", { sessionKey: key, name: "weather" });
  await decide(gateway, key, await put(gateway, key, "other", html("2"), REACH), "rejected");
  // The copy carries that no, which is no decision of the mode's.
  await gateway.call("board.widget.duplicate", { sessionKey: key, name: "other" });
  await gateway.call("sessions.patch", { key, permissionMode: "full" });
  await gateway.invoke(
    "show_widget",
    { title: "Auto", widget_code: "3", pin: true, capabilities: REACH.declared },
    { sessionKey: key },
  );
  await gateway.call("board.widget.duplicate", { sessionKey: key, name: "auto" });
  await gateway.call("sessions.patch", { key, permissionMode: "read-only" });
  await put(gateway, key, "refused", html("4"), REACH);
  await gateway.call("sessions.delete", { key });
  await gateway.restart("SIGKILL");

  assert.deepEqual(await actions(key), [
    ...["grant.allowed", "grant.revoked", "grant.rejected", "mode.raised"],
    ...["grant.automatic", "grant.automatic", "mode.lowered", "grant.refused"],
  ]);
  const [allowed, , , , automatic] = await entries(key);
  assert.match(allowed.text, /^Allowed the widget weather \(SHA-256 \w{12}\): https:\/\/api.test$/);
  assert.deepEqual([allowed.person, allowed.through, automatic.through], ["operator", undefined, "an agent"]);
});

test("origins and calls are named, but not a URL's path or a command's arguments", async () => {
  const chat = await Conversation.start(gateway);
  const sessionKey = chat.key;
  await put(gateway, sessionKey, "site", website(`https://site.test/${SECRET}`));
  await gateway.call("board.widget.revoke", { sessionKey, name: "site" });
  await gateway.call("board.origin.accept", { sessionKey, origin: "https://site.test" });
  for (const [command, decision] of [
    [`echo ${SECRET}`, "granted"],
    [`KEY=${SECRET} true`, "rejected"],
  ]) {
    model.script({ tools: [{ name: "exec", args: { command } }] });
    const ended = chat.ask("Run it");
    const { id } = await until(async () => (await gateway.call("approvals.list")).approvals[0]);
    await gateway.call("inbox.decide", { id, decision });
    await ended;
  }
  const expected = ["origin.automatic", "origin.revoked", "origin.accepted", "call.allowed", "call.rejected"];
  assert.deepEqual(await actions(sessionKey), expected);
  assert.match((await entries(sessionKey))[3].text, /exec.*: echo$/);
  assert.deepEqual(await entries(SECRET), []);
});

test("a schedule's mode is recorded when it changes", async () => {
  const job = { schedule: { kind: "every", everyMs: 86_400_000 }, payload: { kind: "agentTurn", message: "Go" } };
  const { id } = await gateway.call("cron.add", { name: "nightly", sessionTarget: "isolated", ...job });
  for (const _ of [1, 2]) await gateway.call("cron.update", { id, patch: { permissionMode: "full" } });
  assert.deepEqual(
    (await entries("nightly")).map(({ text }) => text),
    ['Set the mode of the schedule "nightly" to Full access'],
  );
});

test("it has the life of a plugin, an MCP server and a device", async () => {
  const [component, pluginId] = [await build("butler"), "jeeves"];
  for (const version of ["1.0.0", "2.0.0"]) await install(gateway, folder(component, pluginId, { version }));
  await gateway.call("plugins.setEnabled", { pluginId, enabled: false });
  await gateway.call("plugins.remove", { pluginId });
  assert.deepEqual(await actions(pluginId), [
    "plugin.installed",
    "plugin.updated",
    "plugin.disabled",
    "plugin.removed",
  ]);

  const server = { notes: { command: "true", args: [SECRET], env: { KEY: SECRET } } };
  for (const _ of [1, 2]) await addServers(gateway, server);
  await gateway.call("mcp.servers.remove", { name: "notes" });
  assert.deepEqual(await actions("MCP server"), ["mcp.added", "mcp.updated", "mcp.removed"]);
  assert.deepEqual(await entries(SECRET), []);

  const device = new Device(gateway);
  const { requestId, deviceId } = await device.connect({ socket: PROXIED }).catch((error) => error.details);
  await gateway.call("device.pair.approve", { requestId });
  await device.connect({ socket: PROXIED });
  await until(async () => (await actions(deviceId)).length === 2);
  await gateway.call("device.pair.remove", { deviceId });
  assert.deepEqual(await actions(deviceId), ["device.approved", "sign-in.device", "device.removed"]);
});

test("a token's many connections are one entry, and so are many wrong secrets", async () => {
  const { token } = await gateway.call("tokens.create", { name: "kiosk", scopes: ["operator.read"] });
  for (let turn = 0; turn < 5; turn++) {
    await gateway.connect({ token });
    await gateway.fetch("/routes", { headers: { authorization: `Bearer ${token}` } });
    await assert.rejects(gateway.connect({ token: SECRET }));
  }
  const { code } = await gateway.call("auth.link.create", { token: "kiosk" });
  const signedIn = await (
    await gateway.fetch("/auth/sign-in", { method: "POST", body: JSON.stringify({ code }) })
  ).json();
  await gateway.connect({ token: signedIn.token });
  await gateway.call("tokens.revoke", { name: "kiosk" });
  assert.deepEqual(await actions("kiosk"), ["token.created", "sign-in.token", "sign-in.link", "token.revoked"]);
  assert.deepEqual(await actions("sign-in.refused"), ["sign-in.refused"]);

  const { stdout } = await gateway.cli(["audit", "--json"]);
  for (const secret of [token, code, signedIn.token, gateway.token, SECRET]) assert(!stdout.includes(secret));
  assert.equal(JSON.parse(stdout).entries[0].text, "Revoked the token kiosk");
  assert.match(
    (await gateway.cli(["audit", "--limit", "1"])).stdout,
    /^WHEN.*\n\S+ +operator +token.revoked +Revoked.*\n$/,
  );
});

test("a flood pushes out only the same person's entries of the same action", async () => {
  const { token } = await gateway.call("tokens.create", { name: "flooder", scopes: ["operator.write"] });
  const flooder = await gateway.connect({ token });
  const older = await entries("operator");
  for (let batch = 0; batch < 51; batch++) {
    await Promise.all(
      Array.from({ length: 200 }, () => flooder.call("sessions.create", { permissionMode: "read-only" })),
    );
  }
  const { stdout } = await gateway.cli(["audit", "--json", "--limit", "20000", "--search", "mode.lowered flooder"]);
  assert.equal(JSON.parse(stdout).entries.length, 10_000);
  assert.deepEqual(await entries("operator"), older);
});
