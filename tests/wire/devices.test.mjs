import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Device, PROXIED } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";

const READ = ["operator.read"];

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

test("a local device with the operator's token pairs unasked, in either signed form, and keeps one token", async () => {
  const device = new Device(gateway);
  const { deviceToken } = (await device.connect()).hello.auth;
  assert.match(deviceToken, /^[\w-]{43}$/);
  assert.equal((await device.connect({ form: "v2" })).hello.auth.deviceToken, deviceToken);
  await gateway.restart();
  assert.equal((await device.connect({ token: deviceToken })).hello.auth.method, "device-token");
});

test("a device's token is good for that device, with its signature, within its scopes", async () => {
  const device = new Device(gateway);
  const token = (await device.connect()).hello.auth.deviceToken;
  assert.equal((await device.refusal({ token, scopes: ["operator.admin"] })).code, "AUTH_SCOPE_MISMATCH");
  assert.equal((await new Device(gateway).refusal({ token })).code, "AUTH_TOKEN_MISMATCH");
  await assert.rejects(gateway.connect({ token, scopes: READ }), { code: "NOT_PAIRED" });
  assert.equal((await gateway.fetch("/routes", { headers: { authorization: `Bearer ${token}` } })).status, 401);
});

test("each flaw in a proof is named", async () => {
  const flaws = {
    PUBLIC_KEY_INVALID: { publicKey: "short" },
    DEVICE_ID_MISMATCH: { id: "0".repeat(64) },
    NONCE_REQUIRED: { nonce: "" },
    NONCE_MISMATCH: { nonce: "another" },
    SIGNATURE_EXPIRED: { signedAt: Date.now() - 300_000 },
    SIGNATURE_INVALID: { signature: "A".repeat(86) },
  };
  for (const [code, proof] of Object.entries(flaws)) {
    assert.equal((await new Device(gateway).refusal({ proof })).code, `DEVICE_AUTH_${code}`);
  }
});

test("a device behind a proxy waits for an operator, and again when it asks for more", async () => {
  const device = new Device(gateway);
  const { code, requestId } = await device.refusal({ socket: PROXIED });
  assert.equal(code, "PAIRING_REQUIRED");
  await gateway.admin.event("device.pair.requested", (request) => request.requestId === requestId);
  assert.equal((await device.refusal({ socket: PROXIED })).requestId, requestId);
  await gateway.call("device.pair.approve", { requestId });
  await gateway.admin.event("device.pair.resolved", (event) => event.decision === "approved");
  await device.connect({ socket: PROXIED });
  const { paired, pending } = await gateway.call("device.pair.list");
  assert.deepEqual([pending, paired.find(({ deviceId }) => deviceId === device.id).connected], [[], true]);

  const upgrade = await device.refusal({ socket: PROXIED, scopes: ["operator.admin"] });
  assert.equal(upgrade.reason, "scope-upgrade");
  const pairer = await gateway.connect({ scopes: ["operator.pairing"] });
  await assert.rejects(pairer.call("device.pair.approve", { requestId: upgrade.requestId }), { code: "FORBIDDEN" });
  await pairer.call("device.pair.reject", { requestId: upgrade.requestId });
  await assert.rejects(gateway.call("device.pair.approve", { requestId: upgrade.requestId }), /no such request/);
});

test("a named token cannot mint a device token that outlives it, nor learn a wider one", async () => {
  const { token } = await gateway.call("tokens.create", { name: "viewer", scopes: READ });
  assert.equal((await new Device(gateway).refusal({ token })).code, "PAIRING_REQUIRED");
  const device = new Device(gateway);
  await device.connect({ scopes: ["operator.admin"] });
  assert.deepEqual((await device.connect({ token })).hello.auth, { role: "operator", scopes: READ, method: "token" });
});

test("rotating, revoking and removing each end the device's connections and its old token", async () => {
  for (const method of ["device.token.rotate", "device.token.revoke", "device.pair.remove"]) {
    const device = new Device(gateway);
    const client = await device.connect();
    const role = method === "device.pair.remove" ? undefined : "operator";
    const { token } = await gateway.call(method, { deviceId: device.id, role });
    assert.equal(await client.closed, 4001);
    assert.equal((await device.refusal({ token: client.hello.auth.deviceToken })).code, "AUTH_TOKEN_MISMATCH");
    if (method === "device.token.rotate") await device.connect({ token });
  }
});

test("a node can pair but not act as an operator", async () => {
  const device = new Device(gateway);
  const node = await device.connect({ role: "node", scopes: [] });
  await assert.rejects(node.call("sessions.list"), { message: "unauthorized role: node" });
});

test("a request to pair is in the inbox, for those who may decide it", async () => {
  const device = new Device(gateway);
  const { requestId: id } = await device.refusal({ socket: PROXIED });
  const listed = async (client) => (await client.call("inbox.list")).items.find((item) => item.id === id);
  assert.equal((await listed(gateway)).matter.request.deviceId, device.id);
  const approver = await gateway.connect({ scopes: ["operator.approvals"] });
  assert.equal(await listed(approver), undefined);
  await assert.rejects(approver.call("inbox.decide", { id, decision: "granted" }), /operator.pairing/);
  await gateway.call("inbox.decide", { id, decision: "granted" });
  await device.connect({ socket: PROXIED });
  assert.equal(await listed(gateway), undefined);
});
