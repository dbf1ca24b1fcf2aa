// Keeps a state folder and a built plugin of the current format, in ../formats/<format>:
//   node tests/faults/keepsake/make.mjs
// Run it once for each new format, and never again for one that has been released.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { build } from "../../plugins/support.mjs";
import { pegboard, ROOT } from "../../support/gateway.mjs";
import { Model } from "../../support/model.mjs";
import { Clock, FORMATS } from "../support.mjs";
import * as fill from "./fill.mjs";
import { emptyTables, gatewayOn, OPERATOR_TOKEN, schemaOf, unpack } from "./open.mjs";

/** Fields that a later version may word or work out differently. */
const NOT_KEPT = `asks declaredSummary folder kindLabel permissions reason scheduleText snapshotRevision stats today
  viewGeneration viewTicketTtlMs`.split(/\s+/);

const work = fs.mkdtempSync(join(tmpdir(), "keepsake-"));
const folder = (name) => fs.mkdirSync(join(work, name), { mode: 0o700, recursive: true });
const [kept, model, gateways] = [folder("kept"), await Model.start(), []];

async function run(...args) {
  const { code, stderr } = await pegboard(args);
  assert.equal(code, 0, stderr);
}

async function serve(state, env) {
  gateways.push(gatewayOn(state, model, env));
  await gateways.at(-1).serve();
  return gateways.at(-1);
}

/** The calls whose answers are kept. */
function readings(shelf, sessions, lastAuditEntry) {
  const days = { startDate: day(-1), endDate: day(1) };
  const lists = "board cron tokens node device.pair inbox sources stream.origins".split(" ");
  const ofBoards = (sessionKey) => ["board.get", "board.history"].map((method) => [method, { sessionKey }]);
  return [
    ...lists.map((name) => [`${name}.list`, name === "cron" ? { includeDisabled: true } : {}]),
    ...[...sessions.map(({ key }) => key), fill.CUT_OFF].map((key) => ["sessions.describe", { key }]),
    ["sessions.list", { pinned: true }],
    ...[fill.KINDS, fill.GRANTS].flatMap(ofBoards),
    ...["page", "surface", "word"].map((name) => ["board.widget.source", { sessionKey: fill.KINDS, name }]),
    ...[fill.CHAT, fill.CUT_OFF, "agent:main@earlier:main"].map((sessionKey) => ["chat.history", { sessionKey }]),
    ["board.storage.get", shelf],
    ["sessions.notices", { key: fill.KINDS }],
    ["files.edits", { key: fill.CHAT }],
    ["files.read", { path: "note.txt", sessionKey: fill.CHAT }],
    ["events.list", { search: "marmalade" }],
    ["events.sessions", { key: fill.CHAT }],
    ["cron.runs", {}],
    ["usage.cost", days],
    ["sessions.usage", days],
    ["usage.status", {}],
    ["audit.list", { before: lastAuditEntry + 1 }],
    ["plugins.show", { pluginId: "heirloom" }],
    ["agents.setup.get", {}],
    ["terminals.status", {}],
  ];
}

const day = (offset) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

/** What two answers agree on, which leaves out tickets, ports and the time of day. */
function common(one, other) {
  if (Array.isArray(one)) {
    assert.equal(one.length, other.length, JSON.stringify([one, other]));
    return one.map((item, index) => common(item, other[index]));
  }
  if (one === null || typeof one !== "object") return one === other ? one : undefined;
  const keys = Object.keys(one).filter((key) => !NOT_KEPT.includes(key));
  return Object.fromEntries(keys.map((key) => [key, common(one[key], other?.[key])]));
}

async function answersTo(calls, name, env) {
  const [state, server] = [folder(name), await Model.start()];
  unpack(kept, state);
  gateways.push(gatewayOn(state, server, env));
  await gateways
    .at(-1)
    .serve()
    .finally(() => server.stop());
  const answers = [];
  for (const [method, params] of calls) answers.push(await gateways.at(-1).call(method, params));
  return answers;
}

try {
  const [packed, backup, state] = [join(kept, "heirloom.tar.gz"), join(kept, "state.tar.gz"), folder("state")];
  await build("heirloom");
  await run("plugin", "pack", join(ROOT, "tests/plugins/guests/heirloom"), "--out", packed);
  fs.copyFileSync(new URL("config.toml", import.meta.url), join(state, "config.toml"));
  fs.writeFileSync(join(state, "token"), OPERATOR_TOKEN, { mode: 0o600 });

  const gateway = await serve(state);
  await fill.plugins(gateway, packed);
  const shelf = await fill.boards(gateway, model);
  await fill.grants(gateway);
  await fill.conversations(gateway, model);
  const secrets = await fill.credentials(gateway);
  await fill.settings(gateway, model, folder("openclaw"));
  const { sessions } = await gateway.call("sessions.list");
  const calls = readings(shelf, sessions, (await gateway.call("audit.list")).entries[0].id);
  await fill.unfinishedWork(gateway, model);
  assert.deepEqual(emptyTables(state), [], "fill.mjs must give these tables a row");
  await run("backup", backup, "--state-dir", state);
  for (const file of [packed, backup]) {
    const bytes = gunzipSync(fs.readFileSync(file));
    for (const path of [ROOT, `${homedir()}/`, process.execPath])
      assert(!bytes.includes(path), `${file} holds ${path}`);
  }

  const later = new Clock(work);
  later.set(10_000);
  const [now, then] = [
    await answersTo(calls, "now"),
    await answersTo(calls, "then", { ...later.env, TZ: "Asia/Tokyo" }),
  ];
  const lines = calls.map((call, index) => JSON.stringify([...call, common(now[index], then[index])]));
  fs.writeFileSync(join(kept, "answers.jsonl"), `${lines.join("\n")}\n`);
  fs.writeFileSync(join(kept, "tokens.json"), `${JSON.stringify(secrets, null, 2)}\n`);
  const target = join(FORMATS, String(schemaOf(state).version));
  fs.cpSync(kept, target, { recursive: true });
  console.log(`Wrote ${target}`);
} finally {
  await Promise.all([model.stop(), ...gateways.map((gateway) => gateway.halt())]);
  fs.rmSync(work, { recursive: true });
}
