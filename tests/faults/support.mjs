// Disks that fill up, clocks that jump, and ways to look at what is left afterwards.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Gateway } from "../support/gateway.mjs";

export const DATABASE = "pegboard.sqlite";
export const FORMATS = fileURLToPath(new URL("formats", import.meta.url));
/** A built plugin that keeps notes. */
export const PACKAGE = join(FORMATS, "1/heirloom.tar.gz");

export function scratch(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), "pegboard-faults-"));
  t.after(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A gateway on this folder, not yet serving. */
export function gatewayIn(stateDir, extraEnv) {
  const gateway = new Gateway();
  fs.rmdirSync(gateway.stateDir);
  return Object.assign(gateway, { stateDir, extraEnv });
}

export async function upload(gateway, file) {
  const source = { from: "upload", name: "heirloom.tar.gz", base64: fs.readFileSync(file, "base64") };
  const { digest } = await gateway.call("plugins.inspect", { source });
  return (await gateway.call("plugins.install", { digest })).plugin;
}

/** Trades a sign-in code for a token, as the page does. Resolves with the body of the answer. */
export async function signIn(gateway, code) {
  const headers = { "content-type": "application/json", origin: gateway.origin };
  return (await gateway.fetch("/auth/sign-in", { method: "POST", headers, body: JSON.stringify({ code }) })).json();
}

export const widgetNames = async (gateway, sessionKey = "main") =>
  (await gateway.call("board.get", { sessionKey })).widgets.map(({ name }) => name);

const QUERY = `
import json, sqlite3, sys
db = sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True)
print(json.dumps([db.execute(sql).fetchall() for sql in sys.argv[2:]]))`;

/** The rows of each query, read from a state folder's database. */
export const query = (folder, ...sql) =>
  JSON.parse(execFileSync("python3", ["-c", QUERY, join(folder, DATABASE), ...sql]));

/** The digests of the database and its log, to show that nothing was written. */
export function digests(folder) {
  const digest = (path) => createHash("sha256").update(fs.existsSync(path) ? fs.readFileSync(path) : "");
  return [DATABASE, `${DATABASE}-wal`].map((name) => digest(join(folder, name)).digest("hex"));
}

export const temporaryFiles = (folder) =>
  fs.readdirSync(folder, { recursive: true }).filter((name) => /(^|\/)\.(tmp|pegboard-)/.test(name));

/** Asserts that the call, `pegboard health` and `pegboard doctor` all name the trouble. */
export async function allSay(gateway, call, code, words) {
  await assert.rejects(call, (error) => {
    assert.equal(error.details?.code, code, error.message);
    assert.match(error.message, words);
    return true;
  });
  const { ok, problem } = await gateway.call("health");
  assert.deepEqual([ok, problem?.details.code], [false, code]);
  for (const command of ["health", "doctor"]) {
    const { code: exit, stdout, stderr } = await gateway.cli([command]);
    assert.equal(exit, 1, command);
    assert.match(stdout + stderr, words);
  }
}

/** Runs the calling test file again with mounts of its own, which vanish with it. */
export function inOwnMountNamespace() {
  if (process.env.HAS_OWN_MOUNTS) return;
  const command = ["--map-root-user", "--mount", process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const { status } = spawnSync("unshare", command, { stdio: "inherit", env: { ...process.env, HAS_OWN_MOUNTS: "1" } });
  process.exit(status ?? 1);
}

export class Disk {
  constructor(t, mib) {
    assert(process.env.HAS_OWN_MOUNTS, "call inOwnMountNamespace first");
    this.path = fs.mkdtempSync(join(tmpdir(), "pegboard disk é "));
    execFileSync("mount", ["-t", "tmpfs", "-o", `size=${mib}m,mode=700`, "none", this.path]);
    t.after(() => {
      execFileSync("umount", ["--lazy", this.path]);
      fs.rmdirSync(this.path);
    });
  }

  fill() {
    assert.throws(() => {
      for (;;) fs.appendFileSync(join(this.path, "ballast"), Buffer.alloc(1 << 20));
    }, /ENOSPC/);
  }

  free() {
    fs.rmSync(join(this.path, "ballast"));
  }

  /** "ro" or "rw". */
  remount(mode) {
    execFileSync("mount", ["-o", `remount,bind,${mode}`, this.path]);
  }
}

/** The calendar of the processes that are given `env`. Their steady clock is left alone, as in a real jump. */
export class Clock {
  constructor(folder) {
    this.file = join(folder, "clock");
    const files = execFileSync("dpkg", ["--listfiles", "libfaketime"], { encoding: "utf8" }).split("\n");
    this.env = {
      LD_PRELOAD: files.find((file) => file.endsWith("/libfaketimeMT.so.1")),
      FAKETIME_TIMESTAMP_FILE: this.file,
      FAKETIME_NO_CACHE: "1",
      FAKETIME_DONT_FAKE_MONOTONIC: "1",
      FAKETIME_DISABLE_SHM: "1",
      NO_FAKE_STAT: "1",
    };
    this.set(0);
  }

  /** Puts it this many hours ahead of the true time. */
  set(hours) {
    fs.writeFileSync(`${this.file}.new`, `${hours < 0 ? "" : "+"}${Math.round(hours * 3600)}\n`);
    fs.renameSync(`${this.file}.new`, this.file);
  }
}
