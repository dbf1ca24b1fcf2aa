// Revoking, and what becomes of a grant when its widget is copied or comes back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { website } from "../support/content.mjs";
import { HEALTH, ifPossible, picker, useGateway } from "./support.mjs";

const shared = useGateway();
const read = ({ viewTicket }) => shared.gateway.call("board.data.read", { ticket: viewTicket, bindingId: "health" });

test("by no path does a widget get access that a person has refused, or that Guarded never gave", async () => {
  const counts = { refusals: 0, tempted: 0 };
  const walk = async (seed) => {
    const [mode, pick] = [seed % 2 ? "full" : "guarded", picker(seed)];
    const board = await shared.board(mode);
    const refused = new Set();
    let [granted, file] = [new Map(), undefined];
    for (let step = 0; step < 60; step++) {
      const { widgets, revision } = await board.call("get");
      const name = pick("w", "w", ...widgets.map(({ name }) => name));
      let allowed;
      const decide = (work, isAllowed) => async () => {
        const source = await board.source(name);
        await work();
        if (isAllowed) allowed = name;
        else counts.refusals++;
        refused[isAllowed ? "delete" : "add"](source);
      };
      const put = () => board.put(name, pick("one", "two"), HEALTH);
      const revoke = decide(() => board.call("widget.revoke", { name }), false);
      const act = pick(
        put,
        put,
        revoke,
        revoke,
        decide(() => board.decide(name, "rejected"), false),
        decide(() => board.decide(name, "granted"), true),
        () => board.remove(name),
        () => board.call("undo"),
        () => board.call("redo"),
        () => board.call("restore", { revision: Math.max(1, revision - pick(1, 2, 4, 8)) }),
        () => board.call("widget.duplicate", { name }),
        async () => (file = await board.call("export")),
        () => widgets.length < 6 && board.call("import", { board: file ?? {} }),
      );
      await ifPossible(Promise.resolve(act()));

      const before = granted;
      granted = new Map();
      for (const widget of (await board.call("get")).widgets) {
        const source = await board.source(widget.name);
        if (refused.has(source) && widget.grantState === "pending") counts.tempted++;
        assert.equal(!!widget.viewTicket, widget.grantState === "granted");
        if (widget.grantState !== "granted") continue;
        granted.set(widget.name, source);
        const isNew = before.get(widget.name) !== source && widget.name !== allowed;
        assert.ok(!isNew || (mode === "full" && !refused.has(source)), `seed ${seed}, step ${step}: ${act}`);
      }
    }
  };
  await Promise.all(Array.from({ length: 12 }, (_, seed) => walk(seed)));
  assert.ok(counts.refusals > 20 && counts.tempted > 20, JSON.stringify(counts));
});

test("a revoked grant stops at once, and only a person gives it again", async () => {
  const board = await shared.board("full");
  await board.put("w", "one", HEALTH);
  const held = await board.widget("w");
  await read(held);
  await board.call("widget.revoke", { name: "w" });
  await assert.rejects(read(held), /ticket/);
  await assert.rejects(board.call("widget.revoke", { name: "w" }), /no grant to revoke/);

  await board.decide("w", "granted");
  await read(await board.widget("w"));
  await assert.rejects(read(held), /ticket/);

  await board.call("widget.revoke", { name: "w" });
  await board.put("w", "a changed byte", HEALTH);
  assert.equal(await board.state("w"), "pending");
  await board.decide("w", "granted");
  await board.put("w", "trusted again", HEALTH);
  assert.equal(await board.state("w"), "granted");
  await board.call("restore", { revision: 1 });
  assert.equal(await board.state("w"), "pending");
});

test("a widget that comes back keeps a grant only as a put would", async () => {
  const [guarded, full] = [await shared.board(), await shared.board("full")];
  await guarded.put("w", "one", { declared: { tools: ["health"] } });
  await guarded.put("w", "one", { declared: { tools: ["health", "prompt"] } });
  await guarded.decide("w", "granted");
  await guarded.call("undo");
  assert.deepEqual([await guarded.state("w"), (await guarded.widget("w")).declared], ["granted", HEALTH.declared]);
  await guarded.call("redo");
  assert.equal(await guarded.state("w"), "pending");

  await full.put("w", "one", HEALTH);
  await full.remove("w");
  await full.call("undo");
  assert.equal(await full.state("w"), "granted");
});

test("a waiting widget comes with the source and the rights of its last grant", async () => {
  const board = await shared.board();
  await board.put("w", "one", HEALTH);
  assert.deepEqual(await board.call("widget.source", { name: "w" }), { source: "one" });
  await board.decide("w", "granted");
  const { asks } = await board.widget("w");
  await board.put("w", "two", HEALTH);
  await board.put("w", "three", { declared: { tools: ["prompt"] } });
  assert.deepEqual(await board.call("widget.source", { name: "w" }), {
    source: "three",
    lastGranted: { source: "one", asks },
  });

  // Many small changes do not hide it.
  for (let step = 0; step < 70; step++) await board.update({ kind: "widget_rename", name: "w", title: `t${step}` });
  assert.deepEqual((await board.call("widget.source", { name: "w" })).lastGranted, { source: "one", asks });
});

test("a revoked website waits for a person, with every other from its origin", async () => {
  const board = await shared.board("full");
  const loading = async () => (await board.call("get")).widgets.filter(({ frameUrl }) => frameUrl).length;
  await board.put("a", website("https://site.test/a"));
  await board.put("b", website("https://site.test/b"));
  assert.equal((await board.widget("a")).acceptedOrigin, "https://site.test");
  await board.call("widget.revoke", { name: "a" });
  await board.put("a", website("https://site.test/again"));
  await board.call("undo");
  await board.call("widget.duplicate", { name: "b" });
  assert.equal(await loading(), 0);
  await board.call("origin.accept", { origin: "https://site.test" });
  assert.equal(await loading(), 3);
});
