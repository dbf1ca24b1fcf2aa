// What a well-behaved plugin gets from each capability.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Node } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { build, fails, installAs, pin, pinWord, until } from "./support.mjs";

const puppet = await build("puppet");
const gateway = await Gateway.start({ config: "[plugins]\nstorage_kib = 64\nscratch_kib = 1\ntimers = 2\n" });
after(() => gateway.stop());
const plugin = (id, asks) => installAs(gateway, puppet, id, { asks });
const count = async (subject, line) => (await subject.log()).filter((logged) => logged === line).length;

test("the clock, randomness and printing need no asking", async () => {
  const open = await plugin("open");
  const before = Date.now();
  const [now, many] = await open.run({ do: "now" }, { do: "random", count: 1e9 }, { do: "print", text: "one\ntwo" });
  assert.ok(before <= now && now <= Date.now());
  assert.equal(many, 65_536);
  assert.deepEqual((await open.log()).slice(-2), ["one", "two"]);
});

test("storage is each plugin's own, and a call sees its own writes", async () => {
  const [one, other] = [await plugin("one", "storage = true"), await plugin("other", "storage = true")];
  await one.run(...["a/1", "a/2", "b/1"].map((key) => ({ do: "set", key, value: key })));
  const changes = [
    { do: "delete", key: "a/1" },
    { do: "set", key: "a/3", value: 3 },
  ];
  assert.deepEqual((await one.run(...changes, { do: "keys", prefix: "a/" })).at(-1), ["a/2", "a/3"]);
  assert.deepEqual(await other.run({ do: "keys", prefix: "" }), [[]]);
});

test("a refused call's writes do not land", async () => {
  const keeper = await plugin("undone", "storage = true");
  await fails(keeper.run({ do: "set", key: "k", value: 1 }, { do: "refuse" }), "PLUGIN_INVALID");
  assert.deepEqual(await keeper.run({ do: "get", key: "k" }), [null]);
});

test("concurrent writers lose no update and see no failure", async () => {
  const counter = await plugin("counter", "storage = true");
  await Promise.all(Array.from({ length: 60 }, () => counter.run({ do: "increment", key: "n" })));
  assert.deepEqual(await counter.run({ do: "get", key: "n" }), [60]);
});

test("quotas are named when hit, and freed by deleting", async () => {
  const keeper = await plugin("full", "storage = true\nscratch = true");
  await keeper.run({ do: "fill", key: "a", kib: 40 }, { do: "fill", key: "a", kib: 40 });
  await fails(keeper.run({ do: "fill", key: "b", kib: 40 }), "PLUGIN_LIMIT", /storage_kib = 64/);
  await keeper.run({ do: "delete", key: "a" }, { do: "fill", key: "b", kib: 40 });
  await fails(keeper.run({ do: "remember", key: "k", value: "x".repeat(1024) }), "PLUGIN_LIMIT", /scratch_kib = 1/);
});

test("a feed can read storage and files, but change neither", async () => {
  const keeper = await plugin("reader", "storage = true\nfiles = true");
  await keeper.run({ do: "set", key: "k", value: 1 }, { do: "write", path: "f", text: "kept" });
  const widget = await pinWord(gateway, "reader");
  const look = (...steps) => widget.read("reader.look", { steps });
  await fails(look({ do: "set", key: "k", value: 2 }), "PLUGIN_DENIED", /read-only/);
  await fails(look({ do: "write", path: "f", text: "lost" }), "PLUGIN_DENIED");
  assert.deepEqual(await look({ do: "get", key: "k" }, { do: "read", path: "f" }), [1, "kept"]);
});

test("timers ring once or until cancelled, within their number", async () => {
  const clock = await plugin("clock", "timers = true\nscratch = true");
  const timer = (name, repeat, ms = 1) => ({ do: "timer", name, ms, repeat });
  await clock.run(timer("once", false), timer("often", true));
  await until(async () => (await count(clock, "heard timer often")) >= 3);
  assert.equal(await count(clock, "heard timer once"), 1);
  await fails(clock.run(timer("second", true), timer("third", true)), "PLUGIN_LIMIT", /timers = 2/);

  await clock.run({ do: "cancel", name: "often" }, timer("drained", false, 100));
  await until(() => count(clock, "heard timer drained"));
  const rings = await count(clock, "heard timer often");
  await clock.run(timer("later", false, 200));
  await until(() => count(clock, "heard timer later"));
  assert.equal(await count(clock, "heard timer often"), rings);
  assert.equal(await count(clock, "heard timer second"), 0);
});

test("a feed can set a timer, whose event announces that the feed has changed", async () => {
  const poller = await plugin("poller", "timers = true\nscratch = true");
  await poller.run({ do: "remember", key: "on poll", value: [{ do: "changed", feed: "look", subject: "all" }] });
  const widget = await pinWord(gateway, "poller");
  await widget.read("poller.look", { steps: [{ do: "timer", name: "poll", ms: 1, repeat: false }] });
  assert.deepEqual(await gateway.admin.event("board.feed.changed"), { feed: "poller.look", subject: "all" });
});

test("boards shows a plugin only its own widgets, and notifies only their sessions", async () => {
  const [owner] = [await plugin("owner", "boards = true"), await plugin("neighbour")];
  const [own, foreign] = [await pinWord(gateway, "owner"), await pinWord(gateway, "neighbour")];
  assert.deepEqual(await owner.run({ do: "widgets" }), [[[own.sessionKey, "widget"]]]);

  const notify = ({ sessionKey }, payload) => ({ do: "notify", session: sessionKey, widget: "widget", payload });
  await fails(owner.run(notify(own, "never"), { do: "refuse" }), "PLUGIN_INVALID");
  await owner.run(notify(own, { moved: 1 }), notify(foreign, "intruding"));
  const texts = async ({ sessionKey }) =>
    (await gateway.call("sessions.notices", { key: sessionKey })).notices.map((notice) => notice.text);
  assert.deepEqual([await texts(own), await texts(foreign)], [['{"moved":1}'], []]);
});

test("settings are checked, apply to the next call, and hold a plugin back until it is set up", async () => {
  const tuned = await plugin(
    "tuned",
    `[settings.size]
type = "integer"
required = true
[settings.colour]
type = "string"
default = "red"
choices = ["red", "blue"]`,
  );
  const { state, error } = await tuned.show();
  assert.deepEqual([state, error], ["needs-setup", "The setting `size` needs a value."]);
  await assert.rejects(tuned.configure({ size: "3" }), /size: must be a whole number/);
  await assert.rejects(tuned.configure({ size: 3, colour: "green" }), /colour: must be one of \["red","blue"\]/);
  await assert.rejects(tuned.configure({ shape: 1 }), /no setting `shape`; it has: colour, size/);
  assert.equal((await tuned.show()).state, "needs-setup");

  await tuned.configure({ size: 3, colour: "blue" });
  assert.deepEqual(await tuned.run({ do: "settings" }), [{ size: 3, colour: "blue" }]);
  await tuned.configure({ colour: null });
  assert.deepEqual(await tuned.run({ do: "settings" }), [{ size: 3, colour: "red" }]);
});

test("storage, files and settings survive a kill, and scratch does not", async () => {
  const asks = 'storage = true\nscratch = true\nfiles = true\n[settings.n]\ntype = "number"';
  const keeper = await plugin("survivor", asks);
  await keeper.configure({ n: 1.5 });
  await keeper.run({ do: "set", key: "k", value: 1 }, { do: "write", path: "f", text: "2" });
  await fails(keeper.run({ do: "remember", key: "k", value: 3 }, { do: "refuse" }), "PLUGIN_INVALID");
  const recall = () =>
    keeper.run({ do: "get", key: "k" }, { do: "read", path: "f" }, { do: "recall", key: "k" }, { do: "settings" });
  assert.deepEqual(await recall(), [1, "2", 3, { n: 1.5 }]);
  await gateway.restart("SIGKILL");
  assert.deepEqual(await recall(), [1, "2", null, { n: 1.5 }]);
  await until(() => count(keeper, "heard enabled"));
});

test("a plugin sees and sends only the node commands that it names, and those pass the gates too", async (t) => {
  const node = await Node.approved(t, gateway, { commands: ["canvas.hide", "canvas.present", "camera.snap"] });
  await Node.approved(t, gateway, { commands: ["canvas.present"] });
  const remote = await plugin("remote", 'nodes = ["canvas.hide", "camera.snap"]');
  const send = (command) => ({ do: "command", node: node.id, command });
  assert.deepEqual(await remote.run({ do: "nodes" }), [[[node.id, ["canvas.hide"]]]]);
  const [answers] = await Promise.all([remote.run(send("canvas.hide")), node.answer({ ok: true, payload: 7 })]);
  assert.deepEqual(answers, [7]);
  await assert.rejects(remote.run(send("canvas.present")), /is not granted/);
  await assert.rejects(remote.run(send("camera.snap")), /gateway policy/);
  await assert.rejects((await plugin("nodeless")).run({ do: "nodes" }), /nodes is not granted/);
  const widget = await pin(gateway, { kind: "html", html: "<p>Look</p>" }, { tools: ["remote.look"] });
  await assert.rejects(widget.read("remote.look", { steps: [send("canvas.hide")] }), /read-only/);
});
