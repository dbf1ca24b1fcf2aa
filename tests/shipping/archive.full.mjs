// What `cargo xtask dist` makes.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/gateway.mjs";
import { BareMachine } from "./bare-machine.mjs";

test("the archive's binary does the main job on a bare machine", async (t) => {
  const archive = execFileSync("cargo", ["xtask", "dist"], { cwd: ROOT, encoding: "utf8" }).trim();
  execFileSync("sha256sum", ["--check", `${archive}.sha256`], { cwd: dirname(archive) });
  const machine = new BareMachine(t);
  await machine.run("tar", ["-xzf", archive]);
  const unpacked = (name) => join(machine.home, basename(archive, ".tar.gz"), name);

  assert.ok(statSync(unpacked("pegboard")).size <= 45_000_000);
  assert.match(readFileSync(unpacked("docs/operating.md"), "utf8"), /^# /);
  const notices = readFileSync(unpacked("THIRD-PARTY.txt"), "utf8");
  for (const library of [/^wasmtime \d/m, /^preact \d/m, /^wit-bindgen \d/m]) assert.match(notices, library);
  await machine.doTheMainJob(t, unpacked("pegboard"));
});
