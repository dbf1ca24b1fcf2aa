// Undo, redo and restore, after any changes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { isDeepStrictEqual as isSame } from "node:util";
import { ifPossible, walks } from "./walk.mjs";

function anyOp(pick) {
  const [name, tabId] = [pick(..."abcde"), pick("main", "two", "three")];
  return pick(
    { kind: "widget_move", name, position: pick(0, 1, 2) },
    { kind: "widget_move", name, tabId },
    { kind: "widget_rename", name, title: pick("One", "Two") },
    { kind: "widget_remove", name },
    { kind: "widget_resize", name, sizeW: pick(3, 4), sizeH: 2 },
    { kind: "tab_create", tabId, title: tabId },
    { kind: "tab_update", tabId, title: pick("X", "Y"), position: pick(0, 2) },
    { kind: "tab_delete", tabId },
  );
}

/** A source is `WIDGET/STEP`: it tells each put apart, and a widget from a later one with its name. */
function anyChange(board, pick, { widgets }, step) {
  const name = pick(..."abcde");
  const old = widgets.find((widget) => widget.name === name);
  const extra = pick({}, { title: "Titled" }, { presentation: "frameless" }, { placement: { tabId: "two" } });
  const put = () => board.put(name, `${old ? idOf(old) : name + step}/${step}`, extra);
  const update = (count) => () => board.update(...Array.from({ length: count }, () => anyOp(pick)));
  return pick(put, put, update(1), update(1), update(1), update(2))();
}

const idOf = (widget) => widget.content.html.split("/")[0];
const byId = ({ widgets }) => new Map(widgets.map((widget) => [idOf(widget), widget]));
const tabsById = ({ tabs }) => new Map(tabs.map((tab) => [tab.tabId, tab]));
const rowOf = ({ widgets }, tab) => widgets.filter(({ tabId }) => tabId === tab).map(idOf);
const WIDGET_FIELDS = [["content"], ["title"], ["tabId"], ["presentation"], ["sizeW", "sizeH", "heightMode"]];

/** The board's revision and contents. An export holds every source, and fails for one that is missing or altered. */
async function stateOf(board) {
  const [{ revision }, contents] = await Promise.all([board.call("get"), board.contents()]);
  return { revision, contents };
}

/** Each field goes back exactly if the change set it and nothing has set it otherwise since. */
function assertFields(fields, [before, after, now, result], saw, mayGoBack = () => true) {
  for (const [id, item] of [...result].filter(([id]) => now.has(id))) {
    for (const names of fields) {
      const [old, made, present] = [before, after, now].map((all) => all.get(id) && names.map((it) => all.get(id)[it]));
      const wasChanged = old && made && !isSame(old, made);
      const goesBack = wasChanged && isSame(made, present) && mayGoBack(names, old);
      if (wasChanged) saw(goesBack ? "a field goes back" : "a field was changed again");
      const found = names.map((name) => item[name]);
      assert.deepEqual(found, goesBack ? old : present, `${names} of ${id}`);
    }
  }
}

/** `result` must be `now` without the change from `before` to `after`. */
function assertUndone(states, saw) {
  const [before, after, now, result] = states.map(byId);
  const [tabsBefore, tabsAfter, tabsNow, tabs] = states.map(tabsById);
  assertFields(WIDGET_FIELDS, [before, after, now, result], saw, ([name], [old]) => name !== "tabId" || tabs.has(old));
  assertFields([["title"]], [tabsBefore, tabsAfter, tabsNow, tabs], saw);

  for (const [id, widget] of now) {
    const wasAdded = !before.has(id) && isSame(after.get(id)?.content, widget.content);
    assert.equal(result.has(id), !wasAdded, `whether ${id} stays`);
  }
  for (const [id, widget] of [...result].filter(([id]) => !now.has(id))) {
    assert.ok(!after.has(id), `${id} came back, though that change did not remove it`);
    assert.deepEqual(widget, before.get(id));
    saw("a widget comes back");
  }
  for (const id of tabsNow.keys()) {
    assert.ok(tabs.has(id) || (tabsAfter.has(id) && !tabsBefore.has(id)), `the tab ${id} went`);
    const [old, made, present, row] = states.map((state) => rowOf(state, id));
    const common = (list, other) => list.filter((it) => other.includes(it));
    if (isSame(common(old, made), common(made, old))) {
      assert.deepEqual(common(row, present), common(present, row), `the order on the tab ${id}`);
    }
  }
  assert.equal(new Set([...result.values()].map(({ name }) => name)).size, states[3].widgets.length, "a name is twice");
  assert.equal(tabs.size, states[3].tabs.length, "a tab is twice");
}

export function undoProperties(shared, seeds) {
  test("undo walks back through every state, redo forwards, and restore goes to any", () =>
    walks({ seeds }, async (pick) => {
      const board = await shared.board();
      const states = [await stateOf(board)];
      for (let step = 0; states.length < 13; step++) {
        const duplicate = () => board.call("widget.duplicate", { name: "a" });
        const change = () => anyChange(board, pick, states.at(-1).contents, step);
        if (!(await ifPossible(pick(duplicate, change, change, change, change)()))) continue;
        const state = await stateOf(board);
        if (!isSame(state.contents, states.at(-1).contents)) states.push(state);
      }
      const arrives = async (method, { contents }, params) => {
        await board.call(method, params);
        assert.deepEqual(await board.contents(), contents, method);
      };
      for (const state of states.slice(0, -1).reverse()) await arrives("undo", state);
      await assert.rejects(board.call("undo"), /nothing to undo/);
      for (const state of states.slice(1)) await arrives("redo", state);
      await assert.rejects(board.call("redo"), /nothing to redo/);
      const target = pick(...states.slice(1).filter(({ contents }) => !isSame(contents, states.at(-1).contents)));
      await arrives("restore", target, { revision: target.revision });
      await arrives("undo", states.at(-1));
    }));

  const cases = ["a field goes back", "a field was changed again", "a widget comes back", "the history is cut"];
  test("undoing an old change leaves later ones alone, can itself be undone, and loses no content", () =>
    walks({ seeds, cases }, async (pick, saw) => {
      const board = await shared.board();
      const states = [await stateOf(board)];
      const advance = async () => states[states.push(await stateOf(board)) - 1];
      for (let step = 0; states.length < 70; step++) {
        const now = states.at(-1);
        const index = states.length - pick(1, 2, 3, 5, 8, 30);
        if (index < 1 || pick(true, true, false)) {
          if (await ifPossible(anyChange(board, pick, now.contents, step))) await advance();
        } else if (await ifPossible(board.call("undo", { revision: states[index].revision }))) {
          const involved = [states[index - 1], states[index], now, await advance()];
          const contents = involved.map((state) => state.contents);
          assertUndone(contents, saw);
          if (pick(true, false)) continue;
          await board.call("undo", { revision: states.at(-1).revision });
          assert.deepEqual((await advance()).contents, now.contents, `undoing the undo of step ${step}`);
        }
      }

      const oldest = (await board.call("history")).revisions.at(-1).revision;
      if (oldest > 1) saw("the history is cut");
      for (const { revision, contents } of states.filter(({ revision }) => revision >= oldest)) {
        const { name, content } = pick(...contents.widgets) ?? {};
        if (name) assert.equal((await board.call("widget.source", { name, revision })).source, content.html);
      }
    }));
}
