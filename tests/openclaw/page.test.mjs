// An attached OpenClaw, as a person sees it.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, launch, signInLink, until } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { assistant, user } from "../support/openclaw-state.mjs";
import { endsWith, keyAt, MockSource } from "./support.mjs";

test("a person with no model of their own chats with it, sees it go offline, and detaches it", async (t) => {
  const [gateway, source, browser] = await Promise.all([Gateway.start(), MockSource.start(t), launch()]);
  t.after(() => Promise.all([browser.close(), gateway.stop()]));
  source.add("main", [user("Before the reset"), assistant("Noted")]);
  await gateway.call("sources.attach", { url: source.url, token: source.token });
  await endsWith(gateway, keyAt("openclaw"), "Noted");

  const page = await blankPage(browser);
  await page.goto(await signInLink(gateway, keyAt("openclaw")));
  const composer = page.getByRole("textbox", { name: /message/i });
  await composer.fill("Are you there?");
  await composer.press("Enter");
  assert.equal((await until(() => source.asked("chat.send")[0])).params.message, "Are you there?");
  source.add("main", [{ type: "reset" }, assistant("I am here")]);
  await page.getByText("I am here").waitFor();
  await page.getByText("Before the reset").waitFor();

  await page.getByRole("link", { name: "Settings" }).click();
  const section = page.getByRole("region", { name: "OpenClaw" });
  await section.getByText("Connected").waitFor();
  source.halt();
  await section.getByText("Is OpenClaw running?").waitFor();
  await assertAccessible(page, "sources");
  await section.getByRole("button", { name: "Detach openclaw" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Detach" }).click();
  await section.getByText("Not attached").waitFor();
});
