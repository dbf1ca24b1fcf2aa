// Starting on a state folder: the first time, twice at once, and with files that are wrong.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { BINARY, Gateway, pegboard } from "../support/gateway.mjs";

test("with no settings it prints a link that signs in, and other commands find it by its folder", async (t) => {
  const parent = mkdtempSync(join(tmpdir(), "pegboard-"));
  const stateDir = join(parent, "new földer");
  const child = spawn(BINARY, ["--port", "0", "--state-dir", stateDir]);
  t.after(async () => {
    child.kill();
    await once(child, "exit");
    rmSync(parent, { recursive: true });
  });
  let link;
  for await (const line of createInterface(child.stdout)) {
    link = /http:\S+#code=\S+/.exec(line)?.[0];
    if (link) break;
  }
  const { origin, hash } = new URL(link);
  const response = await fetch(`${origin}/auth/sign-in`, {
    method: "POST",
    body: JSON.stringify({ code: hash.slice("#code=".length) }),
  });
  assert.equal((await response.json()).first, true);

  const mode = (name) => statSync(join(stateDir, name)).mode & 0o777;
  assert.deepEqual(["", "token", "pegboard.sqlite", "pegboard.sqlite-wal"].map(mode), [0o700, 0o600, 0o600, 0o600]);
  assert.equal((await pegboard(["call", "health", "--state-dir", stateDir])).code, 0);
  assert.match(
    (await pegboard(["serve", "--port", "0", "--state-dir", stateDir])).stderr,
    /another gateway is serving/,
  );
});

test("behind a proxy, as in a container, it prints the link at the proxy's address too", async (t) => {
  const stateDir = mkdtempSync(join(tmpdir(), "pegboard-"));
  const child = spawn(BINARY, ["--port", "0", "--state-dir", stateDir, "--behind-proxy", "https://proxy.test/pb"]);
  t.after(async () => {
    child.kill();
    await once(child, "exit");
    rmSync(stateDir, { recursive: true });
  });
  let printed = "";
  for await (const line of createInterface(child.stdout)) {
    printed += line;
    if (line.includes("works once")) break;
  }
  assert.match(printed, /(#code=\S+) .*https:\/\/proxy.test\/pb\/\1/);
});

test("what is wrong with the folder is named, and nothing in it is changed", async (t) => {
  const gateway = await Gateway.start();
  t.after(() => gateway.stop());
  await gateway.halt();
  assert.match((await gateway.cli(["call", "health"])).stderr, /no gateway answers/);
  const refusal = async () => (await gateway.cli(["serve"])).stderr;

  const config = join(gateway.stateDir, "config.toml");
  writeFileSync(config, '# Mine\ndefault_permision_mode = "full"\n');
  assert.match(await refusal(), /config.toml.*line 2.*unknown field `default_permision_mode`/s);
  rmSync(config);

  const database = join(gateway.stateDir, "pegboard.sqlite");
  for (const suffix of ["-wal", "-shm"]) rmSync(database + suffix, { force: true });
  const newer = readFileSync(database);
  newer.writeUInt32BE(999, 60); // Where SQLite keeps `user_version`.
  for (const [bytes, message] of [
    [newer, /newer Pegboard \(format 999/],
    [Buffer.alloc(8192, "x"), /not a database/],
  ]) {
    writeFileSync(database, bytes);
    assert.match(await refusal(), message);
    assert.deepEqual(readFileSync(database), bytes);
  }
});
