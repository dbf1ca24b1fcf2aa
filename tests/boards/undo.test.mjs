// Undo, redo, restore and the history, over the wire.
import assert from "node:assert/strict";
import { test } from "node:test";
import { report } from "../support/content.mjs";
import { useGateway } from "./support.mjs";

const shared = useGateway();
const resize = (name, sizeW) => ({ kind: "widget_resize", name, sizeW, sizeH: 2 });

test("each author undoes their own change first, and the other's stays", async () => {
  const board = await shared.board();
  await board.show("chart", "<p>May</p>");
  await board.update(resize("chart", 9));
  await board.show("chart", "<p>June</p>");
  assert.deepEqual((await board.call("undo")).notes, ["Undid: Resized “chart”."]);
  assert.deepEqual([(await board.widget("chart")).sizeW, await board.source("chart")], [6, "<p>June</p>"]);

  await board.call("redo");
  assert.deepEqual((await board.agent("undo", { revision: 0 })).notes, ["Undid: Updated “chart”."]);
  assert.deepEqual([(await board.widget("chart")).sizeW, await board.source("chart")], [9, "<p>May</p>"]);
  await board.agent("redo");
  assert.equal(await board.source("chart"), "<p>June</p>");
});

test("undo never destroys what someone else has done since", async () => {
  const board = await shared.board();
  await board.put("notes", "mine");
  await board.show("notes", "<p>theirs</p>");
  const { revisions } = await board.call("history");
  await assert.rejects(board.call("undo", { revision: revisions[1].revision }), /Nothing of that change is left/);

  await board.put("other");
  const { revision } = await board.update(resize("notes", 3), resize("other", 3));
  await board.agent("widget_resize", { name: "other", sizeW: 10 });
  assert.match((await board.call("undo", { revision })).notes[1], /changed again/);
  assert.deepEqual([(await board.widget("notes")).sizeW, (await board.widget("other")).sizeW], [6, 10]);
  await assert.rejects(board.call("undo", { revision }), /undone already/);

  const removal = await board.remove("other");
  await board.show("other", "<p>A new one</p>");
  await assert.rejects(board.call("undo", { revision: removal.revision }), /Nothing of that change is left/);
});

test("a new change ends the redo, and someone with no change undoes the latest", async () => {
  const board = await shared.board();
  await board.show("a", "<p>a</p>");
  await board.show("b", "<p>b</p>");
  await board.call("undo");
  assert.deepEqual(await board.names(), ["a"]);
  await board.put("c");
  await assert.rejects(board.call("redo"), /nothing to redo/);
});

test("an agent reads who changed what", async () => {
  const board = await shared.board();
  await board.put("sales", "one", { title: "Sales" });
  await board.put("sales", "two", { placement: { size: "lg" }, declared: { tools: ["health"] } });
  await board.agent("widget_remove", { name: "sales" });
  const { revisions } = await board.agent("history");
  assert.deepEqual(
    revisions.map(({ author, summary }) => `${author.kind}: ${summary}`),
    ["agent: Removed “Sales”", "person: Updated “Sales”", "person: Added “Sales”"],
  );
  assert.deepEqual((await board.agent("history", { revision: 2 })).differences, [
    "Updated “Sales”",
    "“Sales” asks for health, instead of nothing",
    "Resized “Sales” from 6 × 4 (auto height) to 8 × 6 (auto height)",
  ]);
  assert.equal((await board.call("widget.source", { name: "sales", revision: 1 })).source, "one");
  await assert.rejects(board.agent("undo", { revision: 99 }), /no change 99/);
});

test("what came back outlives the history that held it, and a restart", async () => {
  const board = await shared.board();
  const figures = report({ type: "text", text: "Kept" });
  await board.put("page");
  await board.put("figures", figures);
  await board.update({ kind: "widget_remove", name: "page" }, { kind: "widget_remove", name: "figures" });
  assert.deepEqual((await board.call("undo")).widgets[1].props, figures.props);
  await Promise.all(Array.from({ length: 70 }, (_, index) => board.update(resize("page", 1 + (index % 12)))));
  const { revisions } = await board.call("history");
  assert.ok(revisions.length >= 50 && revisions.length <= 64);
  await assert.rejects(board.call("restore", { revision: 1 }), /no change 1/);

  await shared.gateway.restart("SIGKILL");
  assert.equal(await board.source("page"), "page");
  assert.deepEqual((await board.widget("figures")).props, figures.props);
  assert.match((await board.call("undo")).notes[0], /Undid: Resized page/);
});

test("neither undo nor duplicate overfills a board", async () => {
  const board = await shared.board();
  await board.put("gone");
  const { revision } = await board.remove("gone");
  await Promise.all(Array.from({ length: 48 }, (_, index) => board.put(`w${index}`)));
  await assert.rejects(board.call("undo", { revision }), /at most 48/);
  await assert.rejects(board.call("widget.duplicate", { name: "w0" }), /at most 48/);
});
