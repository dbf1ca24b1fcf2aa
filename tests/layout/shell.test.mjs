// The shell: by keyboard, by touch, and while the gateway is away.
import assert from "node:assert/strict";
import { test } from "node:test";
import { composer } from "../browser/chat-stage.mjs";
import { button } from "../browser/stage.mjs";
import { until } from "../support/waiting.mjs";
import { go, note, pathOf, setLayoutStage, shows } from "./stage.mjs";
import { PHONE } from "./tour.mjs";

const stage = setLayoutStage();

test("a phone is worked by touch", async (t) => {
  await stage.task("Pocket");
  const page = await stage.device(t, "/usage", PHONE);
  await button(page, "Open the sidebar").tap();
  await page.getByRole("link", { name: "Pocket" }).tap();
  await shows(page, "[chat] / dashboard");
  await note(page).fill("typed");
  const taps = { Expand: "dashboard", "Restore split": "[chat] / dashboard", Focus: "[chat]" };
  for (const [name, picture] of Object.entries({ ...taps, "Swap Chat and Dashboard": "[dashboard]" })) {
    await button(page, name).tap();
    await shows(page, picture);
  }
  assert.equal(await note(page).inputValue(), "typed");
});

test("the keyboard skips the sidebar, and hides and brings it back", async (t) => {
  const page = await stage.device(t, pathOf(await stage.task("Keys")));
  const focuses = (name) =>
    until(() =>
      page.evaluate((name) => (document.activeElement.ariaLabel ?? document.activeElement.textContent) === name, name),
    );
  await page.reload();
  await composer(page).waitFor();
  await page.keyboard.press("Tab");
  await focuses("Skip the sidebar");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  await focuses("Task options");
  await button(page, "Close the sidebar").press("Enter");
  await focuses("Open the sidebar");
  await page.keyboard.press("Enter");
  await focuses("Close the sidebar");
});

test("a page that was opened while the gateway was away loads once it is back", async (t) => {
  const page = await stage.device(t, pathOf(await stage.task("Patient")));
  await note(page).fill("typed");
  await stage.gateway.halt();
  await page.getByText("Reconnecting to the gateway").waitFor();
  await page.getByRole("link", { name: "Dashboards" }).click();
  await page.getByText("once the gateway is back").waitFor();
  await stage.gateway.serve();
  await page.getByRole("list", { name: "Dashboards" }).getByRole("link", { name: "Patient" }).waitFor();
  await go(page, "Patient");
  assert.equal(await note(page).inputValue(), "typed");
});
