// Damaged files, and a gateway that is killed at an awkward moment.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { html, put } from "../support/content.mjs";
import { Conversation, FOREVER } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { until } from "../support/waiting.mjs";
import { allSay, DATABASE, digests, PACKAGE, query, upload, widgetNames } from "./support.mjs";

const DAMAGED = /database is damaged.*pegboard restore/;
const PAGE = 4096;

async function start(t, options) {
  const gateway = await Gateway.start(options);
  t.after(() => gateway.stop());
  await put(gateway, "main", "before");
  return gateway;
}

/** Writes into the file in place, and returns a function that puts back what was there. */
function overwrite(path, position, bytes) {
  const write = (content) => {
    const file = fs.openSync(path, "r+");
    fs.writeSync(file, content, 0, content.length, position);
    fs.closeSync(file);
  };
  const before = fs.readFileSync(path).subarray(position, position + bytes.length);
  write(bytes);
  return () => write(before);
}

test("once a damaged page is met, reads go on around it and nothing is written until it is mended", async (t) => {
  const gateway = await start(t);
  await gateway.call("tokens.create", { name: "audited", scopes: ["operator.read"] });
  await gateway.halt();
  const [[[page]]] = query(gateway.stateDir, "SELECT rootpage FROM sqlite_schema WHERE name = 'history'");
  const mend = overwrite(join(gateway.stateDir, DATABASE), (page - 1) * PAGE, Buffer.alloc(PAGE, 0xff));
  await gateway.serve();

  await allSay(gateway, gateway.call("board.history", { sessionKey: "main" }), "DATABASE_DAMAGED", DAMAGED);
  const before = digests(gateway.stateDir);
  await assert.rejects(gateway.session(), DAMAGED);
  assert.match(await (await gateway.fetch((await gateway.widget("main", "before")).frameUrl)).text(), /<p>before/);
  assert.deepEqual(digests(gateway.stateDir), before);

  mend();
  await until(async () => (await gateway.call("health")).ok);
  await put(gateway, "main", "after");
  assert.equal((await gateway.call("board.history", { sessionKey: "main" })).revisions.length, 2);
});

test("a file that cannot be opened is refused by name and left as it is, its log included", async (t) => {
  const gateway = await start(t);
  const path = join(gateway.stateDir, DATABASE);
  await gateway.restart();
  // It takes no new page, so the log does not hold a sound copy of the first.
  await gateway.call("sessions.patch", { key: "main", label: "In the log" });
  await gateway.halt("SIGKILL");
  const sound = fs.readFileSync(path);
  const withBytes = (position, ...bytes) =>
    Buffer.from(sound).fill(Buffer.of(...bytes), position, position + bytes.length);
  for (const [content, words] of [
    [Buffer.alloc(0), DAMAGED],
    [withBytes(0, 1, 2, 3, 4), DAMAGED],
    [sound.subarray(0, 3 * PAGE), DAMAGED],
    [withBytes(63, 99), /newer Pegboard.*Upgrade/],
    [withBytes(63, 0), /another program's database/],
  ]) {
    fs.writeFileSync(path, content);
    const before = digests(gateway.stateDir);
    await assert.rejects(gateway.serve(), words);
    gateway.output = "";
    assert.equal((await gateway.cli(["doctor"])).code, 1);
    assert.deepEqual(digests(gateway.stateDir), before);
  }
  fs.writeFileSync(path, sound);
  await gateway.serve();
  assert.equal((await gateway.call("sessions.describe", { key: "main" })).session.label, "In the log");
});

test("after a clean stop the database file alone holds everything", async (t) => {
  const gateway = await start(t);
  await put(gateway, "main", "after", html("<p>after"));
  await gateway.halt();
  for (const ending of ["-wal", "-shm"]) fs.rmSync(join(gateway.stateDir, DATABASE + ending));
  await gateway.serve();
  assert.deepEqual(await widgetNames(gateway), ["before", "after"]);
});

test("a model call in flight at SIGKILL reaches the ledger once, and left-over files go", async (t) => {
  const model = await Model.start();
  t.after(() => model.stop());
  const gateway = await start(t, { config: model.config });
  const { digest } = await upload(gateway, PACKAGE);
  const chat = await Conversation.start(gateway);
  model.script("Counted.", { status: 400 }, { text: "Cut off.", hold: FOREVER });
  await chat.ask("Answered");
  await chat.ask("Refused, and so not billed");
  await chat.begin("In flight");
  // Its reply comes after the estimate's commit.
  await gateway.session();
  await gateway.halt("SIGKILL");
  const packages = join(gateway.stateDir, "plugins/packages");
  for (const name of [`${"0".repeat(64)}.tar.gz`, ".pegboard-tmp-abc"]) fs.writeFileSync(join(packages, name), "");

  await gateway.serve();
  await gateway.restart("SIGKILL");
  const [ledger] = query(gateway.stateDir, "SELECT estimated, input > 0 FROM ledger ORDER BY id");
  assert.deepEqual(ledger.flat(), [0, 1, 1, 1]);
  assert((await gateway.call("usage.cost")).totals.totalTokens > 15);
  assert.deepEqual(fs.readdirSync(packages), [`${digest}.tar.gz`]);
});

test("a start without the database costs no plugin once it is put back", async (t) => {
  const gateway = await start(t);
  const { state } = await upload(gateway, PACKAGE);
  await gateway.halt();
  const packages = () => fs.readdirSync(join(gateway.stateDir, "plugins/packages"));
  const [before, database] = [packages(), join(gateway.stateDir, DATABASE)];
  fs.renameSync(database, `${database}.aside`);
  await gateway.serve();
  await gateway.restart();
  await gateway.halt();
  fs.renameSync(`${database}.aside`, database);
  await gateway.serve();
  assert.deepEqual(packages(), before);
  assert.equal((await gateway.call("plugins.show", { pluginId: "heirloom" })).plugin.state, state);
});
