// What other programs can do to the gateway's files.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { put } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";
import { allSay, DATABASE, PACKAGE, scratch, upload, widgetNames } from "./support.mjs";

const HOLD_LOCK = `
import sqlite3, sys
db = sqlite3.connect(sys.argv[1])
db.execute("BEGIN IMMEDIATE")
print(flush=True)
sys.stdin.read()`;

test("a database that another program has locked is read, and written again when it lets go", async (t) => {
  const gateway = await Gateway.start();
  t.after(() => gateway.stop());
  await put(gateway, "main", "before");
  const holder = spawn("python3", ["-c", HOLD_LOCK, join(gateway.stateDir, DATABASE)]);
  t.after(() => holder.kill());
  await once(holder.stdout, "data");
  await allSay(gateway, put(gateway, "main", "lost"), "DATABASE_LOCKED", /another program has locked.*Close/);
  assert.equal((await gateway.call("sessions.list")).count, 1);
  holder.stdin.end();
  await put(gateway, "main", "after");
  assert.deepEqual([await widgetNames(gateway), (await gateway.call("health")).ok], [["before", "after"], true]);
});

test("a plugin runs whatever has become of its compiled code", async (t) => {
  const home = scratch(t);
  const gateway = await Gateway.start({ env: { XDG_CACHE_HOME: home } });
  t.after(() => gateway.stop());
  for (const { id } of (await gateway.call("plugins.list")).plugins) {
    await gateway.call("plugins.setEnabled", { pluginId: id, enabled: false });
  }
  await gateway.restart();
  const folder = join(home, "pegboard/compiled");
  await upload(gateway, PACKAGE);
  const component = execFileSync("tar", ["-xzOf", PACKAGE, "plugin.wasm"]);
  const digest = createHash("sha256").update(component).digest("hex");
  const name = fs.readdirSync(folder).find((name) => name.startsWith(digest));
  const file = join(folder, name);
  const harms = {
    emptied: () => fs.truncateSync(file),
    "cut short": () => fs.truncateSync(file, 5_000),
    overwritten: () => fs.writeFileSync(file, fs.readFileSync(file).fill(7, 9_000, 9_100)),
    deleted: () => fs.rmSync(folder, { recursive: true }),
    "replaced by a folder": () => fs.rmSync(file) ?? fs.mkdirSync(file),
    "in a folder that is now a file": () => fs.rmSync(folder, { recursive: true }) ?? fs.writeFileSync(folder, ""),
  };
  for (const [word, harm] of Object.entries(harms)) {
    await gateway.halt();
    harm();
    await gateway.serve();
    await put(gateway, "main", "word", { kind: "plugin", pluginKind: "heirloom:word", props: { word } });
    const drawn = await (await gateway.fetch((await gateway.widget("main", "word")).frameUrl)).text();
    assert(drawn.includes(`<p>${word}`), word);
  }
});
