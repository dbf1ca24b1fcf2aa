// Looking after an installation: health, the audit, the doctor, backups, completions and the service.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { selfSigned } from "../support/certificate.mjs";
import { decide, html, put } from "../support/content.mjs";
import { Gateway, pegboard } from "../support/gateway.mjs";

async function start(t, options) {
  const gateway = await Gateway.start(options);
  t.after(() => gateway.stop());
  return gateway;
}

function scratch(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), "pegboard-"));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

/** The exit code, and each finding above `info` as "severity check". */
async function findings(gateway, args, options) {
  const { code, stdout } = await gateway.cli([...args, "--json"], options);
  const all = JSON.parse(stdout).findings;
  const serious = all
    .filter(({ severity }) => severity !== "info")
    .map(({ severity, check }) => `${severity} ${check}`);
  return { code, serious, text: JSON.stringify(all) };
}

test("health tells by its exit code whether the gateway answers", async (t) => {
  const gateway = await start(t);
  assert.match((await gateway.cli(["health"])).stdout, /^OK/);
  assert.equal(JSON.parse((await gateway.cli(["health", "--json"])).stdout).ok, true);
  await gateway.halt();
  assert.equal((await gateway.cli(["health"])).code, 1);
});

test("the audit passes a new gateway, and finds each risk that is added", async (t) => {
  const gateway = await start(t);
  const audit = (flags = [], options = {}) => findings(gateway, ["security", "audit", ...flags], options);
  assert.deepEqual(await audit(), { code: 0, serious: [], text: "[]" });
  assert.deepEqual((await audit([], { env: { PEGBOARD_TOKEN: "secret" } })).serious, ["warning weak-token"]);
  assert.deepEqual((await audit(["--bind", "lan"])).serious, ["critical exposure"]);
  assert.deepEqual((await audit(["--behind-proxy", "http://board.test"])).serious, ["critical exposure"]);

  const key = await gateway.session();
  const declared = { netOrigins: ["https://out.test"], tools: ["sessions.list"] };
  const widget = await put(gateway, key, "leaky", html("<p>"), { declared });
  assert.equal((await audit()).code, 0);
  await decide(gateway, key, widget);
  const full = await gateway.session("full");
  const { key: pem, cert } = selfSigned(5);
  fs.writeFileSync(join(gateway.stateDir, "fullchain.pem"), cert);
  fs.writeFileSync(join(gateway.stateDir, "privkey.pem"), pem, { mode: 0o644 });
  await gateway.halt();
  const { code, serious, text } = await audit();
  assert.deepEqual(serious, ["warning tls", "warning file-modes", "warning full-access", "warning broad-grants"]);
  assert(code === 1 && text.includes(full) && text.includes(`leaky in ${key}`));
});

test("the doctor names what is wrong, mends modes, and deletes nothing", async (t) => {
  const gateway = await start(t);
  const inFolder = (name) => join(gateway.stateDir, name);
  assert.equal((await findings(gateway, ["doctor"])).code, 0);
  fs.chmodSync(gateway.stateDir, 0o755);
  fs.chmodSync(inFolder("pegboard.sqlite"), 0o644);
  assert.deepEqual((await findings(gateway, ["doctor"])).serious, ["critical file-modes", "warning file-modes"]);
  assert.equal((await findings(gateway, ["doctor", "--fix"])).code, 0);
  assert.equal(fs.statSync(inFolder("pegboard.sqlite")).mode & 0o777, 0o600);

  await gateway.halt();
  for (const name of fs.readdirSync(gateway.stateDir)) if (/-(wal|shm)$/.test(name)) fs.rmSync(inFolder(name));
  fs.writeFileSync(inFolder("pegboard.sqlite"), "damaged ".repeat(1000));
  fs.writeFileSync(inFolder("config.toml"), "\nprot = 1");
  const { code, serious, text } = await findings(gateway, ["doctor", "--fix"]);
  assert.deepEqual([code, serious], [1, ["critical config", "critical database"]]);
  assert.match(text, /line 2.*prot/);
  assert.equal(fs.readFileSync(inFolder("pegboard.sqlite"), "utf8"), "damaged ".repeat(1000));
});

test("a backup taken during writes restores all that was acknowledged, and keeps what it replaces", async (t) => {
  const gateway = await start(t, { config: 'default_permission_mode = "read-only"' });
  const file = join(scratch(t), "my backup.tar.gz");
  const note = join("workspaces/main", "é".repeat(80), ".draft-note.txt");
  fs.mkdirSync(join(gateway.stateDir, note, ".."), { recursive: true });
  fs.writeFileSync(join(gateway.stateDir, note), "kept");
  const { token } = await gateway.call("tokens.create", { name: "kept", scopes: ["operator.read"] });
  await put(gateway, "main", "before");
  await put(gateway, "main", "busy");
  let saved;
  gateway.cli(["backup", file]).then((outcome) => (saved = outcome));
  while (!saved) await put(gateway, "main", "busy", html(`<p>${Math.random()}`));
  assert.equal(saved.code, 0, saved.stderr);
  assert.equal(fs.statSync(file).mode & 0o777, 0o600);
  assert.match((await gateway.cli(["backup", file])).stderr, /exists already/);
  await put(gateway, "main", "after");
  assert.match((await gateway.cli(["restore", file])).stderr, /stop it first/);

  await gateway.halt("SIGKILL");
  const cut = `${file}.cut`;
  fs.writeFileSync(cut, fs.readFileSync(file).subarray(0, -4));
  assert.match((await gateway.cli(["restore", cut])).stderr, /nothing was changed.*not a whole backup/);
  fs.rmSync(join(gateway.stateDir, note));
  const aside = /kept in (.*)\./.exec((await gateway.cli(["restore", file])).stdout)[1];
  await gateway.serve();
  const reader = await gateway.connect({ token });
  assert.deepEqual(
    (await reader.call("board.get", { sessionKey: "main" })).widgets.map(({ name }) => name),
    ["before", "busy"],
  );
  assert.equal((await gateway.call("sessions.create")).entry.permissionMode, "read-only");
  assert.equal(fs.readFileSync(join(gateway.stateDir, note), "utf8"), "kept");

  const earlier = Object.assign(new Gateway(), { stateDir: aside });
  await earlier.serve();
  assert(await earlier.widget("main", "after"));
  await earlier.halt();
});

test("a restore that cannot move something puts everything back", async (t) => {
  const gateway = await start(t);
  const file = join(scratch(t), "backup.tar.gz");
  await gateway.cli(["backup", file]);
  await put(gateway, "main", "after");
  await gateway.halt("SIGKILL");
  // A name that is not UTF-8 stands in for a mount point, which a test cannot make.
  fs.writeFileSync(Buffer.concat([Buffer.from(`${gateway.stateDir}/`), Buffer.of(0xff)]), "");
  const before = fs.readdirSync(gateway.stateDir);
  assert.match((await gateway.cli(["restore", file])).stderr, /nothing was changed: cannot move/);
  assert.deepEqual(fs.readdirSync(gateway.stateDir), before);
  await gateway.serve();
  assert(await gateway.widget("main", "after"));
});

test("bash completes a command", async () => {
  const { stdout } = await pegboard(["completions", "bash"]);
  const complete = 'COMP_WORDS=(pegboard bac); COMP_CWORD=1; _pegboard pegboard bac pegboard; echo "$COMPREPLY"';
  assert.equal(execFileSync("bash", { input: `${stdout}\n${complete}`, encoding: "utf8" }), "backup\n");
});

test("the service's unit holds the settings as text and no token, and never replaces one written by hand", async (t) => {
  const home = scratch(t);
  const unit = join(home, "systemd/user/pegboard.service");
  fs.writeFileSync(join(home, "systemctl"), `#!/bin/sh\necho "$@" >> ${home}/calls`, { mode: 0o755 });
  const env = { XDG_CONFIG_HOME: home, PATH: home, PEGBOARD_TOKEN: "not-for-the-unit" };
  const service = (...args) => pegboard(["service", ...args], { env });
  assert.equal((await service("install", "--port", "4000", "--state-dir", '/my "100%" $tate')).code, 0);
  const text = fs.readFileSync(unit, "utf8");
  assert(text.includes(String.raw`"serve" "--state-dir=/my \"100%%\" $$tate" "--port=4000"`), text);
  assert.doesNotMatch(text, /not-for-the-unit/);
  await service("uninstall");
  assert.match(fs.readFileSync(join(home, "calls"), "utf8"), /daemon-reload.*enable.*restart.*disable --now/s);
  fs.writeFileSync(unit, "mine", { flag: "wx" });
  assert.match((await service("install")).stderr, /written by hand/);
});
