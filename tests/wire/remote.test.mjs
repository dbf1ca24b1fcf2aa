// HTTPS, listening beyond loopback, and connections that never sign in.
import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { get } from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { after, before, test } from "node:test";
import WebSocket from "ws";
import { selfSigned } from "../support/certificate.mjs";
import { Client } from "../support/client.mjs";
import { Gateway } from "../support/gateway.mjs";

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

const save = (name, text) => writeFileSync(join(gateway.stateDir, name), text);

/** Rejects unless the gateway shows this very certificate. */
function statusOverTls(ca) {
  const options = { ca, agent: false, auth: `:${gateway.token}` };
  return new Promise((resolve, reject) => {
    const answered = (response) => resolve(response.resume().statusCode);
    get(`https://127.0.0.1:${gateway.port}/api/status`, options, answered).on("error", reject);
  });
}

test("idle connections are bounded, and push out neither a client that has signed in nor one that comes to", async () => {
  const silent = await gateway.open();
  const idlers = Array.from({ length: 600 }, () => connect(gateway.port, "127.0.0.1").on("error", () => {}));
  const firstGone = once(idlers[0].resume(), "close");
  await Promise.all(idlers.map((idler) => once(idler, "connect")));
  await Promise.all([firstGone, silent.closed]);
  const late = await gateway.connect();
  for (const client of [gateway.admin, late]) assert.equal((await client.call("health")).ok, true);
  for (const idler of idlers) idler.destroy();
});

test("it refuses to start beyond loopback in the clear, or with a certificate that it cannot use", async () => {
  await gateway.halt();
  const refusal = async (...flags) => (await gateway.cli(["serve", ...flags])).stderr;
  assert.match(await refusal("--bind", "lan"), /without TLS.*fullchain\.pem.*--behind-proxy/);
  assert.match(await refusal("--behind-proxy", "example.test"), /proxy's address/);
  assert.match(await refusal("--behind-proxy", "https://example.test/api"), /path of its own/);
  save("fullchain.pem", selfSigned().cert);
  assert.match(await refusal(), /privkey\.pem.*needs both/);
  save("privkey.pem", "nonsense");
  assert.match(await refusal(), /privkey\.pem: it holds no private key/);
  save("privkey.pem", selfSigned().key);
  assert.match(await refusal(), /does not go with fullchain\.pem/);
  for (const name of ["fullchain.pem", "privkey.pem"]) rmSync(join(gateway.stateDir, name));
  await gateway.serve();
});

test("behind a proxy, a client is given URLs at the address that it called", async () => {
  await gateway.halt();
  await gateway.serve("--behind-proxy", "https://proxy.test/team");
  const base = async (client) =>
    (await client.call("plugin.surface.refresh", { surface: "canvas" })).pluginSurfaceUrls.canvas.split("/__")[0];
  const proxied = await gateway.connect({}, { headers: { "x-forwarded-for": "203.0.113.9" } });
  assert.deepEqual([await base(gateway.admin), await base(proxied)], [gateway.origin, "https://proxy.test/team"]);
});

test("it speaks HTTPS with a certificate in its folder, and takes up a renewed one once both files are there", async () => {
  const [first, renewed] = [selfSigned(), selfSigned()];
  save("fullchain.pem", `\ufeff${first.cert.replaceAll("\n", "\r\n")}`);
  save("privkey.pem", first.key);
  await gateway.restart();
  assert.match(gateway.output, /listening on https:/);
  assert.equal(await statusOverTls(first.cert), 200);
  const client = new Client(new WebSocket(`wss://127.0.0.1:${gateway.port}`, { ca: first.cert }));
  await client.event("connect.challenge");
  await client.call("connect", gateway.connectParams());
  const { pluginSurfaceUrls } = await client.call("plugin.surface.refresh", { surface: "canvas" });
  assert(pluginSurfaceUrls.canvas.startsWith(`https://127.0.0.1:${gateway.port}/__openclaw__/cap/`));

  save("fullchain.pem", renewed.cert);
  assert.equal(await statusOverTls(first.cert), 200);
  save("privkey.pem", renewed.key);
  assert.equal(await statusOverTls(renewed.cert), 200);
  assert.equal((await client.call("health")).ok, true);
  assert.equal((await gateway.cli(["call", "health"])).code, 0);
  client.close();
});
