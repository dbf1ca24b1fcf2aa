// An attached OpenClaw, as a person sees it.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, launch, signInLink, until } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { assistant, calling, result, user } from "../support/openclaw-state.mjs";
import { endsWith, keyAt, MockSource } from "./support.mjs";

let gateway;
let browser;
before(async () => {
  [gateway, browser] = await Promise.all([Gateway.start(), launch()]);
});
after(() => Promise.all([browser.close(), gateway.stop()]));

test("a person with no model of their own chats with it, sees it go offline, and detaches it", async (t) => {
  const source = await MockSource.start(t);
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

test("its run is watched, steered and stopped from the Agents and Activity pages", async (t) => {
  const source = await MockSource.start(t);
  const running = { label: "Scout", status: "running", hasActiveRun: true, activeRunIds: ["r"], startedAt: Date.now() };
  source.add("scout", [user("Look around")], running);
  await gateway.call("sources.attach", { name: "live", url: source.url, token: source.token });
  const page = await blankPage(browser);
  await page.goto(await signInLink(gateway));
  await page.getByRole("link", { name: "Agents", exact: true }).click();
  const button = (name) => page.getByRole("button", { name, exact: true });
  const cardIn = (column) => page.getByRole("region", { name: column }).getByRole("listitem", { name: "Scout" });
  await cardIn("Running").getByText("live", { exact: true }).waitFor();
  source.add("scout", [calling("c1", "exec", { command: "ls nests" })]);
  await cardIn("Running").getByText("exec ls nests").waitFor();
  await cardIn("Running").getByText("$0.25").waitFor();
  await button("Steer Scout").click();
  await page.getByRole("dialog").getByLabel("Message").fill("Go north");
  await button("Send").click();
  assert.equal((await until(() => source.asked("chat.send")[0])).params.queueMode, "steer");

  await button("Activity of Scout").click();
  const rows = (type) => page.getByRole("region", { name: "Events" }).locator(`[data-type="${type}"]`);
  await rows("tool_start").getByText("ls nests").waitFor();
  source.add("scout", [result("c1", "exec", "Two herons")]);
  await rows("tool_result").getByText("Two herons").waitFor();
  const run = { sessionKey: "agent:main:scout", runId: "r", seq: 1 };
  source.emit("chat", { ...run, state: "delta", deltaText: "I found", message: assistant("I found") });
  await rows("live").getByText("I found").waitFor();
  await button("Stop").click();
  assert.equal((await until(() => source.asked("sessions.abort")[0])).params.key, run.sessionKey);
  source.add("scout", [], { status: "killed", hasActiveRun: false, activeRunIds: [], endedAt: Date.now() });
  source.emit("chat", { ...run, seq: 2, state: "aborted" });
  await rows("live").waitFor({ state: "detached" });

  await page.getByRole("link", { name: "Agents", exact: true }).click();
  await cardIn("Failed").getByText("Stopped").waitFor();
  await button("Run Scout again").click();
  assert.equal((await until(() => source.asked("chat.send")[1])).params.message, "Look around");
});
