// A board's layout against a model: a list of tabs, each with its list of widgets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { html } from "../../support/content.mjs";
import { ifPossible, walks } from "./walk.mjs";

const SIZES = { sm: [3, 3], md: [6, 4], full: [12, 8] };
const clamp = (value, most) => Math.min(Math.max(value, 1), most);
const tabOf = (tabs, id) => tabs.find(({ tabId }) => tabId === id);
const homeOf = (tabs, name) => tabs.find(({ widgets }) => widgets.some((widget) => widget.name === name));
const widgetOf = (tabs, name) => homeOf(tabs, name)?.widgets.find((widget) => widget.name === name);
const take = (list, item) => list.splice(list.indexOf(item), 1)[0];

/** Each changes the model and returns something, or returns nothing if the gateway must refuse. */
const RULES = {
  tab_create: (tabs, { tabId, title }) => !tabOf(tabs, tabId) && tabs.push({ tabId, title, widgets: [] }),
  tab_update(tabs, { tabId, title, position }) {
    const tab = tabOf(tabs, tabId);
    return tab && tabs.splice(position ?? tabs.indexOf(tab), 0, { ...take(tabs, tab), title });
  },
  tab_delete(tabs, { tabId }) {
    const orphans = tabOf(tabs, tabId) && take(tabs, tabOf(tabs, tabId)).widgets;
    return orphans && (orphans.length === 0 || tabs[0]?.widgets.push(...orphans));
  },
  tabs_reorder(tabs, { tabIds }) {
    const isEachOnce = String(tabIds.toSorted()) === String(tabs.map(({ tabId }) => tabId).sort());
    return isEachOnce && tabs.sort((a, b) => tabIds.indexOf(a.tabId) - tabIds.indexOf(b.tabId));
  },
  widget_move(tabs, { name, tabId, position, after }) {
    const [from, to] = [homeOf(tabs, name), tabId ? tabOf(tabs, tabId) : homeOf(tabs, after ?? name)];
    if (!from || !to || (after && (after === name || position !== undefined || homeOf(tabs, after) !== to))) return;
    const widget = take(from.widgets, widgetOf(tabs, name));
    return to.widgets.splice(after ? to.widgets.indexOf(widgetOf(tabs, after)) + 1 : (position ?? Infinity), 0, widget);
  },
  widget_resize(tabs, { name, sizeW, sizeH }) {
    const widget = widgetOf(tabs, name);
    return widget && Object.assign(widget, { size: [clamp(sizeW, 12), clamp(sizeH, 20)] });
  },
  widget_remove: (tabs, { name }) => homeOf(tabs, name) && take(homeOf(tabs, name).widgets, widgetOf(tabs, name)),
  put(tabs, { name, placement: { tabId, after, size } }) {
    if (tabs.length === 0) RULES.tab_create(tabs, { tabId: "main", title: "Main" });
    if (!homeOf(tabs, name)) tabs[0].widgets.push({ name, size: SIZES.md });
    if (size) widgetOf(tabs, name).size = SIZES[size];
    const stays = !after && (!tabId || tabId === homeOf(tabs, name).tabId);
    return stays || RULES.widget_move(tabs, { name, tabId, after });
  },
};

function anyOp(pick, tabs, kind) {
  const anyName = () => pick(..."abcdefg");
  const [name, tabId] = [anyName(), pick("main", "two", "three", "four")];
  const [position, after] = [pick(undefined, undefined, 0, 1, 2, 99), pick(undefined, undefined, anyName())];
  const [title, ids] = [pick("One", "Two"), tabs.map((tab) => tab.tabId)];
  const fields = {
    tab_create: { tabId, title },
    tab_update: { tabId, title, position },
    tab_delete: { tabId },
    tabs_reorder: { tabIds: pick(ids.toReversed(), [...ids.slice(1), tabId]) },
    widget_move: { name, tabId: pick(undefined, tabId), position, after },
    widget_resize: { name, sizeW: pick(-3, 0, 1, 7, 12, 13, 256), sizeH: pick(-1, 1, 20, 21, 2 ** 40) },
    widget_remove: { name },
    put: { name, placement: { tabId: pick(undefined, tabId), after, size: pick(undefined, ...Object.keys(SIZES)) } },
  };
  return { kind, ...fields[kind] };
}

function assertShows(snapshot, tabs, step) {
  const shown = {
    tabs: snapshot.tabs.map(({ tabId, title, position }) => [tabId, title, position]),
    widgets: snapshot.widgets.map(({ name, tabId, position, sizeW, sizeH }) => [name, tabId, position, sizeW, sizeH]),
  };
  const expected = {
    tabs: tabs.map(({ tabId, title }, position) => [tabId, title, position]),
    widgets: tabs.flatMap(({ tabId, widgets }) => widgets.map(({ name, size }, at) => [name, tabId, at, ...size])),
  };
  assert.deepEqual(shown, expected, step);
}

export function layoutProperties(shared, seeds) {
  const kinds = Object.keys(RULES).filter((kind) => kind !== "put");
  const cases = [...Object.keys(RULES), "a batch refused part of the way"];
  test("a board is what the model makes of the same changes, and a refused batch changes nothing", () =>
    walks({ seeds, cases }, async (pick, saw) => {
      const board = await shared.board();
      let [tabs, revision] = [[], 0];
      for (let step = 0; step < 100; step++) {
        const anyKind = () => pick("widget_move", "tab_create", ...kinds);
        const batch = pick(["put"], ["put"], [anyKind()], [anyKind()], [anyKind(), anyKind(), anyKind()]);
        const ops = batch.map((kind) => anyOp(pick, tabs, kind));
        const next = structuredClone(tabs);
        const refusedAt = ops.findIndex((op) => !RULES[op.kind](next, op));

        const { kind, ...put } = ops[0];
        const request =
          kind === "put" ? board.call("widget.put", { ...put, content: html("x") }) : board.update(...ops);
        const [reply, said] = [await ifPossible(request), `step ${step}: ${JSON.stringify(ops)}`];
        assert.equal(Boolean(reply), refusedAt < 0, said);
        if (reply) [tabs, revision] = [next, revision + 1];
        if (reply) saw(kind);
        if (refusedAt > 0) saw("a batch refused part of the way");

        const snapshot = reply ?? (await board.call("get"));
        assert.equal(snapshot.revision, revision, said);
        assertShows(snapshot, tabs, said);
      }
    }));
}
