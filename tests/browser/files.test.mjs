// The Files and Review side panels.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { setChatStage, using } from "./chat-stage.mjs";
import { button, choose } from "./stage.mjs";

const stage = setChatStage();

test("Files follows the workspace and hands a file out, and Review shows the session's edits", async () => {
  const { page, key } = await stage.open();
  const [files, review] = ["Files", "Review"].map((name) => page.getByRole("region", { name, exact: true }));
  await choose(page, "Add a view", "Files");
  await files.getByText("No files here").waitFor();
  const content = "<h1>Plan</h1>\nShip on Monday\n";
  stage.model.script(using("write", { path: "docs/plan.html", content }));
  await stage.run(key, "Write");
  await button(files, "docs").click();
  await files.getByRole("button", { name: /plan\.html/ }).press("Enter");
  await files.getByText("<h1>Plan</h1>").waitFor();
  await assertAccessible(page, "Files");

  const [download] = await Promise.all([page.waitForEvent("download"), button(files, "Download").click()]);
  assert.deepEqual(
    [download.suggestedFilename(), await text(await download.createReadStream())],
    ["plan.html", content],
  );
  await button(files, "Share a link").click();
  const viewer = await stage.browser.newPage();
  await viewer.goto(await page.getByRole("dialog").getByText("/api/files/view/").textContent());
  assert.equal(await viewer.locator("pre").textContent(), content);
  await viewer.close();
  await page.keyboard.press("Escape");

  await choose(page, "Add a view", "Review");
  await review.getByText("Ship on Monday").waitFor();
  stage.model.script(using("edit", { path: "docs/plan.html", oldText: "Monday", newText: "Friday" }));
  await stage.run(key, "Edit");
  await review.getByText("Ship on Friday").waitFor();
  assert.equal(await review.getByText("docs/plan.html").count(), 1);
  await assertAccessible(page, "Review");
});
