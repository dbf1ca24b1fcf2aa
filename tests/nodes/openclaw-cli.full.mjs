import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { CANVAS, Node } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { openclaw, PEER_CLI } from "../support/openclaw-cli.mjs";

describe("OpenClaw's CLI", { skip: !PEER_CLI && "PEGBOARD_PEER_CLI is not set" }, () => {
  let gateway;
  const run = (...args) => openclaw(gateway, args);
  before(async () => {
    gateway = await Gateway.start();
  });
  after(() => gateway.stop());

  test("reads the gateway's health, sessions and schedules", async () => {
    assert.match(await run("health"), /shared by all agents/);
    assert.equal(
      JSON.parse(await run("gateway", "call", "sessions.list", "--json")).sessions[0].key,
      "agent:main:main",
    );
    const [schedule, payload] = [
      { kind: "every", everyMs: 3_600_000 },
      { kind: "agentTurn", message: "Report." },
    ];
    await gateway.call("cron.add", { name: "Hourly report", enabled: false, schedule, payload });
    assert.match(await run("cron", "list", "--all"), /Hourly report/);
  });

  test("approves a node, describes it and works its panel", async () => {
    const node = new Node(gateway);
    await node.connect();
    const { pendingRequestId } = await node.describe();
    assert.match(await run("nodes", "pending"), new RegExp(pendingRequestId.slice(0, 8)));
    await run("nodes", "approve", pendingRequestId);
    assert.deepEqual((await node.describe()).commands, CANVAS);
    assert.match(await run("nodes", "status"), /Paired: 1.*Connected: 1/);
    assert.match(await run("nodes", "describe", "--node", node.name), /canvas\.navigate/);

    const url = "/__openclaw__/canvas/documents/one/index.html";
    for (const args of [["present", "--target", url], ["navigate", url], ["hide"]]) {
      const [, { command, params }] = await Promise.all([
        run("nodes", "canvas", ...args, "--node", node.id),
        node.answer(),
      ]);
      assert.deepEqual([command, params?.url], [`canvas.${args[0]}`, args.length > 1 ? url : undefined]);
    }
  });
});
