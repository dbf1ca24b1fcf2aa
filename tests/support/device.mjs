// Clients that sign in with a key of their own.
import assert from "node:assert/strict";
import { createHash, generateKeyPairSync, sign } from "node:crypto";

/** Socket options that make a client look as if it came from another machine. */
export const PROXIED = { headers: { "x-forwarded-for": "203.0.113.9" } };
export const CANVAS = ["canvas.hide", "canvas.navigate", "canvas.present"];

export class Device {
  keys = generateKeyPairSync("ed25519");
  publicKey = this.keys.publicKey.export({ format: "jwk" }).x;
  id = createHash("sha256").update(Buffer.from(this.publicKey, "base64url")).digest("hex");

  constructor(gateway) {
    this.gateway = gateway;
  }

  async connect({ scopes = ["operator.read"], role = "operator", form = "v3", proof, socket, ...rest } = {}) {
    const client = await this.gateway.open(socket);
    const params = this.gateway.connectParams({ scopes, role, ...rest });
    const { nonce, ts } = client.challenge;
    const signedAt = proof?.signedAt ?? ts;
    const { id, mode, platform, deviceFamily = "" } = params.client;
    const common = [form, this.id, id, mode, role, scopes.join(), signedAt, params.auth.token, nonce];
    const text = [...common, ...(form === "v3" ? [platform, deviceFamily].map((part) => part.toLowerCase()) : [])].join(
      "|",
    );
    const signature = sign(null, Buffer.from(text), this.keys.privateKey).toString("base64url");
    const device = { id: this.id, publicKey: this.publicKey, signature, signedAt, nonce, ...proof };
    client.hello = await client.call("connect", { ...params, device });
    return client;
  }

  /** Resolves with the details of its refusal. */
  refusal(options) {
    return this.connect(options).then(
      () => assert.fail("it was admitted"),
      (error) => error.details,
    );
  }
}

export class Node extends Device {
  name = `Desk ${this.id.slice(0, 6)}`;
  #taken = new Set();

  /** Connected, with its commands approved, and removed when the test ends. */
  static async approved(t, gateway, options) {
    const node = new Node(gateway);
    await node.connect(options);
    await node.approve();
    t.after(() => gateway.call("node.pair.remove", { nodeId: node.id }).catch(() => {}));
    return node;
  }

  async connect({ commands = CANVAS, platform = "linux", deviceFamily, ...rest } = {}) {
    const client = { id: "node-host", mode: "node", version: "1.0.0", platform, deviceFamily, displayName: this.name };
    this.client = await super.connect({ role: "node", scopes: [], caps: ["canvas"], commands, client, ...rest });
    return this.client;
  }

  describe() {
    return this.gateway.call("node.describe", { nodeId: this.id });
  }

  async approve() {
    return this.gateway.call("node.pair.approve", { requestId: (await this.describe()).pendingRequestId });
  }

  /** The operator's side of a command. It may be awaited after it has failed. */
  invoke(command, rest) {
    const reply = this.gateway.call("node.invoke", { nodeId: this.id, command, ...rest });
    reply.catch(() => {});
    return reply;
  }

  async nextRequest() {
    const request = await this.client.event("node.invoke.request", ({ id }) => !this.#taken.has(id));
    this.#taken.add(request.id);
    return { ...request, params: JSON.parse(request.paramsJSON) };
  }

  /** Answers the next command, and resolves with what it was. */
  async answer(result = { ok: true }) {
    const request = await this.nextRequest();
    await this.client.call("node.invoke.result", { id: request.id, nodeId: this.id, ...result });
    return request;
  }

  async surface() {
    return (await this.client.call("node.pluginSurface.refresh", { surface: "canvas" })).pluginSurfaceUrls.canvas;
  }
}
