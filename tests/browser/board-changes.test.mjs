// Undo, the history, approvals, the widget's menu, plugins that are off, and files.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, card, inside, openBoard, until, widgetFrame } from "../support/browser.mjs";
import { tool } from "../support/content.mjs";
import { answerDialog, button, choose, pluginWidget, setStage } from "./stage.mjs";

const stage = setStage();
const HEALTH = { tools: ["health"] };

test("Ctrl+Z walks back, redo goes forwards, and neither reloads the other widgets", async () => {
  const { page, saved, key } = await stage.show({ notes: `<input aria-label="Notes">`, b: "b" });
  await inside(page, "notes").getByLabel("Notes").fill("draft");
  await choose(page, "Options for notes", "Large");
  await until(async () => (await saved("notes")).sizeW === 8);
  await choose(page, "Options for b", "Remove");
  await page.getByText("Removed “b”").waitFor();
  await button(page, "Undo").click();
  await inside(page, "b").getByText("b").waitFor();
  await page.keyboard.press("Control+z");
  await page.getByText("Undid: Resized notes.").waitFor();
  await assertAccessible(page, "the toast");
  await page.keyboard.press("Control+Shift+z");
  await page.getByText("Redid: Resized notes.").waitFor();

  // A field keeps the keys for its own text.
  await page.getByLabel("Search sessions").press("Control+z");
  await tool(stage.gateway, key, "dashboard", { action: "widget_remove", name: "b" });
  await page.getByText(/^Removed b \(/).waitFor();
  await button(page, "Undo").click();
  await card(page, "b").waitFor();
  assert.equal((await saved("notes")).sizeW, 8);
  assert.equal(await inside(page, "notes").getByLabel("Notes").inputValue(), "draft");
});

test("Ctrl+K opens the palette from inside a widget, unless the widget uses it", async () => {
  const { page } = await stage.show({
    w: `<input aria-label="Plain"><input aria-label="Editor" onkeydown="if (event.key === 'k') { this.value = 'link'; return false }">`,
  });
  const editor = inside(page, "w").getByLabel("Editor");
  await editor.press("Control+k");
  assert.deepEqual([await editor.inputValue(), await page.getByRole("dialog").count()], ["link", 0]);
  await inside(page, "w").getByLabel("Plain").press("Control+k");
  await page.getByRole("dialog").getByRole("combobox").waitFor();
});

test("the history shows how layout and source changed, and restores a version", async () => {
  const lines = (middle) => [...Array(30).fill("<br>"), `<p>${middle}</p>`, "<hr>"].join("\n");
  const { page, put } = await stage.show({ sales: lines("May") });
  await put("sales", { html: lines("June\u202e"), placement: { size: "lg" } });
  await put("later", "later");
  await choose(page, "Task options", "Board history");
  const history = page.getByRole("complementary", { name: "Board history" });
  await history.getByRole("button", { name: /Updated sales/ }).click();
  await history.getByText(/Resized “sales” from 6 × 4.* to 8 × 6/).waitFor();
  assert.equal(await history.getByRole("deletion").textContent(), "<p>May</p>");
  assert.equal(await history.getByRole("insertion").textContent(), "<p>June\\u{202e}</p>");
  await history.getByText("27 unchanged lines").waitFor();
  await assertAccessible(page, "the history");

  await history.getByRole("button", { name: /Added sales/ }).click();
  await button(history, "Restore").click();
  await inside(page, "sales").getByText("May").waitFor();
  await history.getByText("Restored version 1").waitFor();
  assert.equal(await card(page, "later").count(), 0);

  const many = (prefix) => Array.from({ length: 30_000 }, (_, index) => prefix + index).join("\n");
  await put("huge", many("a"));
  await put("huge", many("b"));
  await history.getByRole("button", { name: /Updated huge/ }).click();
  await button(history, "Show more (59,500 lines left)").waitFor();
});

test("an approval explains itself, and a revoked grant stops in every open page", async () => {
  const { page, put, key } = await stage.show({ pulse: { html: "<p>One</p>", title: "Pulse", declared: HEALTH } });
  const gate = card(page, "pulse");
  await gate.getByText("“Pulse” asks for access").waitFor();
  await gate.getByText("not been allowed before").waitFor();
  await gate.getByText("Source", { exact: true }).click();
  await gate.getByText("<p>One</p>").waitFor();
  await button(gate, "Allow").click();
  await widgetFrame(page, "pulse");

  await put("pulse", { html: "<p>Two</p>", declared: { ...HEALTH, netOrigins: ["https://api.test"] } });
  await gate.getByText("its source has changed and it asks for 1 new right").waitFor();
  assert.deepEqual(
    await gate
      .getByRole("listitem")
      .allTextContents()
      .then((all) => all.map((it) => /New$/.test(it))),
    [true, false],
  );
  await gate.getByText("Changes since its last grant").click();
  assert.equal(await gate.getByRole("insertion").textContent(), "<p>Two</p>");
  await assertAccessible(page, "an approval");

  const other = await openBoard(stage.browser, stage.gateway, key);
  await other.getByRole("link", { name: /Inbox/ }).click();
  const request = other.getByRole("region", { name: "Approve pulse" });
  await request.getByText("Changes since its last grant").waitFor();
  await button(request, "Allow").click();
  await other.goBack();
  const running = await widgetFrame(other, "pulse");

  await button(page, "Options for Pulse").click();
  await page.getByRole("menu").getByText("https://api.test").waitFor();
  await assertAccessible(page, "a widget's menu");
  await page.getByRole("menuitem", { name: "Revoke access" }).click();
  await until(() => running.isDetached());
  await gate.getByText("The access of “Pulse” was revoked").waitFor();
  await button(gate, "Allow again").click();
  await inside(other, "pulse").getByText("Two").waitFor();
});

test("a widget is renamed without a reload, duplicated, and read as source", async () => {
  const source = `<input aria-label="Notes">`;
  const { page, saved } = await stage.show({ notes: source, last: "last" });
  await inside(page, "notes").getByLabel("Notes").fill("draft");
  await choose(page, "Options for notes", "Rename widget");
  await page.getByRole("dialog").getByRole("textbox").fill("<b>Plan</b>");
  await answerDialog(page, "Rename");
  await choose(page, "Options for <b>Plan</b>", "Duplicate");
  await inside(page, "notes-2").getByLabel("Notes").waitFor();
  assert.equal((await saved("notes-2")).position, 1);
  await choose(page, "Options for <b>Plan</b> copy", "View source");
  await page.getByRole("dialog").getByText(source).waitFor();
  await assertAccessible(page, "a widget's source");
  assert.equal(await inside(page, "notes").getByLabel("Notes").inputValue(), "draft");
});

test("switching a plugin off says what it affects, and only an administrator is offered Enable", async () => {
  const site = pluginWidget("session:website", { url: "https://site.test/" });
  const { page, key } = await stage.show({ one: site, two: site });
  await page.getByRole("link", { name: "Plugins" }).click();
  await page.getByRole("switch", { name: "Website" }).click();
  await page.getByRole("dialog").getByText("This affects 2 widgets on 1 board.").waitFor();
  await answerDialog(page, "Switch off");
  await page.goBack();

  const { token } = await stage.gateway.call("tokens.create", { name: "reader", scopes: ["operator.read"] });
  const { code } = await (await stage.gateway.connect({ token })).call("auth.link.create");
  const reader = await blankPage(stage.browser);
  await reader.goto(`${stage.gateway.origin}/s/${encodeURIComponent(key)}#code=${code}`);
  await card(reader, "one").getByText("An administrator can change that.").waitFor();
  assert.equal(await card(reader, "one").getByRole("button").count(), 1, "a reader has only the menu");

  await button(card(page, "one"), "Enable").click();
  await card(reader, "two").locator("iframe").waitFor();
});

test("a board is exported as one file and imported elsewhere, where it asks afresh", async () => {
  const first = await stage.show({ plain: "Plain é", pulse: { html: "pulse", declared: HEALTH } }, { mode: "full" });
  await choose(first.page, "Task options", "Export this board");
  const [download] = await Promise.all([first.page.waitForEvent("download"), answerDialog(first.page, "Export")]);
  const text = readFileSync(await download.path(), "utf8");
  assert.match(download.suggestedFilename(), /\.pegboard\.json$/);

  const { page } = await stage.show({}, { mode: "full" });
  await choose(page, "Task options", "Import a board");
  const pick = (text) =>
    page.getByLabel("Board file").setInputFiles({ name: "b.json", mimeType: "text/plain", buffer: Buffer.from(text) });
  await pick(text.slice(0, -9));
  await button(page.getByRole("dialog"), "Import").click();
  await page.getByRole("dialog").getByText("is JSON, and this is not").waitFor();
  await assertAccessible(page, "importing");
  await pick(Buffer.from(text, "latin1"));
  await button(page.getByRole("dialog"), "Import").click();
  await page.getByRole("dialog").getByText("not UTF-8 text").waitFor();
  await pick(`\ufeff${text.replaceAll("\n", "\r\n")}`);
  await answerDialog(page, "Import");
  await inside(page, "plain").getByText("Plain é").waitFor();
  await button(card(page, "pulse"), "Allow").waitFor();
});
