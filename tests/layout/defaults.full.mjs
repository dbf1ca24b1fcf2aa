// What a task opens as: the shared default, a personal override, and what the browser keeps.
import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { button, choose } from "../browser/stage.mjs";
import { card, until } from "../support/browser.mjs";
import { html, put } from "../support/content.mjs";
import { go, note, pathOf, press, setLayoutStage, shows, task } from "./stage.mjs";

const SAVE = "Use current view as default";
const IS_DEFAULT = "This is the default view";

suite("opening a task", () => {
  const stage = setLayoutStage();
  const saved = async (key) => (await stage.gateway.call("sessions.describe", { key })).session;
  const setDefault = (key, presentation) => stage.dashboard(key, { action: "set_default_presentation", presentation });
  const revisit = async (page, name) => {
    await go(page, "Usage");
    await go(page, name);
  };
  /** Resolves once the page has heard of every change to the session so far. */
  const caughtUp = async (page, key, label) => {
    await stage.gateway.call("sessions.patch", { key, label });
    await page.getByRole("heading", { name: label }).waitFor();
  };
  const offered = async (page) => {
    await press(page, "Task options");
    await page.getByRole("menu").waitFor();
    const items = await page.getByRole("menuitem", { name: "Personal layout choices still apply" }).allInnerTexts();
    await page.keyboard.press("Escape");
    return items.map((text) => text.split("\n")[0]).join();
  };

  test("a saved default moves nobody, and applies to later opens and revisits", async (t) => {
    const key = await stage.task("Shared");
    const [author, viewer] = [await stage.device(t, pathOf(key)), await stage.device(t, pathOf(key))];
    await press(author, "Swap Chat and Dashboard");
    await press(author, "Focus");
    assert.deepEqual([await offered(author), (await saved(key)).boardFace], [SAVE, undefined]);
    await choose(author, "Task options", SAVE);
    await until(async () => (await offered(author)) === IS_DEFAULT);
    const { boardFace, boardPresentation } = await saved(key);
    assert.deepEqual([boardFace, boardPresentation], ["dashboard", "expanded"]);

    await caughtUp(viewer, key, "Shared too");
    await shows(viewer, "[chat] | dashboard");
    await revisit(viewer, "Shared too");
    await shows(viewer, "[dashboard]");

    // Neither saving a default nor being given one is a personal override.
    await stage.gateway.call("sessions.patch", { key, boardPresentation: null });
    await Promise.all([author.reload(), viewer.reload()]);
    await shows(author, "[dashboard] | chat");
    await shows(viewer, "[chat] | dashboard");
  });

  test("a personal choice outranks the default, until the shared view is chosen again", async (t) => {
    const key = await stage.task("Personal");
    assert.equal((await stage.dashboard(key, { action: "read" })).defaultPresentation, "split");
    await setDefault(key, "expanded");
    assert.equal((await stage.dashboard(key, { action: "read" })).defaultPresentation, "expanded");
    const page = await stage.device(t, pathOf(key));
    await shows(page, "[dashboard]");
    await press(page, "Restore split");
    await choose(page, "Layout", "Left");
    await page.reload();
    await shows(page, "chat | [dashboard]");

    await press(page, "Focus");
    await setDefault(key, "split");
    await page.reload();
    await shows(page, "chat | [dashboard]");
    await press(page, "Focus");
    await page.reload();
    await shows(page, "[dashboard]");
  });

  test("an unchanged default keeps the chosen tabs, a closed panel and a focused chat", async (t) => {
    const key = await stage.task("Unchanged");
    await stage.dashboard(key, { action: "tab_create", tabId: "finance" });
    await put(stage.gateway, key, "costs", undefined, { placement: { tabId: "finance" } });
    await setDefault(key, "split");
    const page = await stage.device(t, pathOf(key));
    await task(page).getByRole("tab", { name: "finance" }).click();
    await page.reload();
    await card(page, "costs").waitFor();
    const steps = [
      [() => choose(page, "Add a view", "History"), "[chat] | history"],
      [() => press(page, "Focus"), "[chat]"],
      [() => press(page, "Restore split").then(() => press(page, "Close the side panel")), "[chat]"],
    ];
    for (const [step, picture] of steps) {
      await step();
      await page.reload();
      await shows(page, picture);
    }
  });

  test("a presentation without its face opens as chat until saved once, which a reader cannot do", async (t) => {
    const key = await stage.task("Older", { boardPresentation: "expanded" });
    const { token } = await stage.gateway.call("tokens.create", { name: "reader", scopes: ["operator.read"] });
    const [page, reader] = [await stage.device(t, pathOf(key)), await stage.device(t, pathOf(key), { token })];
    await shows(page, "[chat] | dashboard");
    await press(page, "Expand");
    await press(reader, "Expand");
    assert.equal(await offered(reader), "");
    await choose(page, "Task options", SAVE);
    await until(async () => (await offered(reader)) === IS_DEFAULT);
    await stage.gateway.restart();
    assert.equal((await saved(key)).boardFace, "dashboard");
  });

  test("?dashboard=expanded holds for that visit only", async (t) => {
    const key = await stage.task("Visit");
    const page = await stage.device(t, `${pathOf(key)}?dashboard=expanded`);
    await shows(page, "dashboard");
    await stage.dashboard(key, { action: "focus_tab", tabId: "main" });
    await revisit(page, "Visit");
    await shows(page, "[chat] | dashboard");
    await page.goBack();
    await page.goBack();
    await press(page, "Restore split");
    await page.reload();
    await shows(page, "[chat] | dashboard");
  });

  test("the three latest tasks stay loaded, until someone else signs in", async (t) => {
    const keys = [];
    for (const name of "ABCD") keys.push(await stage.task(`Task ${name}`));
    const page = await stage.device(t, pathOf(keys[0]));
    for (const name of "ABC") {
      await go(page, `Task ${name}`);
      await note(page).fill(name);
    }
    await go(page, "Settings");
    await put(stage.gateway, keys[0], "added", html("added"));
    await go(page, "Task A");
    await card(page, "added").waitFor();
    assert.equal(await note(page).inputValue(), "A");
    for (const [name, value] of Object.entries({ D: "", C: "C", A: "A", B: "" })) {
      await go(page, `Task ${name}`);
      assert.equal(await note(page).inputValue(), value, name);
    }

    await note(page).fill("private");
    await go(page, "Settings");
    await button(page, "Sign out").click();
    await page.getByLabel("Sign-in link or token").fill(stage.gateway.token);
    await page.keyboard.press("Enter");
    await go(page, "Task B");
    assert.equal(await note(page).inputValue(), "");
  });

  test("the 500 most recently changed layouts are remembered", async (t) => {
    const [oldest, renewed, newest] = [
      await stage.task("Oldest"),
      await stage.task("Renewed"),
      await stage.task("New"),
    ];
    const page = await stage.device(t, pathOf(renewed));
    await choose(page, "Layout", "Below");
    await go(page, "Oldest");
    await choose(page, "Layout", "Below");
    await page.evaluate(() => {
      const others = Array.from({ length: 498 }, (_, index) => [`agent:main:other-${index}`, { tabId: "main" }]);
      localStorage["pegboard.tasks"] = JSON.stringify([...JSON.parse(localStorage["pegboard.tasks"]), ...others]);
    });
    await page.reload();
    await shows(page, "[chat] / dashboard");
    await go(page, "Renewed");
    await choose(page, "Layout", "Left");
    await go(page, "New");
    await choose(page, "Layout", "Left");
    const pictures = {
      [oldest]: "[chat] | dashboard",
      [renewed]: "dashboard | [chat]",
      [newest]: "dashboard | [chat]",
    };
    for (const [key, picture] of Object.entries(pictures)) {
      await page.goto(stage.gateway.origin + pathOf(key));
      await shows(page, picture);
    }
  });
});
