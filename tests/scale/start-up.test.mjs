import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, handle, installAs } from "../plugins/support.mjs";
import { Gateway } from "../support/gateway.mjs";

test("a start with twenty plugins reuses their compiled code, and maps it only for a call", async (t) => {
  const gateway = await Gateway.start();
  t.after(() => gateway.stop());
  const [puppet, pilot] = [await build("puppet"), await build("pilot")];
  const ids = Array.from({ length: 19 }, (_, number) => `puppet-${number}`);
  for (const id of ids) await installAs(gateway, puppet, id);
  await installAs(gateway, pilot, "pilot", { asks: "browser = true\nscratch = true" });

  await gateway.halt();
  // With the packages gone, nothing could be read or compiled again.
  rmSync(join(gateway.stateDir, "plugins/packages"), { recursive: true });
  await gateway.serve();
  for (const id of ids) assert.deepEqual(await handle(gateway, id).run({ do: "random", count: 3 }), [3]);

  // Unlike a puppet, the pilot does not listen for its own start.
  const digest = createHash("sha256").update(pilot).digest("hex");
  const isMapped = () => readFileSync(`/proc/${gateway.process.pid}/maps`, "utf8").includes(digest);
  assert.equal(isMapped(), false);
  assert.deepEqual(await gateway.call("pilot.tabs"), []);
  assert.equal(isMapped(), true);
});
