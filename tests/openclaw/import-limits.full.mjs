// Importing what is huge, made to swell, or being written.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import * as state from "../support/openclaw-state.mjs";
import { until } from "../support/waiting.mjs";
import { gistsOf, importFrom, keyAt, scratch } from "./support.mjs";

const { AGENT_DATABASE, SESSIONS, chain, eventRows, jsonl, nodeRow, user, writeTables } = state;
const numbered = (length) => Array.from({ length }, (_, n) => `Message ${n}`);

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

function assertLittleMemory() {
  if (process.platform !== "linux") return;
  const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${gateway.process.pid}/status`, "utf8"))[1] / 1024;
  assert.ok(peak < 150, `the gateway has held ${peak} MiB`);
}

/** A Zstandard frame that unpacks to 384 MiB of one letter. */
function bomb(windowLog) {
  const blocks = Array.from({ length: 3072 }, (_, n) => [n === 3071 ? 3 : 2, 0, 0x10, 0x61]);
  return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowLog - 10) << 3, ...blocks.flat()]);
}

test("archives that swell and an enormous line are reported, and the rest comes in", async (t) => {
  const [first, second] = chain([user("Before"), user("After")]);
  const folder = scratch(t, {
    [`${SESSIONS}/wide.jsonl.reset.1.zst`]: bomb(36),
    [`${SESSIONS}/long.jsonl.reset.1.zst`]: bomb(17),
    [`${SESSIONS}/big.jsonl`]: `${jsonl([first])}${"x".repeat(20e6)}\n${jsonl([second])}`,
  });
  const problems = (await importFrom(gateway, folder, ["--name", "huge"])).problems.join("\n");
  assertLittleMemory();
  assert.match(problems, /wide\.jsonl.*: it cannot be decompressed \(.*window_size is too big/);
  assert.match(problems, /long\.jsonl.*: it unpacks to more than the limit of 1000 times/);
  assert.match(problems, /big\.jsonl:2: an event may have/);
  assert.deepEqual(await gistsOf(gateway, keyAt("huge", "transcript:big")), ["Before", "After"]);
});

test("millions of tiny lines take little memory", async (t) => {
  const folder = scratch(t, { [`${SESSIONS}/tiny.jsonl`]: "0\n".repeat(1_500_000) });
  assert.equal((await importFrom(gateway, folder, ["--name", "tiny"])).problems.at(-1), "and 1499000 more");
  assertLittleMemory();
});

test("a database that starts to change under the import is reported, and the next import has all of it", async (t) => {
  const [folder, texts] = [scratch(t), numbered(900)];
  const path = join(folder, AGENT_DATABASE);
  writeTables(path, {
    session_nodes: [nodeRow("agent:main:main", { sessionId: "torn" })],
    transcript_events: eventRows("torn", chain(texts.map(user))),
  });
  let [time, attempt] = [0, 0];
  const touching = setInterval(() => utimesSync(path, ++time, time), 1);
  t.after(() => clearInterval(touching));
  await until(async () => {
    const { problems } = await importFrom(gateway, folder, ["--name", `torn-${++attempt}`]);
    return problems.some((problem) => problem.includes("OpenClaw began to write to it"));
  });
  clearInterval(touching);
  assert.deepEqual((await importFrom(gateway, folder, ["--name", `torn-${attempt}`])).problems, []);
  assert.deepEqual(await gistsOf(gateway, keyAt(`torn-${attempt}`)), texts);
});

const WRITE_SLOWLY = `
import json, sqlite3, sys, time
db = sqlite3.connect(sys.argv[1], isolation_level=None)
db.execute("PRAGMA wal_autocheckpoint = 20")
for row in json.load(sys.stdin):
    db.execute("INSERT INTO transcript_events VALUES (:session_id, :seq, :event_json, NULL)", row)
    time.sleep(0.004)
db.close()`;

test("imports beside a writer that checkpoints bring each message once, in order", async (t) => {
  const [folder, texts] = [scratch(t), numbered(800)];
  const [path, [first, ...rest]] = [join(folder, AGENT_DATABASE), eventRows("busy", chain(texts.map(user)))];
  writeTables(path, { session_nodes: [nodeRow("agent:main:main", { sessionId: "busy" })], transcript_events: [first] });
  const writer = spawn("python3", ["-c", WRITE_SLOWLY, path], { stdio: ["pipe", "inherit", "inherit"] });
  const ended = once(writer, "exit");
  writer.stdin.end(JSON.stringify(rest));
  while (writer.exitCode === null) await importFrom(gateway, folder, ["--name", "busy"]);
  assert.deepEqual(await ended, [0, null]);
  assert.deepEqual((await importFrom(gateway, folder)).problems, []);
  assert.deepEqual(await gistsOf(gateway, keyAt("busy")), texts);
});
