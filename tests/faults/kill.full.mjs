// SIGKILL in the middle of everything. It is the process that dies, not the machine: unsynced writes survive this.
// SEED decides when each kill lands, and ROUNDS how many there are.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { put } from "../support/content.mjs";
import { gate } from "../support/conversation.mjs";
import { BINARY, Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { gatewayIn, query, scratch, temporaryFiles, widgetNames } from "./support.mjs";
import * as work from "./workers.mjs";

const { SEED = "1", ROUNDS = "200" } = process.env;
const LONGEST_DELAY_MS = 60;
const MAX_STEPS = 10_000;

const draw = (what, below) => createHash("sha256").update(`${SEED}:${what}`).digest().readUInt32BE() % below;

/** `ended` resolves with whatever stopped the work, other than the kill. */
function workUntilKilled(worker) {
  const stepped = gate();
  const work = async () => {
    for (let steps = 0; steps < MAX_STEPS && (await worker.step()) !== "done"; steps++) stepped.open();
  };
  const ended = work().catch((error) => (error.code === "CLOSED" ? undefined : error));
  return { stepped, ended: ended.finally(stepped.open) };
}

test(`${ROUNDS} kills lose nothing that was acknowledged, and leave nothing running or half done`, async (t) => {
  const model = await Model.start();
  model.respond = ({ last }) => ({ text: `You said ${last.text}`, hold: sleep(25) });
  const gateway = await Gateway.start({ config: model.config });
  t.after(() => Promise.all([gateway.stop(), model.stop()]));
  const imports = work.imports(gateway, scratch(t));
  const workers = [
    work.puts(gateway, await gateway.session(), 100),
    work.puts(gateway, await gateway.session(), 60_000),
    work.sessions(gateway),
    work.runs(gateway),
    work.runs(gateway),
    work.installs(gateway, scratch(t), await gateway.session("full")),
    imports,
  ];
  imports.begin();
  for (const worker of workers) await worker.step();

  for (let round = 0; round < Number(ROUNDS); round++) {
    const isNewImport = round % 8 === 0 && imports.begin();
    const working = workers.map(workUntilKilled);
    // Timed from one worker's progress, the kills land in every kind of work on a machine of any speed.
    await (isNewImport ? imports.partlyIn() : working[draw(`worker ${round}`, workers.length)].stepped);
    await sleep(draw(`delay ${round}`, isNewImport ? 5 : LONGEST_DELAY_MS));
    await gateway.halt("SIGKILL");
    assert.deepEqual((await Promise.all(working.map(({ ended }) => ended))).filter(Boolean), [], `round ${round}`);
    await gateway.serve();
    for (const worker of workers) await worker.check();
    assert.deepEqual((await gateway.call("sessions.list", { activeOnly: true })).sessions, [], `round ${round}`);
    assert.deepEqual(temporaryFiles(gateway.stateDir), []);
  }

  await imports.step();
  imports.checkAll();
  assert.doesNotMatch((await gateway.cli(["doctor"])).stdout, /CRITICAL/);
  const [strays, [[open]], [[calls, estimated]], [[interrupted]]] = query(
    gateway.stateDir,
    "PRAGMA foreign_key_check",
    "SELECT (SELECT count(*) FROM runs WHERE ended_at IS NULL) + (SELECT count(*) FROM open_calls)",
    "SELECT count(*), sum(estimated) FROM ledger",
    "SELECT count(*) FROM runs WHERE status = 'interrupted'",
  );
  assert.deepEqual([strays, open], [[], 0]);
  t.diagnostic(`cut off: ${interrupted} runs, ${estimated} model calls, ${imports.interrupted} imports`);
  t.diagnostic(`the ledger has ${calls} calls, and the model heard ${model.requests.length}`);
  assert(calls - estimated <= model.requests.length, "no call is counted twice");
  assert(interrupted && estimated && imports.interrupted, "the kills missed one kind of work");
});

test("a restore that is killed at any of its renames is finished, or was never begun", async (t) => {
  const [made, backup] = [await Gateway.start({ config: "# Backed up\n" }), join(scratch(t), "backup.tar.gz")];
  t.after(() => made.stop());
  await put(made, "main", "before");
  await made.cli(["backup", backup]);
  await put(made, "main", "after");
  await made.halt("SIGKILL");
  fs.writeFileSync(join(made.stateDir, "config.toml"), "# Changed since\n");

  async function stateOf(folder) {
    const gateway = gatewayIn(folder);
    await gateway.serve();
    const names = await widgetNames(gateway).finally(() => gateway.halt());
    return `${names} ${fs.readFileSync(join(folder, "config.toml"), "utf8").trim()}`;
  }
  const [OLD, NEW] = ["before,after # Changed since", "before # Backed up"];
  for (let nth = 1, wasKilled = true; wasKilled; nth++) {
    const folder = scratch(t);
    fs.cpSync(made.stateDir, folder, { recursive: true });
    const kill = ["--follow-forks", "--trace=/^rename", `--inject=/^rename:signal=KILL:when=${nth}`];
    wasKilled = spawnSync("strace", [...kill, BINARY, "restore", backup, "--state-dir", folder]).status !== 0;
    assert(wasKilled ? nth < 30 : nth > 6, `rename ${nth}`);
    assert.equal(await stateOf(folder), nth === 1 ? OLD : NEW, `rename ${nth}`);
    const aside = fs.readdirSync(folder).filter((name) => name.startsWith("before-restore-"));
    assert.deepEqual(await Promise.all(aside.map((name) => stateOf(join(folder, name)))), nth === 1 ? [] : [OLD]);
    assert.deepEqual(temporaryFiles(folder), []);
  }
});
