// A disk that is full, read-only or failing, while the gateway serves and when it starts.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { endsWith, importFrom, keyAt, MockSource } from "../openclaw/support.mjs";
import { html, put } from "../support/content.mjs";
import { Conversation, FOREVER, gate } from "../support/conversation.mjs";
import { BINARY } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { user, writeHistory } from "../support/openclaw-state.mjs";
import { until } from "../support/waiting.mjs";
import * as faults from "./support.mjs";

const { allSay, Disk, PACKAGE, scratch, signIn, temporaryFiles, upload, widgetNames } = faults;
faults.inOwnMountNamespace();

const FULL = /(disk is full|No space left|no storage space).*Make room|No space left.*\n.*with room/;
const READ_ONLY = /read-only.*Make the folder and its files writable/i;

/** A gateway with one widget, on a small disk of its own. */
async function start(t, { mib = 24, env } = {}) {
  const [disk, model] = [new Disk(t, mib), await Model.start()];
  const gateway = faults.gatewayIn(join(disk.path, "state"), env);
  fs.mkdirSync(gateway.stateDir, { mode: 0o700 });
  fs.writeFileSync(join(gateway.stateDir, "config.toml"), model.config);
  await gateway.serve();
  t.after(() => Promise.all([gateway.halt(), model.stop()]));
  await put(gateway, "main", "before");
  return { disk, model, gateway };
}

async function isWell(gateway) {
  await put(gateway, "main", "after");
  assert.deepEqual(await widgetNames(gateway), ["before", "after"]);
  for (const command of ["health", "doctor"]) {
    const { stdout, stderr } = await gateway.cli([command]);
    assert.doesNotMatch(stdout + stderr, /CRITICAL|answers, but/);
  }
  assert.deepEqual(temporaryFiles(gateway.stateDir), []);
}

/** Follows the gateway's system calls until the returned function is called, which gives what was seen. */
async function trace(gateway, ...options) {
  const strace = spawn("strace", ["--follow-forks", "--attach", gateway.process.pid, ...options]);
  let seen = "";
  strace.stderr.on("data", (data) => (seen += data));
  await until(() => seen.includes("attached"));
  return async () => {
    strace.kill();
    await once(strace, "close");
    return seen;
  };
}

test("a full disk refuses writes by name, serves reads, and takes writes again once it has room", async (t) => {
  const { disk, gateway } = await start(t);
  const { code } = await gateway.call("auth.link.create");
  const { token } = await gateway.call("tokens.create", { name: "reader", scopes: ["operator.read"] });
  disk.fill();

  await allSay(gateway, put(gateway, "main", "lost"), "DISK_FULL", FULL);
  await assert.rejects(gateway.call("chat.send", { sessionKey: "main", message: "Hello" }), FULL);
  await assert.rejects(upload(gateway, PACKAGE), FULL);
  assert.match((await gateway.invoke("show_widget", { title: "T", widget_code: "<p>t" })).error.message, FULL);
  assert.match((await signIn(gateway, code)).error.message, FULL);
  await gateway.call("system.dropCaches");
  assert.deepEqual(await widgetNames(await gateway.connect({ token, scopes: ["operator.read"] })), ["before"]);
  assert.equal(gateway.output.match(/ERROR/g).length, 1, gateway.output);

  disk.free();
  assert.equal((await gateway.call("health")).ok, true);
  assert((await signIn(gateway, code)).token, "the link was not spent");
  assert.equal((await upload(gateway, PACKAGE)).state, "enabled");
  const isReader = ({ action, person }) => action === "sign-in.token" && person === "reader";
  await until(async () => (await gateway.call("audit.list")).entries.some(isReader));
  await isWell(gateway);
});

test("a plugin that cannot be removed for want of room goes on running", async (t) => {
  const { disk, gateway } = await start(t);
  await upload(gateway, PACKAGE);
  disk.fill();
  await assert.rejects(gateway.call("plugins.remove", { pluginId: "heirloom" }), FULL);
  assert.equal((await gateway.call("plugins.show", { pluginId: "heirloom" })).plugin.state, "enabled");
});

test("a run whose end cannot be stored shows as ended, and its words and cost are stored later", async (t) => {
  const { disk, model, gateway } = await start(t);
  const [chat, hold] = [await Conversation.start(gateway), gate()];
  model.script("Findable.", { text: "Words that were paid for.", hold });
  await chat.ask("First");
  await gateway.call("events.list", { search: "findable" });
  const runId = await chat.begin("Second");
  disk.fill();
  hold.open();

  assert.match((await gateway.call("agent.wait", { runId })).error, FULL);
  assert.match((await gateway.admin.event("chat", (e) => e.runId === runId && e.state === "error")).errorMessage, FULL);
  const listed = (await gateway.call("sessions.list")).sessions.find(({ key }) => key === chat.key);
  for (const row of [listed, await chat.row(), (await chat.history()).sessionInfo]) {
    assert.deepEqual([row.status, row.hasActiveRun], ["failed", false]);
  }
  assert.equal((await gateway.call("agents.cards")).cards[0].column, "failed");
  assert.equal((await gateway.call("events.list", { search: "findable" })).events.length, 1);

  disk.free();
  await until(async () => (await chat.lines()).includes("assistant: Words that were paid for."));
  await until(async () => (await gateway.call("usage.cost")).totals.totalTokens === 30);
  assert.equal((await gateway.call("events.list", { search: "paid" })).events.length, 1);
  assert.equal((await chat.ask("Third")).status, "ok");
});

test("while the disk is full, the index, the schedules and the checkpoints do not spin", async (t) => {
  const { disk, model, gateway } = await start(t);
  const [chat, hold] = [await Conversation.start(gateway), gate()];
  model.script({ text: "One two.", hold });
  const runId = await chat.begin("Hello");
  const schedule = { kind: "at", at: new Date(Date.now() + 2_000).toISOString() };
  await gateway.call("cron.add", { name: "Due", schedule, payload: { kind: "agentTurn", message: "Due" } });
  disk.fill();
  hold.open();
  await gateway.call("agent.wait", { runId });
  await gateway.call("events.list", { search: "hello" });

  const stop = await trace(gateway, "--trace=pwrite64", "--failed-only");
  await new Promise((resolve) => setTimeout(resolve, 5_000));
  const tries = (await stop()).match(/ENOSPC/g).length;
  assert(tries < 20, `${tries} failed writes in five seconds`);
  disk.free();
  await model.request(({ last }) => last.text.includes("Due"));
});

test("a log that cannot be copied for want of room loses nothing, and is not tried at every write", async (t) => {
  const { disk, gateway } = await start(t, { mib: 14 });
  const acknowledged = [];
  await assert.rejects(async () => {
    for (;;) {
      const key = await gateway.session();
      await put(gateway, key, "large", html(`<p>${key}`.padEnd(100_000)));
      acknowledged.push(key);
    }
  }, FULL);
  const { length: failures } = await until(() => gateway.output.match(/checkpoint failed/g));
  assert(failures <= 2, `${failures} checkpoints failed`);
  await gateway.restart("SIGKILL");
  for (const key of acknowledged) assert.deepEqual(await widgetNames(gateway, key), ["large"]);
  execFileSync("mount", ["-o", "remount,size=64m", disk.path]);
  await isWell(gateway);
});

test("an import, a backup and a restore that run out of room say so, and leave nothing half done", async (t) => {
  const { disk, gateway } = await start(t, { mib: 6 });
  const [theirs, backup] = [scratch(t), join(scratch(t), "backup.tar.gz")];
  writeHistory(theirs, { sessions: 4, messages: 2_000 });
  const { stderr } = await gateway.cli(["import", "openclaw", theirs]);
  assert.match(stderr, /disk is full.*Make room.*import again/);

  disk.fill();
  assert.match((await gateway.cli(["backup", join(disk.path, "backup.tar.gz")])).stderr, FULL);
  assert.deepEqual(fs.readdirSync(disk.path).sort(), ["ballast", "state"]);
  assert.equal((await gateway.cli(["backup", backup])).code, 0);
  await gateway.halt("SIGKILL");
  const before = faults.digests(gateway.stateDir);
  assert.match((await gateway.cli(["restore", backup])).stderr, /nothing was changed.*Make room/);
  assert.deepEqual(faults.digests(gateway.stateDir), before);

  execFileSync("mount", ["-o", "remount,size=128m", disk.path]);
  await gateway.serve();
  await importFrom(gateway, theirs);
  assert.deepEqual(faults.query(gateway.stateDir, "SELECT count(*) FROM messages"), [[[8_000]]]);
  await isWell(gateway);
});

for (const [call, error] of [
  ["pwrite64", "EROFS"],
  ["fdatasync,fsync", "EIO"],
]) {
  test(`a disk that answers ${call} with ${error} acknowledges nothing, and is used again when it stops`, async (t) => {
    const { gateway } = await start(t);
    const stop = await trace(gateway, `--trace=${call}`, `--inject=${call}:error=${error}`);
    await allSay(gateway, put(gateway, "main", "lost"), "DISK_FAILING", /disk refused.*read-only.*failing/);
    assert.deepEqual(await widgetNames(gateway), ["before"]);
    await stop();
    await isWell(gateway);
    await gateway.restart("SIGKILL");
    assert.deepEqual(await widgetNames(gateway), ["before", "after"]);
  });
}

const FAULTS = {
  full: { begin: (disk) => disk.fill(), end: (disk) => disk.free(), code: "DISK_FULL", words: FULL },
  "read-only": {
    begin: (disk) => disk.remount("ro"),
    end: (disk) => disk.remount("rw"),
    code: "DISK_READ_ONLY",
    words: READ_ONLY,
  },
};
const LEFT = {
  stopped: { signal: "SIGTERM" },
  killed: { signal: "SIGKILL" },
  "killed, and without the log's index": { signal: "SIGKILL", loses: ["-shm"] },
  "stopped, and without its log": { signal: "SIGTERM", loses: ["-shm", "-wal"] },
};
for (const [fault, { begin, end, code, words }] of Object.entries(FAULTS)) {
  for (const [how, { signal, loses = [] }] of Object.entries(LEFT)) {
    test(`a gateway that was ${how} starts on a ${fault} disk, reads, and recovers`, async (t) => {
      const { disk, model, gateway } = await start(t);
      const chat = await Conversation.start(gateway);
      model.script({ text: "Cut off.", hold: FOREVER });
      await chat.begin("Hello");
      await gateway.halt(signal);
      for (const ending of loses) fs.rmSync(join(gateway.stateDir, faults.DATABASE + ending));
      begin(disk);
      const before = faults.digests(gateway.stateDir);
      assert.equal((await gateway.cli(["backup", join(scratch(t), "rescue.tar.gz")])).stderr, "");

      await gateway.serve();
      assert.deepEqual(await widgetNames(gateway), ["before"]);
      assert.equal((await chat.row()).hasActiveRun, false);
      await allSay(gateway, put(gateway, "main", "lost", html("<p>".padEnd(100_000))), code, words);
      assert.equal(faults.digests(gateway.stateDir)[0], before[0]);

      end(disk);
      await until(async () => (await chat.row()).status === "interrupted");
      assert.equal((await chat.ask("Again")).status, "ok");
      await isWell(gateway);
    });
  }

  test(`a gateway with an attached source starts on a ${fault} disk, and catches up later`, async (t) => {
    const [{ disk, gateway }, source] = [await start(t), await MockSource.start(t)];
    source.add("main", [user("Before")]);
    await gateway.call("sources.attach", { name: "theirs", url: source.url, token: source.token });
    await endsWith(gateway, keyAt("theirs"), "Before");
    await gateway.halt();
    begin(disk);
    source.add("main", [user("Meanwhile")]);
    const asked = source.asked("sessions.list").length;
    await gateway.serve();
    await until(() => source.asked("sessions.list").length > asked);
    await assert.rejects(put(gateway, "main", "lost", html("<p>".padEnd(100_000))), words);
    end(disk);
    await endsWith(gateway, keyAt("theirs"), "Meanwhile");
  });

  test(`a first start on a ${fault} disk says why it cannot, and the next one works`, async (t) => {
    const disk = new Disk(t, 24);
    const gateway = faults.gatewayIn(join(disk.path, "state"));
    begin(disk);
    await assert.rejects(gateway.serve(), words);
    end(disk);
    await gateway.serve();
    await gateway.halt();
  });

  test(`plugins run from memory while the cache's disk is ${fault}`, async (t) => {
    const cache = new Disk(t, 128);
    begin(cache);
    const { gateway } = await start(t, { env: { XDG_CACHE_HOME: cache.path } });
    await upload(gateway, PACKAGE);
    await put(gateway, "main", "word", { kind: "plugin", pluginKind: "heirloom:word", props: { word: "Drawn" } });
    assert.match(await (await gateway.fetch((await gateway.widget("main", "word")).frameUrl)).text(), /<p>Drawn/);
    for (const command of ["health", "doctor"]) {
      const { stdout } = await gateway.cli([command]);
      assert.match(stdout, /run from memory/);
      assert.match(stdout, words);
    }
    end(cache);
    await until(async () => !(await gateway.call("health")).warning);
    assert(fs.readdirSync(join(cache.path, "pegboard/compiled")).some((name) => name.endsWith(".cwasm")));
  });
}

test("a folder that turns read-only under a serving gateway refuses an install by name", async (t) => {
  const { gateway } = await start(t);
  execFileSync("mount", ["--bind", "-o", "ro", gateway.stateDir, gateway.stateDir]);
  await assert.rejects(upload(gateway, PACKAGE), READ_ONLY);
  assert.match((await gateway.cli(["doctor"])).stdout, /CRITICAL.*Read-only file system/);
  await gateway.call("system.dropCaches");
  assert.deepEqual(await widgetNames(gateway), ["before"]);
  execFileSync("umount", ["--lazy", gateway.stateDir]);
  assert.equal((await upload(gateway, PACKAGE)).state, "enabled");
  await isWell(gateway);
});

test("a gateway serves though its output goes to a full disk", async (t) => {
  const { gateway } = await start(t);
  await gateway.halt();
  const full = fs.openSync("/dev/full", "w");
  gateway.process = spawn(BINARY, ["serve"], {
    env: { ...process.env, ...gateway.env },
    stdio: ["ignore", full, full],
  });
  gateway.exited = once(gateway.process, "exit");
  await until(async () => (await gateway.cli(["health"])).code === 0 || assert.equal(gateway.process.exitCode, null));
});
