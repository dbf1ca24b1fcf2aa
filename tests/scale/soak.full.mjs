// Thousands of sessions come and go among puts, runs, reconnects, plugin toggles and reloads. What the gateway
// holds after the last stretch of that is compared with what it held halfway.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { agent, Puppet } from "../agents/acp-support.mjs";
import { inParallel } from "../bench/timing.mjs";
import { altered, build, folder, handle, install, installAs, pinWord, until } from "../plugins/support.mjs";
import { html, put } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { children, heapKiB, ofThreads, openFiles } from "./support.mjs";

const STRETCHES = 8;
const SESSIONS_EACH = Number(process.env.SOAK_SESSIONS ?? 700);
const SESSIONS_A_ROUND = 25;
/** Kept on purpose: every model call for good, a deleted session's card for a day, and 10,000 audit entries of a kind. */
const RECORDS = /^(ledger|ledger_sums|kept_cards|audit)$/;
const TABLE_SIZES = `import json, sqlite3, sys
sizes = "SELECT tbl_name, sum(pgsize) / 1024 FROM dbstat JOIN sqlite_schema USING (name) GROUP BY 1"
print(json.dumps(dict(sqlite3.connect(f"file:{sys.argv[1]}?mode=ro", uri=True).execute(sizes))))`;

let gateway;
let model;
let builds;
let lasting;
const samples = [];

/** One session's whole life, with a viewer who comes and goes. */
async function live(number) {
  const [viewer, widget] = await Promise.all([
    gateway.connect(),
    pinWord(gateway, "steady").then(async (pinned) => ({ ...pinned, page: await gateway.fetch(pinned.frameUrl) })),
  ]);
  const { sessionKey } = widget;
  assert.match(await widget.page.text(), /hello/);
  await Promise.all([
    viewer.call("sessions.subscribe"),
    viewer.call("sessions.messages.subscribe", { key: sessionKey }),
    widget.send({ number }),
    put(viewer, sessionKey, "notes", html(`<p>${"note ".repeat((number % 40) * 100)}</p>`)),
    put(viewer, lasting.key, `widget-${number % 8}`, html(`<p>${number}</p>`)),
    gateway.invoke("dashboard", { action: "read" }, { sessionKey }).then(({ ok }) => assert.ok(ok)),
  ]);
  assert.equal((await new Conversation(gateway, sessionKey).ask(`Question ${number}`)).status, "ok");
  await gateway.call("sessions.delete", { key: sessionKey });
  if (number % 2) viewer.socket.close();
  else viewer.close();
  viewer.events.length = 0;
}

/** Reloads a plugin with its other build, switches it off and on, and calls it each time. */
async function churnPlugin(round) {
  const plugin = handle(gateway, "restless");
  await install(gateway, builds[round % 2]);
  await plugin.run({ do: "timer", name: "tick", ms: 60_000, repeat: true });
  await plugin.enable(false);
  await plugin.enable();
  await plugin.run({ do: "remember", key: "round", value: round }, { do: "increment", key: "rounds" });
}

async function runChildAgent() {
  const child = await Puppet.start(gateway, { agentId: "child" });
  await child.report();
  await gateway.call("sessions.delete", { key: child.key });
}

async function chatAndReset() {
  for (let turn = 0; turn < 10; turn++) await lasting.ask(`Turn ${turn}`);
  await gateway.call("sessions.reset", { key: lasting.key });
}

async function sample() {
  await until(async () => (await gateway.call("status")).clients === 1 && children(gateway).length === 0);
  await until(async () => !(await gateway.call("events.list", { search: "question" })).unindexed);
  const file = join(gateway.stateDir, "pegboard.sqlite");
  const tables = JSON.parse(execFileSync("python3", ["-c", TABLE_SIZES, file]));
  const kib = (isWanted) => Object.keys(tables).reduce((sum, name) => sum + (isWanted(name) ? tables[name] : 0), 0);
  return {
    heapKiB: heapKiB(gateway),
    openFiles: openFiles(gateway),
    threads: ofThreads(gateway, "comm").size,
    dataKiB: kib((name) => !RECORDS.test(name)),
    recordsKiB: kib((name) => RECORDS.test(name)),
    fileKiB: statSync(file).size >> 10,
    logKiB: statSync(`${file}-wal`).size >> 10,
    tables,
  };
}

before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config + agent("child") });
  const puppet = await build("puppet");
  const asks = "storage = true\nscratch = true\ntimers = true";
  builds = [puppet, altered(puppet, "Shows a word", "Shows a WORD")].map((it) => folder(it, "restless", { asks }));
  await installAs(gateway, puppet, "steady");
  lasting = await Conversation.start(gateway);
  for (let round = 0; samples.length < STRETCHES; ) {
    const first = round++ * SESSIONS_A_ROUND;
    await Promise.all([
      inParallel(SESSIONS_A_ROUND, 8, (number) => live(first + number)),
      churnPlugin(round),
      chatAndReset(),
      round % 4 === 0 && runChildAgent(),
    ]);
    model.requests.length = gateway.admin.events.length = 0;
    if ((round * SESSIONS_A_ROUND) % SESSIONS_EACH === 0) samples.push(await sample());
  }
  console.table(samples.map(({ tables, ...rest }, index) => ({ sessions: (index + 1) * SESSIONS_EACH, ...rest })));
});
after(() => Promise.all([gateway.stop(), model.stop()]));

/** From the two samples at the middle to the last two. A leak raises even the lower of each pair. */
function growth(figure) {
  const least = (end) => Math.min(...samples.slice(end - 2, end).map(figure));
  return least(STRETCHES) - least(STRETCHES / 2);
}

function assertLevel(name, slack) {
  const grown = growth((sample) => sample[name] ?? sample.tables[name]);
  assert.ok(grown <= slack, `${name} grew by ${grown}, which is more than ${slack}`);
}

const sessionsBetween = (STRETCHES / 2) * SESSIONS_EACH;

test("memory levels off", () => assertLevel("heapKiB", 2048));

test("open files and threads level off, and no child process stays", () => {
  assertLevel("openFiles", 8);
  assertLevel("threads", 4);
  assert.deepEqual(children(gateway), []);
});

test("the database levels off, but for the records that are kept on purpose", () => {
  for (const table of Object.keys(samples[0].tables)) if (!RECORDS.test(table)) assertLevel(table, 64);
  assertLevel("recordsKiB", 2 * sessionsBetween);
  assertLevel("fileKiB", growth((sample) => sample.recordsKiB) + 1024);
  assert.ok(samples.at(-1).logKiB < 80 * 1024);
});
