// A walk through the shell's pages and dialogs, which fails on a serious axe finding, an overflow or a button
// that is too small for a finger.
import assert from "node:assert/strict";
import { heard, using } from "../browser/chat-stage.mjs";
import { button, choose } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, card } from "../support/browser.mjs";
import { html, put, report } from "../support/content.mjs";
import { pathOf, press } from "./stage.mjs";

export const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
const FINGER = 32;

async function check(page, name) {
  await assertAccessible(page, name);
  const overflows = await page.evaluate(() =>
    [...document.querySelectorAll("html, .toolbar, .panel-header, .page-scroll, dialog")]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.className || element.tagName),
  );
  assert.deepEqual(overflows, [], `${name} is wider than the screen`);
  const small = await page.evaluate((least) => {
    if (!matchMedia("(pointer: coarse)").matches) return [];
    return [...document.querySelectorAll(".button, .nav-link, [role='tab'], select")]
      .filter(({ offsetWidth, offsetHeight }) => offsetWidth > 0 && Math.min(offsetWidth, offsetHeight) < least)
      .map((element) => element.ariaLabel ?? element.textContent);
  }, FINGER);
  assert.deepEqual(small, [], `${name} has controls under ${FINGER} px`);
}

async function checkDialog(page, name, open = () => button(page, name).first().click()) {
  await open();
  await page.getByRole("dialog").waitFor();
  await check(page, name);
  await button(page.getByRole("dialog"), "Close").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Gives every page something to show. */
async function furnish(stage, label) {
  const { gateway } = stage;
  const key = await stage.task(label);
  await put(gateway, key, "figures", report({ type: "metrics", items: [{ label: "Orders", value: "1,425" }] }));
  await put(gateway, key, "weather", html("rain"), { declared: { netOrigins: ["https://api.test"] } });
  stage.model.script(using("dashboard", { action: "read" }), {
    text: "It has **three** widgets:\n\n```js\nlet a = 1\n```",
  });
  await stage.run(key, "What is on the board?");
  const payload = { kind: "agentTurn", message: "Refresh the figures" };
  await gateway.call("cron.add", { name: label, schedule: { kind: "every", everyMs: 3_600_000 }, payload });
  await gateway.call("tokens.create", { name: label.replace(" ", "-"), scopes: ["operator.read"] });
  return key;
}

/** `options` are those of Playwright's contexts, and `look` is a name for them. */
export async function tour(t, stage, look, options) {
  const stranger = await blankPage(stage.browser, options);
  await stranger.goto(stage.gateway.origin);
  await button(stranger, "Sign in").waitFor();
  await check(stranger, "sign-in");
  await stranger.close();

  const page = await stage.device(t, pathOf(await furnish(stage, look)), options);
  await heard(page, "three");
  await card(page, "weather").getByRole("button", { name: "Allow" }).waitFor();
  await choose(page, "Add a view", "Notices");
  await page.getByRole("tab", { name: "Dashboard" }).press("Home");
  await check(page, "task");
  await press(page, "Task options");
  await check(page, "task menu");
  await page.keyboard.press("Escape");
  for (const item of ["Rename", "Delete", "Connect an agent"]) {
    await checkDialog(page, item, () => choose(page, "Task options", item));
  }
  await checkDialog(page, "palette", async () => {
    await page.keyboard.press("Control+k");
    await page.getByRole("option", { name: look }).waitFor();
  });

  const pages = {
    dashboards: [".tile"],
    agents: [".agent-card"],
    activity: [".event"],
    inbox: ["button:text('Allow')"],
    schedules: [`.page-scroll :text('${look}')`, "New schedule"],
    usage: [".stats"],
    plugins: [".switch", "Install a plugin"],
    "plugins?id=github": [".page-scroll form"],
    "mcp-servers": [".empty-list", "Add servers"],
    devices: [".empty-list"],
    people: ["[aria-label^='Revoke']", "New token", "Show a code"],
    audit: [".audit li"],
    settings: ["button:text('Add a model')", "Add a model"],
  };
  for (const [path, [content, ...dialogs]] of Object.entries(pages)) {
    await page.goto(`${stage.gateway.origin}/${path}`);
    await page.locator(content).first().waitFor();
    await check(page, path);
    for (const name of dialogs) await checkDialog(page, name);
  }
}
