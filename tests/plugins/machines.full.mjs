// Plugins on machines that are short of address space, share a cache folder or forbid running what is in it.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { build, fails, folder, handle, install, installAs, temporaryFolder } from "./support.mjs";

const puppet = await build("puppet");
const skip = process.platform !== "linux";

/** A gateway with a cache of its own, which has not yet made its engine. */
async function startBare(t, { config, home = temporaryFolder() } = {}) {
  const gateway = await Gateway.start({ config, env: { XDG_CACHE_HOME: home } });
  t.after(() => gateway.stop());
  for (const { id } of (await gateway.call("plugins.list")).plugins) await handle(gateway, id).enable(false);
  await gateway.restart();
  return Object.assign(gateway, { cache: join(home, "pegboard/compiled") });
}

if (process.argv[2] === "noexec") {
  test("inside", async (t) => {
    const home = temporaryFolder();
    execFileSync("mount", ["-t", "tmpfs", "-o", "noexec", "cache", home]);
    const gateway = await startBare(t, { home });
    t.after(() => execFileSync("umount", ["--lazy", home]));
    assert.deepEqual(await (await installAs(gateway, puppet, "caged")).run({ do: "random", count: 1 }), [1]);
  });
} else {
  const ALONE = ["--user", "--map-root-user", "--mount"];
  const cannotMount = spawnSync("unshare", [...ALONE, "mount", "-t", "tmpfs", "cache", temporaryFolder()]).status !== 0;

  test("they run from a cache on a volume that is mounted noexec", { skip: cannotMount && "it needs unshare" }, () => {
    const env = { ...process.env, NODE_TEST_CONTEXT: undefined };
    const { status, stdout } = spawnSync("unshare", [...ALONE, process.execPath, process.argv[1], "noexec"], { env });
    assert.equal(status, 0, stdout);
  });

  test("they run side by side in 4 GiB of address space, within their limits", { skip }, async (t) => {
    const gateway = await startBare(t);
    execFileSync("prlimit", ["--pid", String(gateway.process.pid), `--as=${4 * 2 ** 30}`]);
    const plugin = await installAs(gateway, puppet, "cramped");
    const calls = Array.from({ length: 8 }, () => plugin.run({ do: "hoard", mib: 40 }, { do: "sleep", ms: 100 }));
    for (const [hoarded] of await Promise.all(calls)) assert.equal(hoarded, 40);
    await fails(plugin.run({ do: "hoard", mib: 200 }), "PLUGIN_MEMORY_LIMIT");
  });

  test("machine code that another user could have written is never run", { skip }, async (t) => {
    const gateway = await startBare(t);
    const plugin = await installAs(gateway, puppet, "wary");
    const files = readdirSync(gateway.cache).map((name) => join(gateway.cache, name));
    const [code] = files.sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
    chmodSync(code, 0o666);
    await gateway.restart();
    await plugin.run();
    assert.equal(statSync(code).mode & 0o777, 0o600);

    chmodSync(gateway.cache, 0o777);
    await gateway.restart();
    await plugin.run();
    assert.ok(!readFileSync(`/proc/${gateway.process.pid}/maps`, "utf8").includes(gateway.cache));
    assert.match(gateway.output, /other users can change .*compiled.*chmod go-w/);
  });

  test("a compiler that takes too long is stopped, and its limit named", { skip }, async (t) => {
    const gateway = await startBare(t, { config: "[plugins]\ncompile_ms = 1\n" });
    await fails(install(gateway, folder(puppet, "slow")), "PLUGIN_LOAD_FAILED", /compile_ms = 1/);
  });
}
