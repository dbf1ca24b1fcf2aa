// An operator's life with a plugin, from the command line.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { after, test } from "node:test";
import { BINARY, Gateway } from "../support/gateway.mjs";
import {
  altered,
  build,
  folder,
  handle,
  inspect,
  installAs,
  listen,
  manifest,
  pin,
  temporaryFolder,
  until,
} from "./support.mjs";

const [puppet, butler] = [await build("puppet"), await build("butler")];
const keys = temporaryFolder();
const [key, cert] = [join(keys, "key.pem"), join(keys, "cert.pem")];
const selfSigned = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test
  -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE`;
execFileSync("openssl", [...selfSigned.split(/\s+/), "-keyout", key, "-out", cert], { stdio: "ignore" });
const gateway = await Gateway.start({ env: { SSL_CERT_FILE: cert } });
after(() => gateway.stop());

/** Runs `pegboard plugin …`, which must end as `succeeds` says, and resolves with all that it printed. */
async function cli(args, { succeeds = true, ...options } = {}) {
  const { code, stdout, stderr } = await gateway.cli(["plugin", ...args], options);
  assert.equal(code === 0, succeeds, stdout + stderr);
  return stdout + stderr;
}

const installed = async (id) => JSON.parse(await cli(["list", "--json"])).plugins.find((plugin) => plugin.id === id);

test("install shows the source, digest and rights, and goes ahead only on a yes", async () => {
  const source = folder(puppet, "asker", { asks: 'storage = true\nhttp = ["https://api.example"]' });
  const { digest } = await inspect(gateway, source);
  for (const input of ["", "n\n"]) {
    const shown = await cli(["install", "."], { cwd: source, input, succeeds: false });
    for (const fact of [source, digest, "Keep its own data", "Send requests to https://api.example"]) {
      assert.ok(shown.includes(fact), shown);
    }
  }
  await cli(["install", source, "--yes", "--digest", "0".repeat(64)], { succeeds: false });
  assert.equal(await installed("asker"), undefined);

  assert.match(
    await cli(["install", source], { input: "y\n" }),
    /Installed asker 1\.0\.0: enabled.*feed +asker\.look/s,
  );
  assert.deepEqual(await handle(gateway, "asker").run(), []);
  assert.match(await cli(["list"]), /^asker +1\.0\.0 +enabled +installed$/m);
  assert.match(await cli(["show", "asker"]), /Calls +\d+ \(0 errors, 0 denials\)\n +Latency/);
  assert.match(await cli(["disable", "asker"]), /asker 1\.0\.0: disabled/);
  assert.match(await cli(["enable", "asker"]), /asker 1\.0\.0: enabled/);
  assert.match(await cli(["enable", "askr"], { succeeds: false }), /unknown plugin "askr".*asker/);
});

test("what is installed is what was reviewed, whatever the folder holds by then", async () => {
  const source = folder(puppet, "switched");
  const { digest } = await inspect(gateway, source);
  writeFileSync(join(source, "plugin.toml"), manifest("switched", { asks: "files = true" }));
  const { plugin } = await gateway.call("plugins.install", { digest });
  assert.deepEqual([plugin.digest, plugin.permissions], [digest, []]);
});

test("an update asks again with the difference, and one command rolls it back", async () => {
  const plugin = await installAs(gateway, puppet, "grower", { asks: "storage = true\nscratch = true" });
  await plugin.run({ do: "set", key: "k", value: "kept" });
  assert.match(await cli(["rollback", "grower"], { succeeds: false }), /no earlier version/);
  const { digest } = await plugin.show();

  const update = folder(puppet, "grower", { version: "2.0.0", asks: "storage = true\nboards = true" });
  const shown = await cli(["install", update], { succeeds: false });
  assert.match(
    shown,
    new RegExp(`replaces version 1\\.0\\.0.*${digest}.*\\+ See its own widgets.*- Remember things`, "s"),
  );
  await assert.rejects(plugin.run({ do: "widgets" }), /not granted/);

  await cli(["install", update, "--yes"]);
  await cli(["install", update]);
  assert.deepEqual(await plugin.run({ do: "widgets" }, { do: "get", key: "k" }), [[], "kept"]);

  await gateway.restart();
  assert.match(await cli(["rollback", "grower"]), /Went back to grower 1\.0\.0/);
  assert.equal((await plugin.show()).digest, digest);
  await assert.rejects(plugin.run({ do: "widgets" }), /not granted/);
});

test("other bytes under the same version and rights need a new decision", async () => {
  const plugin = await installAs(gateway, puppet, "shifty");
  const { digest } = await plugin.show();
  const source = folder(puppet, "shifty", { files: { "assets/more.js": "1" } });
  const shown = await cli(["install", source], { succeeds: false });
  for (const fact of [source, (await inspect(gateway, source)).digest]) assert.ok(shown.includes(fact), shown);
  assert.equal((await plugin.show()).digest, digest);
});

test("a failed update leaves the old version running", async () => {
  await installAs(gateway, butler, "butler");
  const widget = await pin(gateway, { kind: "html", html: "<p>x</p>" }, { tools: ["butler.hello"] });
  const broken = folder(altered(butler, "mood=calm", "mood=fail"), "butler", { version: "2.0.0" });
  assert.match(await cli(["install", broken, "--yes"], { succeeds: false }), /no gloves/);
  assert.equal((await installed("butler")).version, "1.0.0");
  assert.equal(await widget.read("butler.hello"), "Good morning");
});

test("a URL needs HTTPS and the right digest", async (t) => {
  const packed = join(temporaryFolder(), "remote.tar.gz");
  const [digest] = /[0-9a-f]{64}/.exec(await cli(["pack", folder(puppet, "remote"), "--out", packed]));
  const secure = (answer) => createServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer);
  const plain = await listen(t, (_, response) => response.end(readFileSync(packed)));
  const { port } = await listen(
    t,
    ({ url }, response) =>
      url === "/moved" ? response.writeHead(302, { location: plain.origin }).end() : response.end(readFileSync(packed)),
    secure,
  );
  const url = `https://127.0.0.1:${port}/remote.tar.gz`;
  const refusals = [
    [[url], /needs --digest/],
    [[url, "--digest", "0".repeat(64)], new RegExp(`digest is ${digest}, not`)],
    [[plain.origin, "--digest", digest], /only over https/],
    [[`https://127.0.0.1:${port}/moved`, "--digest", digest], /cannot download/],
  ];
  for (const [args, message] of refusals)
    assert.match(await cli(["install", ...args, "--yes"], { succeeds: false }), message);
  assert.deepEqual(plain.requests, []);
  await cli(["install", `${url}?signature=private`, "--digest", `sha256:${digest}`, "--yes"]);
  assert.equal((await installed("remote")).source, url);
});

test("config sets typed values, and takes a secret only from standard input", async (t) => {
  const api = await listen(t, (_, response) => response.end());
  const asks = `http = ["${api.origin}"]
[settings]
size = { type = "integer", default = 5 }
code = { type = "string" }
token = { type = "secret", send_to = "${api.origin}", header = "X-Key" }`;
  const plugin = await installAs(gateway, puppet, "tuned", { asks });
  assert.match(await cli(["config", "tuned", "token=visible"], { succeeds: false }), /pipe its value in/);
  assert.match(await cli(["config", "tuned", "size=big"], { succeeds: false }), /size: must be a whole number/);
  const shown = await cli(["config", "tuned", "size=7", "code=12", "token"], { input: "\ufeffhush-hush\r\n" });
  assert.match(shown, /token +secret +\(set\)/);
  assert.deepEqual((await plugin.run({ do: "settings" }, { do: "fetch", url: api.origin }))[0], {
    size: 7,
    code: "12",
  });
  assert.equal(api.requests[0].headers["x-key"], "hush-hush");
  assert.match(await cli(["config", "tuned", "size="]), /size +integer +5 \(default\)/);
});

test("logs shows a panic with its source line, and follows", async (t) => {
  const plugin = await installAs(gateway, puppet, "noisy");
  await assert.rejects(plugin.run({ do: "panic" }));
  assert.match(await cli(["logs", "noisy"]), /^\d\d:\d\d:\d\dZ error method run crashed: .*steps\.rs:\d+/m);

  const follower = spawn(BINARY, ["plugin", "logs", "noisy", "--follow"], { env: { ...process.env, ...gateway.env } });
  t.after(() => follower.kill());
  let printed = "";
  follower.stdout.on("data", (data) => (printed += data));
  await until(() => printed.includes("crashed"));
  await plugin.run({ do: "log", text: "still here", times: 1 });
  await until(() => printed.includes("still here"));
  assert.equal(printed.match(/crashed/g).length, 1);
});

test("remove asks before it deletes data, and never keeps a secret", async () => {
  const asks = `storage = true\nfiles = true\nhttp = ["https://api.example"]
[settings]\ntoken = { type = "secret", send_to = "https://api.example", header = "X-Key" }`;
  const reinstall = () => installAs(gateway, puppet, "leaver", { asks });
  const plugin = await reinstall();
  await plugin.configure({ token: "hush-hush" });
  await plugin.run({ do: "set", key: "k", value: 1 }, { do: "write", path: "f", text: "2" });
  await cli(["remove", "leaver", "--delete-data"], { succeeds: false });

  for (const [args, input] of [[["--yes"]], [[], "y\nn\n"]]) {
    assert.match(await cli(["remove", "leaver", ...args], { input }), /kept its data/);
    assert.equal(await installed("leaver"), undefined);
    await reinstall();
    assert.deepEqual(await plugin.run({ do: "get", key: "k" }, { do: "read", path: "f" }), [1, "2"]);
  }
  assert.equal((await plugin.call("show")).settings[0].isSet, false);

  assert.match(await cli(["remove", "leaver"], { input: "y\ny\n" }), /deleted its data.*Also delete its 4\.0 KiB/s);
  assert.ok(!existsSync(join(gateway.stateDir, "plugins/files/leaver")));
  await reinstall();
  assert.deepEqual(await plugin.run({ do: "get", key: "k" }), [null]);
});

test("compiled code is reused and repaired, and a damaged package affects only its plugin", async (t) => {
  const home = temporaryFolder();
  const own = await Gateway.start({ env: { XDG_CACHE_HOME: home, HOME: home } });
  t.after(() => own.stop());
  for (const { id } of (await own.call("plugins.list")).plugins) await handle(own, id).enable(false);
  await own.restart();
  const compiled = () => readdirSync(home, { recursive: true }).filter((name) => name.endsWith(".cwasm"));
  const before = compiled();
  const [sound, damaged] = [await installAs(own, puppet, "sound"), await installAs(own, puppet, "damaged")];
  const code = join(
    home,
    compiled().find((name) => !before.includes(name)),
  );
  const { mtimeMs } = statSync(code);
  await own.restart();
  await sound.run();
  assert.equal(statSync(code).mtimeMs, mtimeMs);

  writeFileSync(join(own.stateDir, "plugins/packages", `${(await damaged.show()).digest}.tar.gz`), "rot");
  await own.halt();
  writeFileSync(code, readFileSync(code).fill(0, 10_000, 20_000));
  await own.serve();
  assert.deepEqual(await sound.run(), []);
  await own.fetch("/plugins/damaged/assets/index.html");
  const { state, error } = await damaged.show();
  assert.equal(state, "error");
  assert.match(error, /not a whole \.tar\.gz/);
  await installAs(own, puppet, "damaged");
  assert.deepEqual(await damaged.run(), []);
});
