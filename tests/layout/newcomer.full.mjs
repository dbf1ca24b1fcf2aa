// What a newcomer meets on a phone, the wrong turns included.
import assert from "node:assert/strict";
import { test } from "node:test";
import { composer, gate, heard, liveReply, say, transcript, using } from "../browser/chat-stage.mjs";
import { answerDialog, button, choose } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { blankPage, card, openBoard, signInLink, until } from "../support/browser.mjs";
import { html, put } from "../support/content.mjs";
import { Device, PROXIED } from "../support/device.mjs";
import { Gateway } from "../support/gateway.mjs";
import { pathOf, setLayoutStage, shows } from "./stage.mjs";
import { PHONE } from "./tour.mjs";

const stage = setLayoutStage();

/** Whether a finger on its middle would press it, with no scrolling. */
const isInReach = (locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test("the welcome board leads to a form that opens at its top, and then to a first answer", async (t) => {
  const gateway = await Gateway.start();
  const page = await openBoard(stage.browser, gateway, undefined, PHONE);
  t.after(() => page.close().then(() => gateway.stop()));
  await card(page, "talk-back").waitFor();
  await button(page, "Set up the chat").tap();
  await page.getByLabel("Provider").waitFor();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  assert.ok(await isInReach(page.getByRole("heading", { name: "Choose who answers" })));

  await page.getByLabel("Provider").selectOption("openai");
  await page.getByLabel("Address").fill(stage.model.baseUrl());
  await button(page, "Test and save").tap();
  await page.getByText("Give the name of the model").waitFor();
  await page.getByLabel("Model", { exact: true }).fill("small");
  await button(page, "Test and save").tap();
  await composer(page).waitFor();
  stage.model.script("Welcome.");
  await say(page, "Hello");
  await heard(page, "Welcome.");
});

test("a call's buttons are in reach above the board, and a failed run can be tried again", async (t) => {
  const page = await stage.device(t, pathOf(await stage.task("Short of room")), PHONE);
  await shows(page, "[chat] / dashboard");
  stage.model.script(using("exec", { command: "true" }), { status: 400, error: "No." }, "That worked.");
  await say(page, "Run it");
  await button(page, "Reject").waitFor();
  assert.ok(await isInReach(button(page, "Reject")));
  await page.locator(".session:not([inert]) .drawer-button[data-waiting='true']").waitFor();
  await button(page, "Reject").tap();

  await button(page, "Try again").tap();
  await heard(page, "That worked.");
  assert.equal(await transcript(page).getByText("Run it").count(), 2);
  assert.equal(await button(page, "Try again").count(), 0);
});

test("someone who cannot approve is told what their run waits for", async (t) => {
  const { gateway, model } = stage;
  const { token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] });
  const page = await stage.device(t, "/dashboards", { token });
  await page.getByText("No sessions yet.").waitFor();
  await button(page, "Start a session").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Errand");
  await answerDialog(page, "Create");
  await until(() => composer(page).evaluate((field) => field === document.activeElement));

  const { hold, release } = gate();
  model.script(using("exec", { command: "true" }), () => hold.then(() => "It ran."));
  await say(page, "Run it");
  const waits = liveReply(page).getByText("Waiting for someone to approve exec");
  await waits.waitFor();
  await page.reload();
  await waits.waitFor();
  const [{ id }] = (await gateway.call("approvals.list")).approvals;
  await gateway.call("approvals.resolve", { id, decision: "granted" });
  await liveReply(page).getByText("Working…").waitFor();
  release();
  await heard(page, "It ran.");
});

test("a wrong address, a missing session and a spent link each say what they are", async (t) => {
  const { gateway, browser } = stage;
  const page = await blankPage(browser, PHONE);
  t.after(() => page.close());
  const link = await signInLink(gateway);
  await page.goto(link);
  await page.getByRole("heading", { name: "Main", level: 1 }).waitFor();
  await page.goto(`${gateway.origin}/s/nowhere`);
  await page.getByText("Not created yet").waitFor();

  assert.equal((await page.goto(`${gateway.origin}/no/such/page`)).status(), 404);
  await page.getByRole("link", { name: "Open Pegboard" }).tap();
  await page.getByRole("heading", { name: "Main", level: 1 }).waitFor();

  await page.evaluate(() => localStorage.clear());
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByRole("alert").locator("code", { hasText: "pegboard dashboard" }).waitFor();
  await assertAccessible(page);
});

test("history, requests and the audit log use titles and words in place of ids", async (t) => {
  const { gateway } = stage;
  const key = await stage.task("Prévisions", { empty: true });
  await put(gateway, key, "w-17", html("…"), { title: "Chiffre d’affaires" });
  await gateway.call("sessions.patch", { key, permissionMode: "full" });
  await put(gateway, key, "w-18", html("…"), { declared: { netOrigins: ["https://api.test"] } });
  await new Device(gateway).refusal({ socket: PROXIED, scopes: ["operator.write"] });

  const page = await stage.device(t, pathOf(key));
  await button(page, "New tab").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Équipe");
  await answerDialog(page, "Create");
  await page.getByRole("tab", { name: "Équipe" }).waitFor();
  assert.equal((await gateway.call("board.get", { sessionKey: key })).tabs[1].tabId, "equipe");
  await choose(page, "Task options", "Board history");
  const history = page.getByRole("complementary", { name: "Board history" });
  await history.getByText("Added the tab “Équipe”").waitFor();
  await history.getByText("Added “Chiffre d’affaires”").waitFor();

  await page.goto(`${gateway.origin}/inbox`);
  await page.getByText("Chats and changes dashboards in every session").waitFor();
  await page.goto(`${gateway.origin}/audit`);
  await page.locator(".audit").getByRole("link", { name: "Prévisions" }).first().waitFor();
});
