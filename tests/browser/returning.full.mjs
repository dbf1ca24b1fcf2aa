// What a page still has, and what it has caught up on, after it or its gateway has been away.
import assert from "node:assert/strict";
import { test } from "node:test";
import { note, pathOf, press, setLayoutStage, shows } from "../layout/stage.mjs";
import { card, inside, widgetFrame } from "../support/browser.mjs";
import { html, put } from "../support/content.mjs";
import { heard, transcript } from "./chat-stage.mjs";

const stage = setLayoutStage();
const stale = (page) => page.getByText("What you see may be stale");

test("a reconnect, a swap and another tab leave a widget its text, caret and scroll position", async (t) => {
  const { gateway } = stage;
  const key = await stage.task("Kept", { empty: true });
  await put(gateway, key, "form", html("<input><div style='height:2000px'></div>"), { heightMode: "fixed" });
  await stage.dashboard(key, { action: "tab_create", tabId: "other", title: "Other" });
  const page = await stage.device(t, pathOf(key));
  const frame = await widgetFrame(page, "form");
  const state = () => frame.evaluate("[document.activeElement.value, document.activeElement.selectionStart, scrollY]");
  await note(page).fill("drat");
  await page.keyboard.press("ArrowLeft");
  await frame.evaluate("scrollTo(0, 8)");

  await gateway.halt();
  await stale(page).waitFor();
  await gateway.serve();
  await stale(page).waitFor({ state: "detached" });
  await page.keyboard.type("f");
  assert.deepEqual(await state(), ["draft", 4, 8]);

  await press(page, "Swap Chat and Dashboard");
  await shows(page, "[dashboard] | chat");
  await page.getByRole("tab", { name: "Other" }).click();
  await card(page, "form").waitFor({ state: "hidden" });
  await page.getByRole("tab", { name: "Main" }).click();
  await card(page, "form").waitFor();
  assert.deepEqual(
    await frame.evaluate(
      "(({ value, selectionStart }) => [value, selectionStart, scrollY])(document.querySelector('input'))",
    ),
    ["draft", 4, 8],
  );
});

test("a tab that the browser froze in the background catches up, across a restart too", async (t) => {
  const key = await stage.task("Frozen");
  const [front, back] = [await stage.device(t, pathOf(key)), await stage.device(t, pathOf(key))];
  await note(back).waitFor();
  const session = await back.context().newCDPSession(back);
  await session.send("Page.setWebLifecycleState", { state: "frozen" });

  stage.model.script("Before.", "After.");
  await stage.run(key, "One");
  await stage.gateway.restart();
  await stage.run(key, "Two");
  await put(stage.gateway, key, "form", html("<p>Second revision</p>"));
  await heard(front, "After.");

  await session.send("Page.setWebLifecycleState", { state: "active" });
  await heard(back, "After.");
  await inside(back, "form").getByText("Second revision").waitFor();
  assert.equal(await transcript(back).textContent(), await transcript(front).textContent());
  assert.equal(await stale(back).count(), 0);
});
