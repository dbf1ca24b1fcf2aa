// Exporting a board and importing it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { report, website } from "../support/content.mjs";
import { HEALTH, useGateway } from "./support.mjs";

const shared = useGateway();
const switchPlugin = (pluginId, enabled) => shared.gateway.call("plugins.setEnabled", { pluginId, enabled });

async function sample() {
  const board = await shared.board("full");
  await board.put("plain", "<p>One\r\ntwo é</p>", { title: "Plain", presentation: "frameless" });
  await board.update({ kind: "tab_create", tabId: "more", title: "More" });
  await board.put("health", "<p>Health</p>", { ...HEALTH, placement: { tabId: "more", size: "lg" } });
  await board.put("figures", report({ type: "text", text: "Figures" }), { heightMode: "fixed" });
  await board.put("site", website("https://site.test/"));
  return { board, file: await board.call("export") };
}

test("a board arrives whole and without trust, in every mode", async () => {
  const { board, file } = await sample();
  assert.deepEqual([file.format, file.version], ["pegboard-board", 1]);
  for (const mode of ["full", "workspace", "guarded", "read-only"]) {
    const copy = await shared.board(mode);
    await copy.call("import", { board: file });
    assert.deepEqual(await copy.contents(), await board.contents());
    const untrusted = async () => {
      assert.equal(await copy.state("health"), mode === "read-only" ? "rejected" : "pending");
      assert.equal((await copy.widget("site")).frameUrl, undefined);
    };
    await untrusted();
    await copy.call("undo");
    assert.deepEqual(await copy.names(), []);
    await copy.call("redo");
    await untrusted();
  }
});

test("an import adds to a board, and each widget's ticket opens its own document", async () => {
  const [from, into] = [await shared.board(), await shared.board()];
  for (const name of ["a", "a-2", "b"]) await from.put(name, `<p>imported ${name}.</p>`);
  await into.put("a", "<p>present.</p>");
  await into.update({ kind: "tab_update", tabId: "main", title: "Mine" });
  const { notes, tabs } = await into.call("import", { board: await from.call("export") });
  assert.deepEqual(notes, ["Imported 3 widgets.", "The board has a widget a, so the imported one is a-3."]);
  assert.deepEqual(
    tabs.map(({ tabId }) => tabId),
    ["main", "main-2"],
  );
  const pages = (await into.call("get")).widgets.map(({ frameUrl }) => shared.gateway.fetch(frameUrl));
  const texts = await Promise.all(pages.map(async (page) => /<p>([\w -]+)\.<\/p>/.exec(await (await page).text())[1]));
  assert.deepEqual(texts, ["present", "imported a", "imported a-2", "imported b"]);
});

test("a bad file is refused by its fault, and changes nothing", async () => {
  const { file } = await sample();
  const board = await shared.board();
  const withFirst = (change) => ({ ...file, widgets: file.widgets.with(0, { ...file.widgets[0], ...change }) });
  const many = Array.from({ length: 49 }, (_, index) => ({ ...file.widgets[0], name: `w${index}` }));
  const faults = [
    [[1], /not a board's file/],
    [{ ...file, version: 2, future: true }, /version 2.*reads version 1/],
    [{ ...file, widgets: many }, /at most 48/],
    [withFirst({ grantState: "granted" }), /grantState/],
    [withFirst({ name: "site" }), /same name/],
    [withFirst({ name: "No good" }), /"No good"/],
    [withFirst({ tabId: "nowhere" }), /no tab "nowhere"/],
    [withFirst({ declared: { netOrigins: ["http://site.test"] } }), /"plain".*HTTPS/],
    [withFirst({ content: { kind: "html", html: "x".repeat(300_000) } }), /"plain".*limit/],
    [withFirst({ content: report({ type: "nothing" }) }), /"plain"/],
    [withFirst({ content: website("ftp://site.test/") }), /"plain"/],
    [withFirst({ content: { kind: "canvas-doc", docId: "1" } }), /preview/],
    [withFirst({ storage: { big: "x".repeat(70_000) } }), /localStorage/],
  ];
  for (const [bad, message] of faults) await assert.rejects(board.call("import", { board: bad }), message);
  assert.equal((await board.call("get")).revision, 0);

  const { notes } = await board.call("import", { board: withFirst({ tabId: "nowhere" }), skipInvalid: true });
  assert.match(notes.join(), /Imported 3 widgets.*Left out the widget "plain"/);
});

test("a widget of a plugin that is off or absent is kept, and runs only once the plugin has checked it", async (t) => {
  const { file } = await sample();
  const site = file.widgets.find(({ name }) => name === "site");
  const foreign = {
    ...site,
    name: "foreign",
    plugin: { id: "elsewhere", kind: "elsewhere:thing" },
    content: { kind: "plugin", pluginKind: "elsewhere:thing", props: { kept: true } },
  };
  const widgets = [
    site,
    { ...site, name: "bad", content: website("ftp://site.test/") },
    { ...site, name: "claimed", plugin: { ...site.plugin, id: "another" } },
    foreign,
  ];
  await switchPlugin("website", false);
  t.after(() => switchPlugin("website", true));
  const board = await shared.board("full");
  await board.call("import", { board: { ...file, widgets } });
  const views = async () => (await board.call("get")).widgets.map(({ view }) => view.type);
  assert.deepEqual(await views(), Array(4).fill("unavailable"));
  assert.deepEqual((await board.call("export")).widgets, widgets);

  await switchPlugin("website", true);
  assert.deepEqual(await views(), ["site", "unavailable", "unavailable", "unavailable"]);
  assert.equal((await board.widget("site")).view.accepted, false);
  assert.match((await board.widget("bad")).view.reason, /refused/);
  await board.call("undo");
  assert.deepEqual(await board.names(), []);
});

test("what a widget has saved follows a duplicate and an undone removal, and leaves only when asked", async () => {
  const { file } = await sample();
  const board = await shared.board();
  const storage = { note: "private" };
  await board.call("import", { board: { ...file, widgets: [{ ...file.widgets[0], storage }] } });
  await board.call("widget.duplicate", { name: "plain" });
  await board.remove("plain");
  await board.call("undo");
  const saved = async (withStorage) => (await board.call("export", { withStorage })).widgets.map((it) => it.storage);
  assert.deepEqual(await saved(true), [storage, storage]);
  assert.deepEqual(await saved(undefined), [undefined, undefined]);
});

test("the commands take a board across, also with a BOM and CRLF", async () => {
  const [{ board }, copy] = [await sample(), await shared.board()];
  const { stdout } = await shared.gateway.cli(["board", "export", "--session", board.key]);
  const input = `\ufeff${stdout.replaceAll("\n", "\r\n")}\r\n`;
  const done = await shared.gateway.cli(["board", "import", "--session", copy.key], { input });
  assert.equal(done.stdout, "Imported 4 widgets.\n", done.stderr);
  assert.deepEqual(await copy.contents(), await board.contents());
  assert.match((await shared.gateway.cli(["board", "import"], { input: "<html>" })).stderr, /is JSON, and this is not/);
});

test("switching a plugin off first says how many widgets it affects", async () => {
  const board = await shared.board();
  await board.put("tasks", "x", { declared: { tools: ["taskboard.cards"] } });
  await board.put("more", "x", { declared: { tools: ["taskboard.cards"] } });
  await board.put("taskboard");
  const { stdout } = await shared.gateway.cli(["plugin", "disable", "taskboard"]);
  assert.match(stdout, /^Switching taskboard off affects 2 widgets on 1 board\./);
});
