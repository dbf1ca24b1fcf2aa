// `localStorage` inside a widget.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, inside, openBoard, until, widgetFrame } from "../support/browser.mjs";
import { button, setStage } from "./stage.mjs";

const stage = setStage();

/** Shows what was stored before its first script, and counts clicks. */
const counter = (
  label = "Start",
) => `<body><script>document.write("<p>${label} " + (localStorage.count ?? 0) + "</p>")</script>
  <button onclick="localStorage.count = Number(localStorage.count ?? 0) + 1">Count</button>`;
const count = (page, name) => button(inside(page, name), "Count").click();
const shows = (page, name, text) => inside(page, name).getByText(text, { exact: true }).waitFor();

/** What a new document of the widget would start with. */
async function seedOf(key, name) {
  const html = await (await stage.gateway.fetch((await stage.gateway.widget(key, name)).frameUrl)).text();
  const [, content] = /<meta name="storage" content="([^"]*)">/.exec(html);
  return JSON.parse(
    content.replaceAll("&quot;", '"').replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&"),
  );
}
const isSaved = (key, name, value) => until(async () => (await seedOf(key, name)).items.count === value);

/** Runs in a document, against either of its storages. */
function exercise(name) {
  const storage = window[name];
  storage.clear();
  storage.setItem("a", 1);
  storage.b = { toString: () => '</script>"é😀' };
  storage.setItem("getItem", "hidden");
  storage.setItem("__proto__", "harmless");
  storage.setItem("gone", null);
  const seen = [storage.gone, delete storage.gone, storage.getItem("gone"), String(storage.gone)];
  seen.push(storage.length, storage.a, storage.getItem("b"), storage.getItem("getItem"), storage.getItem("__proto__"));
  seen.push("a" in storage, "z" in storage, storage instanceof Storage, storage.key(9), storage.removeItem("getItem"));
  storage.removeItem("__proto__");
  seen.push(Object.keys(storage).sort(), { ...storage }.a, [storage.key(0), storage.key(1)].sort());
  storage.clear();
  return JSON.stringify([...seen, storage.length]);
}

test("both storages behave as a browser's own, up to 64 KiB", async () => {
  const { page } = await stage.show({ w: "<p>w</p>" });
  const frame = await widgetFrame(page, "w");
  const native = await page.evaluate(exercise, "sessionStorage");
  assert.equal(await frame.evaluate(exercise, "localStorage"), native);
  assert.equal(await frame.evaluate(exercise, "sessionStorage"), native);
  const full = await frame.evaluate(() => {
    localStorage.k = "x".repeat(64 * 1024 - 1);
    try {
      localStorage.l = "";
    } catch (error) {
      return [error.name, error instanceof DOMException, localStorage.length];
    }
  });
  assert.deepEqual(full, ["QuotaExceededError", true, 1]);
});

test("it is the widget's own, and follows it across a reload, an update, an undone removal and a restart", async () => {
  const { page, put, key, update } = await stage.show({ a: counter(), b: counter() });
  await count(page, "a");
  await page.reload();
  await shows(page, "a", "Start 1");
  await shows(page, "b", "Start 0");

  await count(page, "a");
  await put("a", counter("Updated"));
  await shows(page, "a", "Updated 2");
  await update({ kind: "widget_remove", name: "a" });
  await card(page, "a").waitFor({ state: "detached" });
  await stage.gateway.call("board.undo", { sessionKey: key });
  await shows(page, "a", "Updated 2");
  await stage.gateway.restart();
  await isSaved(key, "a", "2");

  await update({ kind: "widget_remove", name: "a" });
  await put("a", counter("Another"));
  await shows(page, "a", "Another 0");
});

test("another device hears each change as a storage event, and keys written on both are merged", async () => {
  const html = `<body><script>onstorage = ({ key, oldValue, newValue, storageArea }) =>
    document.body.append([key, oldValue, newValue, storageArea === localStorage].map(String).join(" ") + ";")</script>`;
  const { page, key } = await stage.show({ w: html });
  const other = await openBoard(stage.browser, stage.gateway, key);
  const [here, there] = await Promise.all([widgetFrame(page, "w"), widgetFrame(other, "w")]);
  await Promise.all([here.evaluate("localStorage.x = 1"), there.evaluate("localStorage.y = 2")]);
  await shows(other, "w", "x null 1 true;");
  await shows(page, "w", "y null 2 true;");
  await there.evaluate("localStorage.removeItem('x')");
  await shows(page, "w", "y null 2 true;x 1 null true;");
  assert.deepEqual((await seedOf(key, "w")).items, { y: "2" });
});

test("no write is lost while offline, nor when the page then closes", async () => {
  const { page, key } = await stage.show({ w: counter() });
  await shows(page, "w", "Start 0");
  await stage.gateway.halt();
  await count(page, "w");
  await stage.gateway.serve();
  await isSaved(key, "w", "1");

  await stage.gateway.halt();
  await count(page, "w");
  await until(() => page.evaluate(() => Object.values(localStorage).join().includes('"count":"2"')));
  const address = page.url();
  await page.goto("about:blank");
  await stage.gateway.serve();
  await page.goto(address);
  await shows(page, "w", "Start 2");
});

test("what a widget stored is kept through a reload that does not wait for the gateway", async () => {
  const { page } = await stage.show({ w: counter() });
  for (let click = 0; click < 3; click++) await count(page, "w");
  await page.waitForFunction(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 0, true))));
  await page.reload();
  await shows(page, "w", "Start 3");
});

test("code with a grant reads what came before it, and code without one never reads what that stored", async () => {
  const { page, put, key } = await stage.show({ w: counter() }, { mode: "full" });
  const granted = (label) => ({ html: counter(label), declared: { tools: ["health"] } });
  await count(page, "w");
  await put("w", granted("Granted"));
  await shows(page, "w", "Granted 1");
  await count(page, "w");
  await isSaved(key, "w", "2");
  await put("w", counter("Unasked"));
  await shows(page, "w", "Unasked 1");
  await put("w", granted("Again"));
  await shows(page, "w", "Again 2");
});

test("the gateway holds the limit itself, and a write that is sent again changes nothing", async () => {
  const { gateway } = stage;
  const key = await gateway.session();
  await gateway.call("board.widget.put", { sessionKey: key, name: "w", content: { kind: "html", html: "w" } });
  const { shelf } = await seedOf(key, "w");
  const write = (writer, changes, to = shelf) =>
    gateway.call("board.storage.write", { shelf: to, writer, seq: 1, changes });
  await write("first", { k: "old" });
  await write("second", { k: '"></script>\nnew' });
  await write("first", { k: "old" });
  await assert.rejects(write("third", { big: "é".repeat(32 * 1024) }), /the limit is 65536/);
  await assert.rejects(write("third", { k: "" }, { ...shelf, born: 99 }), /its widget is gone/);
  assert.deepEqual((await seedOf(key, "w")).items, { k: '"></script>\nnew' });
});
