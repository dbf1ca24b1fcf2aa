// How `pegboard attach` finds its way in, and where it will not send what it finds.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync, X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Gateway, pegboard } from "../support/gateway.mjs";
import { SHARED_DATABASE, user, writeFiles, writeTables } from "../support/openclaw-state.mjs";
import { endsWith, keyAt, MockSource, reaches, scratch, sourceOf } from "./support.mjs";

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

const NO_SECRETS = { OPENCLAW_TOKEN: "", OPENCLAW_GATEWAY_TOKEN: "", OPENCLAW_GATEWAY_PORT: "" };
const attach = (folder, args, env) =>
  gateway.cli(["attach", ...args], { env: { ...NO_SECRETS, OPENCLAW_STATE_DIR: folder, ...env } });
const settings = ({ port, token }, more) => ({ "openclaw.json": { gateway: { port, auth: { token }, ...more } } });

function newDevice() {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  return { pem: privateKey.export({ type: "pkcs8", format: "pem" }), x: publicKey.export({ format: "jwk" }).x };
}

test("it finds the port, the token and the device in the legacy files", async (t) => {
  const [source, device] = [await MockSource.start(t), newDevice()];
  const folder = scratch(t, {
    "openclaw.json": `\ufeff// Mine\r\n{ gateway: { port: ${source.port}, auth: { token: '\${MY_TOKEN}' }, }, }\r\n`,
    ".env": `MY_TOKEN=stale\r\nMY_TOKEN="${source.token}" # since May\r\n`,
    "identity/device.json": { version: 1, privateKeyPem: device.pem },
  });
  const { stdout, stderr } = await attach(folder, []);
  assert.match(stdout, /Attached ws:.* as openclaw\./, stderr);
  assert.equal(source.asked("connect")[0].params.device.publicKey, device.x);
  await reaches(gateway, "openclaw", "connected");
  const listed = await gateway.cli(["sources", "--json"]);
  assert.match(listed.stdout, /"connected"/);
  assert.ok(!listed.stdout.includes(source.token));

  const other = await MockSource.start(t);
  assert.match((await attach(folder, [other.url], { OPENCLAW_TOKEN: other.token })).stdout, /as openclaw-2\./);
  assert.match((await attach(folder, [])).stdout, /as openclaw\./);
});

test("with no shared token, it uses the device and its token from SQLite", async (t) => {
  const [source, device, folder] = [await MockSource.start(t), newDevice(), scratch(t)];
  writeTables(join(folder, SHARED_DATABASE), {
    device_identities: [{ identity_key: "primary", device_id: "d", private_key_pem: device.pem }],
    device_auth_tokens: [{ device_id: "d", role: "operator", token: source.token, scopes_json: '["operator.read"]' }],
  });
  const { code, stderr } = await attach(folder, [source.url, "--name", "stored"]);
  assert.equal(code, 0, stderr);
  const { params } = source.asked("connect")[0];
  assert.deepEqual([params.device.publicKey, params.scopes], [device.x, ["operator.read"]]);
});

test("a token on disk goes to another host only if that is meant", async (t) => {
  const source = await MockSource.start(t);
  // Our own listener, under an address that does not count as this machine's.
  const elsewhere = `ws://[::ffff:127.0.0.1]:${source.port}`;
  const folder = scratch(t, settings(source));
  const refused = await attach(folder, [elsewhere], { OPENCLAW_GATEWAY_TOKEN: source.token });
  assert.match(refused.stderr, /is another machine.*OPENCLAW_TOKEN/);
  assert.deepEqual([refused.code, source.requests], [1, []]);

  await attach(folder, [elsewhere], { OPENCLAW_TOKEN: "another" });
  writeFiles(folder, settings(source, { remote: { url: elsewhere, token: "for the remote" } }));
  await attach(folder, [elsewhere]);
  assert.ok(!JSON.stringify(source.requests).includes(source.token));
});

test("with a fingerprint to check, no token goes out unencrypted", async (t) => {
  const source = await MockSource.start(t);
  const args = [`127.0.0.1:${source.port}`, "--fingerprint", "ab".repeat(32)];
  assert.match((await attach(scratch(t, settings(source)), args)).stderr, /give a wss:\/\/ address/);
  assert.deepEqual(source.requests, []);
});

test("settings that nest without end are refused, and a refusal cannot steer the terminal", async (t) => {
  const nested = (depth) => scratch(t, { "openclaw.json": '["]",'.repeat(depth) });
  assert.match((await attach(nested(100_000), [])).stderr, /openclaw\.json: it has more than 10000 opening brackets/);
  const deepest = await attach(nested(10_000), []);
  assert.deepEqual([deepest.code, deepest.stderr.includes("openclaw.json: ")], [1, true]);

  const source = await MockSource.start(t);
  source.objection = () => ({ code: "INVALID_REQUEST", message: "No\u001b[2J" });
  assert.match((await attach(scratch(t, settings(source)), [])).stderr, /OpenClaw says: No \[2J/);
});

test("a wrong token, or nothing listening, is explained and saves nothing", async (t) => {
  const [source, folder] = [await MockSource.start(t), scratch(t)];
  const args = [source.url, "--name", "never"];
  assert.match((await attach(folder, args, { OPENCLAW_TOKEN: "wrong" })).stderr, /TOKEN_MISMATCH.*OPENCLAW_TOKEN/);
  source.halt();
  assert.match((await attach(folder, args)).stderr, /Is OpenClaw running\?/);
  assert.match((await attach(folder, [gateway.origin])).stderr, /is a Pegboard/);
  assert.equal(await sourceOf(gateway, "never"), undefined);
});

test("a device that must be approved says how, and connects once it is", async (t) => {
  const source = await MockSource.start(t);
  const waiting = { code: "NOT_PAIRED", message: "no", details: { code: "PAIRING_REQUIRED", requestId: "req-1" } };
  source.objection = () => waiting;
  const { stdout } = await attach(scratch(t, settings(source)), ["--name", "paired"]);
  assert.match(stdout, /openclaw devices approve req-1/);
  const { id } = source.asked("connect").find(({ params }) => params.device).params.device;
  source.objection = ({ device }) => (device?.id === id ? undefined : waiting);
  await reaches(gateway, "paired", "connected");
});

test("over wss, a self-signed certificate is trusted only by its fingerprint or from OpenClaw's folder", async (t) => {
  const folder = scratch(t);
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=claw -keyout key -out cert";
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "ignore" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(folder, name)));
  const source = await MockSource.start(t, { key, cert });
  source.add("main", [user("In private")]);
  writeFiles(folder, settings(source, { tls: { enabled: true } }));
  for (const args of [[], ["--fingerprint", "0".repeat(64)]]) {
    assert.match((await attach(folder, args)).stderr, /not trusted.*--fingerprint [0-9a-f]{64}/);
  }
  assert.deepEqual(source.requests, []);
  const { fingerprint256 } = new X509Certificate(cert);
  assert.equal((await attach(folder, ["--name", "tls", "--fingerprint", fingerprint256])).code, 0);
  await endsWith(gateway, keyAt("tls"), "In private");
  writeFiles(folder, { "gateway/tls/gateway-cert.pem": cert });
  assert.match((await attach(folder, [])).stdout, /as tls\./);
});

test("when OpenClaw holds our port, start-up gives commands that work, and --mcp a token for the boards", async (t) => {
  const [source, ours] = [await MockSource.start(t), new Gateway()];
  source.add("main", [user("Here first")]);
  const env = { ...NO_SECRETS, ...ours.env, PEGBOARD_PORT: String(source.port) };
  env.OPENCLAW_STATE_DIR = scratch(t, settings(source));
  const { code, stderr } = await pegboard(["serve"], { env });
  assert.equal(code, 1);
  const [, url, port] = /OpenClaw is using port.*pegboard attach (\S+)\s+pegboard --port (\d+)/s.exec(stderr);

  const { stdout } = await pegboard(["attach", url, "--mcp"], { env });
  assert.ok(!JSON.stringify(source.requests).includes(ours.token));
  ours.port = Number(port);
  await ours.serve();
  t.after(() => ours.stop());
  await endsWith(ours, keyAt("openclaw"), "Here first");

  const server = JSON.parse(/openclaw mcp set pegboard '(.*)'/.exec(stdout)[1]);
  assert.equal(server.url, `${ours.origin}/mcp?session=${keyAt("openclaw")}`);
  const token = server.headers.Authorization.replace("Bearer ", "");
  assert.equal((await ours.invoke("dashboard", { action: "read" }, { token })).status, 200);
});
