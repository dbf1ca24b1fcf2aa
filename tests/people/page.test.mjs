// Letting someone in, and what the page is like for them.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import jsQR from "jsqr";
import { answerDialog, button } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, card, launch, signInLink } from "../support/browser.mjs";
import { put } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true };
let browser;
let gateway;
let model;
let payroll;

before(async () => {
  [browser, model] = await Promise.all([launch(), Model.start()]);
  gateway = await Gateway.start({ config: model.config });
  payroll = new Conversation(gateway, (await gateway.call("sessions.create", { label: "Payroll" })).key);
  await payroll.ask("Sum up the payroll");
  await put(gateway, payroll.key, "sums");
});
after(() => Promise.all([browser?.close(), gateway.stop(), model.stop()]));

async function openPeople(t, at = gateway) {
  const page = await blankPage(browser);
  t.after(() => page.close());
  await page.goto((await signInLink(at)).split("\n")[0]);
  await page.getByRole("link", { name: "People" }).click();
  return page;
}

/** Follows every link of the sidebar, and resolves with their names. No page may be refused anything. */
async function tour(page) {
  const names = await page.locator(".sidebar-top a, .sidebar-foot a").allInnerTexts();
  for (const name of names.map((name) => name.trim())) {
    await page.getByRole("link", { name, exact: true }).click();
    await page.getByRole("heading", { name, level: 1 }).waitFor();
    await page.getByText("Loading…").waitFor({ state: "hidden" });
    assert.doesNotMatch(await page.locator("body").innerText(), /missing scope/, name);
    assert.equal(await page.locator(".toast").count(), 0, name);
  }
  return names.map((name) => name.trim());
}

test("a guest is let in by a link, works in their own sessions, and is put out again", async (t) => {
  const page = await openPeople(t);
  await button(page, "New token").click();
  await page.getByRole("textbox", { name: "Name" }).fill("guest");
  await button(page, "Create").click();
  await page.locator(".copyable").getByText(/^pb_/).waitFor();
  await answerDialog(page, "Done");
  await button(page, "Sign-in link for guest").click();
  await page.getByText("works only on this machine").waitFor();
  const link = await page.locator(".copyable code").innerText();
  await answerDialog(page, "Done");

  const guest = await blankPage(browser);
  t.after(() => guest.close());
  await guest.goto(link);
  await button(guest, "Start a session").click();
  await guest.getByRole("textbox", { name: "Name" }).fill("Garden");
  await answerDialog(guest, "Create");
  model.script("Tomatoes.");
  await guest.getByRole("textbox", { name: "Message" }).fill("What grows here?");
  await guest.keyboard.press("Enter");
  await guest.getByText("Tomatoes.").waitFor();
  assert.equal(await guest.getByText("What grows here?").count(), 1);
  assert.deepEqual(await tour(guest), ["Dashboards", "Agents", "Activity", "Settings"]);
  await guest.getByRole("link", { name: "Activity" }).click();
  await guest.locator(".feed-page").getByText("Tomatoes.").waitFor();
  model.script("Beans.");
  await new Conversation(gateway, (await gateway.call("sessions.list", { label: "Garden" })).sessions[0].key).ask(
    "And?",
  );
  await guest.locator(".feed-page").getByText("Beans.").waitFor();
  assert.doesNotMatch(await guest.locator("body").innerText(), /payroll/i);

  await button(page, "Revoke guest").click();
  await answerDialog(page, "Revoke");
  await guest.getByText("sign-in was revoked").waitFor();
  await button(page, "Audit log").click();
  await page.getByRole("searchbox", { name: "Search", exact: true }).fill("token guest");
  await page.locator(".audit li").nth(2).waitFor({ state: "detached" });
  assert.match(await page.locator(".audit").innerText(), /Revoked the token guest.*Made the token guest/s);
  await assertAccessible(page);
});

test("a reader who pastes their token sees everything, and is offered nothing that would be refused", async (t) => {
  const { token } = await gateway.call("tokens.create", { name: "reader", scopes: ["operator.read"] });
  const page = await blankPage(browser);
  t.after(() => page.close());
  await page.goto(`${gateway.origin}/s/${payroll.key}?dashboard=shown`);
  await page.getByLabel("Sign-in link or token").fill(token);
  await button(page, "Sign in").click();
  await card(page, "sums").waitFor();
  await page.getByText("Sum up the payroll").waitFor();
  assert.equal(await page.getByRole("textbox", { name: "Message" }).count(), 0);
  assert.equal(await page.getByRole("button", { name: /New session|Connect an agent/ }).count(), 0);
  assert.deepEqual(await tour(page), ["Dashboards", "Agents", "Activity", "Schedules", "Usage", "Settings"]);
  await page.goto(`${gateway.origin}/people`);
  await page.waitForURL("**/dashboards");
});

/** Reads a QR code that is drawn in half blocks. */
function readBlocks(lines) {
  const halves = (line, dark) => [...line].map((block) => dark.includes(block));
  const rows = lines.flatMap((line) => [halves(line, "▀█"), halves(line, "▄█")]);
  const fourfold = (items) => items.flatMap((item) => [item, item, item, item]);
  const pixels = fourfold(rows).flatMap((row) => fourfold(fourfold(row.map((isDark) => (isDark ? 0 : 255)))));
  return jsQR(Uint8ClampedArray.from(pixels), rows[0].length * 4, rows.length * 4).data;
}

test("a QR code leads to the proxy or to --url, never to loopback, and signs a phone in once", async (t) => {
  for (const url of [[], ["--url", "http://localhost:8080"]]) {
    assert.match((await gateway.cli(["dashboard", "--qr", ...url])).stderr, /a phone cannot reach it/);
  }
  const printed = (await gateway.cli(["dashboard", "--qr", "--url", "https://board.test/"])).stdout.split("\n");
  assert.match(printed.at(-2), /^https:\/\/board.test\/#code=pb_/);
  assert.equal(readBlocks(printed.slice(0, -2)), printed.at(-2));

  const proxied = await Gateway.start({ config: 'behind_proxy = "https://proxy.test/pegboard"' });
  t.after(() => proxied.stop());
  assert.match(await signInLink(proxied), /^http:\/\/127.*\nhttps:\/\/proxy.test\/pegboard\/#code=/);
  const page = await openPeople(t, proxied);
  await button(page, "Show a code").click();
  const { pixels, size } = await page.getByAltText("The link as a QR code").evaluate(async (image) => {
    await image.decode();
    const size = image.width;
    const context = new OffscreenCanvas(size, size).getContext("2d");
    context.drawImage(image, 0, 0, size, size);
    return { pixels: [...context.getImageData(0, 0, size, size).data].join(), size };
  });
  const link = jsQR(Uint8ClampedArray.from(pixels.split(",")), size, size).data;
  assert.match(link, /^https:\/\/proxy.test\/pegboard\/#code=/);
  for (const outcome of ["Open the sidebar", "Sign in"]) {
    const phone = await blankPage(browser, PHONE);
    await phone.goto(`${proxied.origin}/${new URL(link).hash}`);
    await button(phone, outcome).first().waitFor();
    await phone.close();
  }
});
