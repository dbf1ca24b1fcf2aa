// Revoking, and what becomes of a grant when its widget is copied or comes back.
import assert from "node:assert/strict";
import { test } from "node:test";
import { website } from "../support/content.mjs";
import { HEALTH, useGateway } from "./support.mjs";

const shared = useGateway();
const read = ({ viewTicket }) => shared.gateway.call("board.data.read", { ticket: viewTicket, bindingId: "health" });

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

test("a duplicate gets no automatic grant under a name that a person has refused", async () => {
  const board = await shared.board("full");
  await board.put("w", "one", HEALTH);
  await board.put("w-2", "two", HEALTH);
  await board.call("widget.revoke", { name: "w-2" });
  await board.remove("w-2");
  for (let copies = 0; copies < 2; copies++) await board.call("widget.duplicate", { name: "w" });
  assert.deepEqual([await board.state("w-2"), await board.state("w-3")], ["pending", "granted"]);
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
