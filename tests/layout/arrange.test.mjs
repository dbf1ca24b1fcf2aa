// The main area and the side panel.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { composer } from "../browser/chat-stage.mjs";
import { answerDialog, button, choose } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { board, card, openBoard, until } from "../support/browser.mjs";
import { html, put } from "../support/content.mjs";
import { note, panelTab, pathOf, press, setLayoutStage, shows, task, view } from "./stage.mjs";

const hasFocus = (locator) => until(() => locator.evaluate((element) => element === document.activeElement));

suite("arranging a task", () => {
  const stage = setLayoutStage();

  test("the first widget opens the panel once, and takes neither the focus nor the draft", async (t) => {
    const key = await stage.task("First", { empty: true });
    const page = await stage.device(t, pathOf(key));
    await shows(page, "[chat]");
    await composer(page).fill("a draft");
    await put(stage.gateway, key, "one");
    await shows(page, "[chat] | dashboard");
    await hasFocus(composer(page));
    assert.equal(await composer(page).inputValue(), "a draft");

    await press(page, "Close the side panel");
    await put(stage.gateway, key, "two");
    await card(page, "two").waitFor({ state: "attached" });
    await shows(page, "[chat]");
  });

  test("an empty Dashboard opens from the panel, and a chosen layout outlasts the first widget", async (t) => {
    const key = await stage.task("Chosen", { empty: true });
    const page = await stage.device(t, pathOf(key));
    await composer(page).fill("a draft");
    await press(page, "Open the side panel");
    await press(page, "Dashboard");
    await board(page).getByText("Nothing is pinned here yet").waitFor();
    assert.equal(await composer(page).inputValue(), "a draft");
    await press(page, "Close the side panel");
    await put(stage.gateway, key, "one");
    await card(page, "one").waitFor({ state: "attached" });
    await shows(page, "[chat]");
  });

  test("no rearranging reloads a widget, or loses the draft or a reading position", async (t) => {
    const key = await stage.task("Kept");
    await put(stage.gateway, key, "long", html("<div style='height:1300px'>long</div>"));
    const page = await stage.device(t, pathOf(key));
    await note(page).fill("typed");
    await composer(page).fill("a draft");
    const scrolled = () => board(page).evaluate((board) => board.scrollTop);
    await until(() => board(page).evaluate((board) => board.scrollHeight > 1300));
    await board(page).evaluate((board) => board.scrollTo(0, 60));

    const steps = [
      [() => press(page, "Swap Chat and Dashboard"), "[dashboard] | chat"],
      [() => choose(page, "Layout", "Left"), "chat | [dashboard]"],
      [() => choose(page, "Layout", "Below"), "[dashboard] / chat"],
      [() => press(page, "Focus"), "[dashboard]"],
      [() => press(page, "Restore split"), "[dashboard] / chat"],
      [() => choose(page, "Layout", "Right"), "[dashboard] | chat"],
      [() => press(page, "Swap Dashboard and Chat"), "[chat] | dashboard"],
      [() => press(page, "Expand"), "dashboard"],
      [() => press(page, "Restore split"), "[chat] | dashboard"],
      [() => press(page, "Expand"), "dashboard"],
      [() => press(page, "Close the side panel"), "[chat]"],
      [() => press(page, "Open the side panel"), "[chat] | dashboard"],
      [() => press(page, "Focus"), "[chat]"],
      [() => press(page, "Restore split"), "[chat] | dashboard"],
    ];
    for (const [step, picture] of steps) {
      await step();
      await shows(page, picture);
    }
    assert.deepEqual(
      [await scrolled(), await note(page).inputValue(), await composer(page).inputValue()],
      [60, "typed", "a draft"],
    );
  });

  test("the divider is dragged or moved by keys, and a narrow task stacks until there is room", async (t) => {
    const page = await stage.device(t, pathOf(await stage.task("Sized")));
    await note(page).fill("typed");
    const width = async () => (await view(page, "dashboard").boundingBox()).width;
    const divider = page.getByRole("separator", { name: "Size of the side panel" });
    const before = await width();
    const { x } = await divider.boundingBox();
    await page.mouse.move(x + 4, 150);
    await page.mouse.down();
    await page.mouse.move(x + 124, 150, { steps: 3 });
    await page.mouse.up();
    await until(async () => (await width()) === before - 120);
    await divider.press("ArrowLeft");
    await until(async () => (await width()) === before - 96);

    const headers = () =>
      Promise.all([".toolbar", ".panel-header"].map((bar) => task(page).locator(bar).boundingBox()));
    const [toolbar, tabs] = await headers();
    assert.deepEqual([toolbar.y, toolbar.height], [tabs.y, tabs.height]);

    await page.setViewportSize({ width: 900, height: 900 });
    await shows(page, "[chat] / dashboard");
    for (const [index, bar] of (await headers()).entries()) {
      assert.equal(bar.y + bar.height, (await view(page, ["chat", "dashboard"][index]).boundingBox()).y);
    }
    await page.setViewportSize({ width: 1360, height: 900 });
    await press(page, "Focus");
    await press(page, "Restore split");
    await until(async () => (await width()) === before - 96);
    assert.equal(await note(page).inputValue(), "typed");

    await page.reload();
    await until(async () => (await width()) === before - 96);
    assert.equal(await note(page).inputValue(), "");
  });

  test("the panel's tabs select, expand, swap and close", async (t) => {
    const key = await stage.task("Tabs");
    const page = await stage.device(t, pathOf(key));
    await note(page).fill("typed");
    assert.equal(await panelTab(page, "Dashboard").count(), 0);
    await choose(page, "Add a view", "History");
    await shows(page, "[chat] | history");

    await panelTab(page, "Dashboard").click();
    await shows(page, "dashboard");
    const [restore, close] = await Promise.all(
      ["Restore split", "Close the side panel"].map((name) => button(page, name).boundingBox()),
    );
    assert.ok(restore.y === close.y && close.x - restore.x < 40);
    await panelTab(page, "Dashboard").click();
    await shows(page, "[chat] | dashboard");

    const keys = [
      ["ArrowRight", "[chat] | history"],
      ["Enter", "[chat] | history"],
      ["ArrowLeft", "[chat] | dashboard"],
      ["Enter", "dashboard"],
      ["Space", "[chat] | dashboard"],
      ["End", "[chat] | history"],
    ];
    for (const [pressed, picture] of keys) {
      await page.keyboard.press(pressed);
      await shows(page, picture);
    }

    await press(page, "Swap Chat and History");
    await shows(page, "[history] | chat");
    await panelTab(page, "Dashboard").hover();
    await page.getByTitle("Close the Dashboard tab").click();
    await panelTab(page, "Dashboard").waitFor({ state: "detached" });
    assert.equal((await stage.gateway.call("board.list", { search: "Tabs" })).boards[0].widgetCount, 1);
    await choose(page, "Add a view", "Dashboard");
    assert.equal(await note(page).inputValue(), "typed");

    await panelTab(page, "Dashboard").press("Delete");
    await shows(page, "[history] | chat");
    await hasFocus(button(page, "Close the side panel"));
    await page.keyboard.press("Enter");
    await hasFocus(button(page, "Open the side panel"));
  });

  test("an agent shows a tab and expands or splits the Dashboard, but only in an open page", async (t) => {
    const key = await stage.task("Steered");
    await stage.dashboard(key, { action: "tab_create", tabId: "finance" });
    await put(stage.gateway, key, "costs", undefined, { placement: { tabId: "finance" } });
    const present = (presentation) => stage.dashboard(key, { action: "set_presentation", presentation });
    await until(async () => (await present("split")).code === "UNAVAILABLE");

    const page = await stage.device(t, pathOf(key));
    await note(page).fill("typed");
    await press(page, "Close the side panel");
    await composer(page).fill("a draft");
    await stage.dashboard(key, { action: "focus_tab", tabId: "finance" });
    await card(page, "costs").waitFor();
    await shows(page, "[chat] | dashboard");
    await present("expanded");
    await shows(page, "[dashboard]");
    await stage.dashboard(key, { action: "focus_tab", tabId: "main" });
    await card(page, "form").waitFor();
    await shows(page, "[dashboard]");
    await present("split");
    await shows(page, "[dashboard] | chat");
    await hasFocus(composer(page));
    assert.deepEqual([await note(page).inputValue(), await composer(page).inputValue()], ["typed", "a draft"]);
  });

  test("a reset asks first, and keeps the board and its default", async (t) => {
    const key = await stage.task("Reset", { boardFace: "dashboard", boardPresentation: "split" });
    const page = await stage.device(t, pathOf(key));
    const saved = async () => (await stage.gateway.call("sessions.describe", { key })).session;
    await note(page).fill("typed");
    await composer(page).fill("/new");
    await composer(page).press("Enter");
    await answerDialog(page, "Cancel");
    assert.equal((await saved()).lifecycleRevision, undefined);
    await choose(page, "Task options", "Reset");
    await answerDialog(page, "Reset");
    const { lifecycleRevision, boardPresentation } = await saved();
    assert.deepEqual([lifecycleRevision, boardPresentation, await note(page).inputValue()], [1, "split", "typed"]);
  });

  test("a sign-in link shows the board at any width, even an empty one in a closed panel", async (t) => {
    const key = await stage.task("Linked", { empty: true });
    const page = await openBoard(stage.browser, stage.gateway, key, { viewport: { width: 390, height: 800 } });
    t.after(() => page.close());
    await shows(page, "[chat] / dashboard");
    await press(page, "Close the side panel");
    await page.goto((await stage.gateway.cli(["dashboard", "--no-open", "--session", key])).stdout.trim());
    await shows(page, "[chat] / dashboard");
  });
});

suite("a task with no agent of its own", () => {
  const stage = setLayoutStage(() => ({}));

  test("the board leads, and a chat that was put away stays away and is not fetched", async (t) => {
    const [first, second] = [await stage.task("One", { empty: true }), await stage.task("Two")];
    const page = await stage.device(t, pathOf(first));
    await shows(page, "chat | [dashboard]");
    await board(page).getByRole("region", { name: "Connect an agent" }).waitFor();
    await view(page, "chat").getByRole("heading").first().waitFor();
    await assertAccessible(page, "the first screen");
    await page.getByText("Hide the chat").click();
    await shows(page, "[dashboard]");

    await page.goto(stage.gateway.origin + pathOf(second));
    await note(page).waitFor();
    await shows(page, "[dashboard]");
    const isFetched = () =>
      page.evaluate(() => performance.getEntriesByType("resource").some(({ name }) => name.includes("/app/Chat-")));
    assert.equal(await isFetched(), false);
    await press(page, "Open the side panel");
    await until(isFetched);
  });
});
