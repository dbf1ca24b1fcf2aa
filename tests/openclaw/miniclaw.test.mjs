// A client that connects, and reads, as MiniClaw UI does.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, sign } from "node:crypto";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const CLIENT = { id: "openclaw-control-ui", version: "1.0.0", platform: "linux", mode: "webchat" };
const INVENTED = ["subscribe", "unsubscribe", "list", "history", "send", "reset", "create"];
const SCOPES = ["operator.read", "operator.write", "operator.admin", ...INVENTED.map((name) => `sessions.${name}`)];

let gateway;
let model;
before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

/** With a device, it signs the token that OpenClaw once gave it, which means nothing here. */
async function miniclaw({ hasDevice, token = gateway.token }) {
  const client = await gateway.open({ origin: gateway.origin });
  const params = gateway.connectParams({ token, client: CLIENT, scopes: SCOPES, caps: ["tool-events", "llm-events"] });
  if (hasDevice) {
    const keys = generateKeyPairSync("ed25519");
    const publicKey = keys.publicKey.export({ format: "jwk" }).x;
    const id = createHash("sha256").update(Buffer.from(publicKey, "base64url")).digest("hex");
    const [signedAt, { nonce }] = [Date.now(), client.challenge];
    params.auth.deviceToken = "from-openclaw";
    const text = ["v3", id, CLIENT.id, CLIENT.mode, "operator", SCOPES, signedAt, "from-openclaw", nonce, "linux", ""];
    const signature = sign(null, Buffer.from(text.join("|")), keys.privateKey).toString("base64url");
    params.device = { id, publicKey, signature, signedAt, nonce };
  }
  await client.call("connect", { ...params, userAgent: "miniclaw-ui/1.5" });
  return client;
}

for (const hasDevice of [false, true]) {
  test(`${hasDevice ? "with" : "without"} a device, it is admitted by its token and sees sessions and tools`, async () => {
    await assert.rejects(miniclaw({ hasDevice, token: "wrong" }), /token is wrong/);
    const client = await miniclaw({ hasDevice });
    // It would take any reply with this field for the whole list.
    assert.equal((await client.call("sessions.subscribe")).sessions, undefined);
    const { key } = await client.call("sessions.create", { key: `agent:main:mini-${hasDevice}` });
    assert.ok((await client.call("sessions.list")).sessions.some((row) => row.key === key && row.sessionId));

    model.script({ tools: [{ name: "dashboard", args: { action: "read" } }] }, "It is empty.");
    await client.call("sessions.send", { key, message: "Look" });
    const tool = async (phase) =>
      (await client.event("agent", ({ stream, data }) => stream === "tool" && data.phase === phase)).data;
    const [start, end] = [await tool("start"), await tool("result")];
    assert.deepEqual([start.name, start.args, end.toolCallId], ["dashboard", { action: "read" }, start.toolCallId]);
    assert.equal(end.result.content[0].type, "text");
    const { session } = await client.event(
      "session.message",
      ({ message }) => message.content[0].text === "It is empty.",
    );
    assert.deepEqual([session.inputTokens, session.outputTokens, session.totalTokens], [20, 10, 10]);

    await client.call("sessions.abort", { key });
    await client.call("sessions.reset", { key, reason: "new" });
    await client.call("sessions.delete", { key });
    assert.equal((await client.event("sessions.changed", ({ state }) => state === "deleted")).sessionKey, key);
  });
}
