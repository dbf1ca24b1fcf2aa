// Installs the last commit with the newest dependencies that it allows. The first run compiles them all.
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT } from "../support/gateway.mjs";
import { BareMachine } from "./bare-machine.mjs";

test("`cargo install --git` gives a binary that does the main job on a bare machine", async (t) => {
  const machine = new BareMachine(t);
  await machine.run("cargo", ["install", "--git", pathToFileURL(ROOT).href, "--root", "installed", "pegboard"], {
    CARGO_HOME: join(homedir(), ".cargo"),
    RUSTUP_HOME: join(homedir(), ".rustup"),
    ...process.env,
    CARGO_TARGET_DIR: join(ROOT, "target/installing"),
  });
  await machine.doTheMainJob(t, join(machine.home, "installed/bin/pegboard"));
});
