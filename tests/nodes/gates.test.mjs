import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { CANVAS, Node, PROXIED } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { until } from "../support/waiting.mjs";

const config = `[nodes]
allow_commands = ["camera.*", "system.run"]
deny_commands = ["camera.clip"]`;

let gateway;
before(async () => {
  gateway = await Gateway.start({ config });
});
after(() => gateway.stop());

const stoppedAt = (reply, gate, way) =>
  assert.rejects(reply, ({ details, message }) => {
    assert.equal(details.gate, gate);
    assert.match(message, way);
    return true;
  });
const inboxItem = async (id) => (await gateway.call("inbox.list")).items.find((item) => item.id === id);

test("a command passes three gates, and each refusal says how to pass its own", async () => {
  const node = new Node(gateway);
  const options = { socket: PROXIED, commands: ["canvas.hide", "screen.record"] };
  const { requestId } = await node.refusal(options);
  await stoppedAt(node.invoke("canvas.hide"), "pairing", /pegboard nodes pending/);
  await gateway.call("inbox.decide", { id: requestId, decision: "granted" });

  await node.connect(options);
  const { requestId: id } = await node.client.event("node.pair.requested");
  await stoppedAt(node.invoke("canvas.hide"), "approval", new RegExp(`pegboard nodes approve ${id}`));
  assert.deepEqual((await inboxItem(id)).matter.request.commands, options.commands);
  await gateway.call("inbox.decide", { id, decision: "granted" });
  assert.equal((await node.client.event("node.pair.resolved")).decision, "approved");
  assert.equal(await inboxItem(id), undefined);
  const [logged] = (await gateway.call("audit.list", { search: "node.approved" })).entries;
  assert.match(logged.text, new RegExp(`${node.name}.*canvas.hide, screen.record`));

  await stoppedAt(node.invoke("screen.record"), "policy", /allow_commands/);
  await stoppedAt(node.invoke("canvas.present"), "declaration", /it declares: canvas.hide, screen.record/);
  const reply = node.invoke("canvas.hide");
  assert.equal((await node.answer({ ok: true, payloadJSON: "[1]" })).command, "canvas.hide");
  assert.deepEqual((await reply).payload, [1]);
  assert.deepEqual((await node.describe()).commands, ["canvas.hide"]);
});

test("the policy allows canvas.* on desktops, then what config.toml adds, less what it denies", async (t) => {
  const commands = ["camera.clip", "camera.snap", "cameraman.call", "canvas.hide"];
  const passing = async (platform) =>
    (await (await Node.approved(t, gateway, { platform, commands })).describe()).commands;
  for (const platform of ["macOS 15.1", "darwin", "linux", "windows", "win32"]) {
    assert.deepEqual(await passing(platform), ["camera.snap", "canvas.hide"], platform);
  }
  assert.deepEqual(await passing("ios"), ["camera.snap"]);
});

test("declaring more raises a new request and voids the old; a rejection approves nothing", async (t) => {
  const node = await Node.approved(t, gateway, { commands: ["canvas.hide"] });
  await node.connect({ commands: CANVAS });
  const seen = (await node.describe()).pendingRequestId;
  await node.connect({ commands: CANVAS });
  assert.equal((await node.describe()).pendingRequestId, seen);
  await node.connect({ commands: [...CANVAS, "system.run"] });
  await assert.rejects(gateway.call("node.pair.approve", { requestId: seen }), /no such request/);

  const { pendingRequestId: requestId, approvalState } = await node.describe();
  assert.equal(approvalState, "pending-reapproval");
  const writer = await gateway.connect({ scopes: ["operator.pairing", "operator.write"] });
  await assert.rejects(writer.call("node.pair.approve", { requestId }), /operator.admin/);
  await assert.rejects(writer.call("node.invoke", { nodeId: node.id, command: "system.run" }), /operator.admin/);
  await writer.call("node.pair.reject", { requestId });
  await stoppedAt(node.invoke("system.run"), "approval", /rejected/);
  assert.deepEqual((await node.describe()).commands, ["canvas.hide"]);
});

test("only the node that was asked can answer, and only once", async (t) => {
  const [node, other] = [await Node.approved(t, gateway), await Node.approved(t, gateway)];
  const reply = node.invoke("canvas.hide");
  const { id } = await node.nextRequest();
  const answer = (client, nodeId, payload) => client.call("node.invoke.result", { id, nodeId, ok: true, payload });
  await assert.rejects(answer(other.client, node.id, "other"), /only for itself/);
  assert.equal((await answer(other.client, other.id, "other")).ignored, true);
  await assert.rejects(answer(gateway.admin, node.id, "operator"), /unauthorized role: operator/);
  await answer(node.client, node.id, "own");
  assert.equal((await reply).payload, "own");
  assert.equal((await answer(node.client, node.id, "again")).ignored, true);
  for (const client of [other.client, gateway.admin]) {
    assert(!client.events.some(({ event }) => event === "node.invoke.request"));
  }
});

test("a call is cancelled when its time runs out or its caller leaves", async (t) => {
  const node = await Node.approved(t, gateway);
  const cancelled = ({ id }) => node.client.event("node.invoke.cancel", ({ invokeId }) => invokeId === id);
  await assert.rejects(node.invoke("canvas.hide", { timeoutMs: 20 }), /TIMEOUT/);
  await cancelled(await node.nextRequest());
  const caller = await gateway.connect();
  caller.call("node.invoke", { nodeId: node.id, command: "canvas.hide" }).catch(() => {});
  const request = await node.nextRequest();
  caller.close();
  await cancelled(request);
});

test("calls that wait are bounded, and end when the node leaves", async (t) => {
  const node = await Node.approved(t, gateway);
  const replies = Array.from({ length: 32 }, () => node.invoke("canvas.hide"));
  for (const _ of replies) await node.nextRequest();
  await assert.rejects(node.invoke("canvas.hide"), { details: { code: "NODE_BUSY" } });
  await assert.rejects(node.invoke("canvas.hide", { params: "x".repeat(2 ** 20) }), /at most 1 MiB/);
  node.client.close();
  for (const reply of replies) await assert.rejects(reply, /DISCONNECTED/);
  await assert.rejects(node.invoke("canvas.hide"), { details: { code: "NOT_CONNECTED" } });
});

test("a declaration that is not a list of names is refused before it pairs", async () => {
  const node = new Node(gateway);
  await assert.rejects(node.connect({ commands: ["canvas.hide\u001b[2K"] }), /commands: .* must be 1 to 128/);
  await assert.rejects(node.connect({ commands: Array(257).fill("a") }), /at most 256/);
  assert(!(await gateway.call("device.pair.list")).paired.some(({ deviceId }) => deviceId === node.id));
});

test("approvals, names and requests outlast a restart, and go with the pairing", async (t) => {
  const [node, asking] = [await Node.approved(t, gateway), new Node(gateway)];
  await asking.connect();
  const { pendingRequestId } = await asking.describe();
  await gateway.call("node.rename", { nodeId: node.id, displayName: "Kitchen" });
  await gateway.restart();
  assert.equal((await inboxItem(pendingRequestId)).matter.type, "node");
  await node.connect();
  const { displayName, commands } = await node.describe();
  assert.deepEqual([displayName, commands], ["Kitchen", CANVAS]);

  await gateway.call("device.pair.remove", { deviceId: node.id });
  assert.equal(await node.client.closed, 4001);
  await node.connect();
  assert.equal((await node.describe()).approvalState, "pending-approval");
});

test("the commands take a node from its first request to its removal, by name or id", async () => {
  const node = new Node(gateway);
  const nodes = async (...args) => {
    const { code, stdout, stderr } = await gateway.cli(["nodes", ...args]);
    assert.equal(code, 0, stderr);
    return stdout;
  };
  const { requestId } = await node.refusal({ socket: PROXIED });
  assert.match(await nodes("pending"), new RegExp(`${requestId} +${node.name} .* pairing`));
  assert.match(await nodes("approve", requestId), /Approved pairing/);
  await node.connect({ socket: PROXIED });
  const { pendingRequestId } = await node.describe();
  assert.match(await nodes("status"), new RegExp(`pegboard nodes approve ${pendingRequestId}`));
  assert.match((await gateway.cli(["approvals"])).stdout, new RegExp(`${node.name}.* offers .*canvas.hide`));
  assert.match(await nodes("describe", "--node", node.name), /canvas.hide +yes +no +yes/);
  await nodes("reject", node.name);
  await node.connect({ socket: PROXIED });
  await nodes("approve", node.name.toUpperCase());
  assert.deepEqual(JSON.parse(await nodes("describe", "--node", node.id.slice(0, 8), "--json")).commands, CANVAS);

  for (const [args, params] of [
    [["present", "--target", "/a", "--x", "-5", "--width", "300"], { url: "/a", placement: { x: -5, width: 300 } }],
    [["navigate", "/b"], { url: "/b" }],
    [["hide"], null],
  ]) {
    const [, request] = await Promise.all([nodes("canvas", ...args, "--node", node.name), node.answer()]);
    assert.deepEqual([request.command, request.params], [`canvas.${args[0]}`, params]);
  }

  const twin = Object.assign(new Node(gateway), { name: node.name });
  await twin.connect();
  assert.match((await gateway.cli(["nodes", "remove", "--node", node.name])).stderr, /ambiguous/);
  await nodes("remove", "--node", node.id);
  await until(async () => !(await nodes("status", "--json")).includes(node.id));
});

test("the security audit names the commands beyond canvas.*", async (t) => {
  const node = await Node.approved(t, gateway, { commands: [...CANVAS, "system.run", "camera.snap", "sms.send"] });
  const { code, stdout } = await gateway.cli(["security", "audit"]);
  assert.equal(code, 1);
  assert.match(stdout, /beyond canvas\.\*: camera\.\*, system\.run/);
  assert.match(stdout, new RegExp(`run programs.*system.run on ${node.name}`));
  assert.match(stdout, new RegExp(`pass every gate.*camera.snap on ${node.name}`));
  assert.match(stdout, new RegExp(`policy stops.*sms.send on ${node.name}`));
  assert.doesNotMatch(stdout, /canvas.hide/);
});
