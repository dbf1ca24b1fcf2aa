import assert from "node:assert/strict";
import { test } from "node:test";
import { card, until } from "../support/browser.mjs";
import { answerDialog, button, choose, setStage } from "./stage.mjs";

const stage = setStage();

const rows = (page, list = "Sessions") => page.getByRole("list", { name: list }).getByRole("link");

test("a session is created, renamed, pinned, reset, archived, restored and deleted", async () => {
  const { page } = await stage.show();
  await button(page, "New session").click();
  await page.keyboard.type("Launch");
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Launch" }).waitFor();
  const key = decodeURIComponent(new URL(page.url()).pathname.slice("/s/".length));
  const saved = async () => (await stage.gateway.call("sessions.describe", { key })).session;
  await stage.gateway.call("board.widget.put", {
    sessionKey: key,
    name: "plan",
    content: { kind: "html", html: "plan" },
  });

  await stage.gateway.call("sessions.create", { label: "Taken" });
  await choose(page, "Task options", "Rename");
  await page.getByRole("dialog").getByRole("textbox").fill("Taken");
  await button(page, "Rename").click();
  await page.getByRole("dialog").getByRole("alert").waitFor();
  await page.getByRole("dialog").getByRole("textbox").fill("<b>Liftoff</b>");
  await answerDialog(page, "Rename");
  const menu = "Options for session <b>Liftoff</b>";

  await choose(page, menu, "Pin");
  await until(async () => (await saved()).pinned);
  await stage.gateway.call("sessions.create", { label: "Newer" });
  await rows(page).getByText("Newer").waitFor();
  assert.equal(await rows(page).first().textContent(), "<b>Liftoff</b>");

  // By keyboard alone.
  await button(page, "Permission mode: Guarded").press("Enter");
  await page.getByRole("menu").waitFor();
  await page.keyboard.press("End");
  await page.keyboard.press("Enter");
  await button(page, "Permission mode: Full access").waitFor();
  assert.equal((await saved()).permissionMode, "full");

  const { lifecycleRevision } = await saved();
  await choose(page, menu, "Reset");
  await answerDialog(page, "Reset");
  assert.notEqual((await saved()).lifecycleRevision, lifecycleRevision);
  await card(page, "plan").waitFor();

  await choose(page, menu, "Archive");
  await rows(page).getByText("Liftoff").waitFor({ state: "detached" });
  await button(page, "Show archived sessions").click();
  await choose(page, menu, "Restore");
  await page.getByText("Nothing is archived").waitFor();

  await choose(page, "Task options", "Delete");
  await answerDialog(page, "Cancel");
  assert.ok(await saved());
  await choose(page, "Task options", "Delete");
  await answerDialog(page, "Delete");
  await page.getByRole("heading", { name: "Main" }).waitFor();
  assert.equal(await saved(), null);
});

test("thousands of sessions come a page at a time, and search reaches them all", async () => {
  const create = (_, index) => stage.gateway.call("sessions.create", { label: `Bulk ${index}.` });
  for (let start = 0; start < 2000; start += 50) {
    await Promise.all(Array.from({ length: 50 }, (_, index) => create(_, start + index)));
  }
  const { page } = await stage.show();
  await until(async () => (await rows(page).count()) === 50);
  await button(page, "Show more").click();
  await until(async () => new Set(await rows(page).allTextContents()).size === 100);
  await page.getByLabel("Search sessions").fill("bulk 7.");
  await until(async () => (await rows(page).allTextContents()).join() === "Bulk 7.");
});

test("a risky tool call waits for its card, across a reload", async () => {
  const { page } = await stage.show();
  const key = await stage.gateway.session();
  const approval = page.getByRole("region", { name: "Approve sessions" });
  const survives = async (decision) => {
    const call = stage.gateway.invoke("sessions", { action: "delete" }, { sessionKey: key });
    await approval.getByText('"action": "delete"').waitFor();
    await page.reload();
    await button(approval, decision).click();
    await Promise.all([call, approval.waitFor({ state: "detached" })]);
    return (await stage.gateway.call("sessions.describe", { key })).session !== null;
  };
  assert.equal(await survives("Reject"), true);
  assert.equal(await survives("Allow"), false);
});
