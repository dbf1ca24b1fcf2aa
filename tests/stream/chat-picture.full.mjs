// A tool's image, as a person sees it in the chat.
import { test } from "node:test";
import { setChatStage, transcript, using } from "../browser/chat-stage.mjs";
import { html, put } from "../support/content.mjs";
import { until } from "../support/waiting.mjs";

const stage = setChatStage();

test("a screenshot is drawn in its tool's card, as it comes and after a reload", async () => {
  const { key, page } = await stage.open({ mode: "full" });
  await put(stage.gateway, key, "note", html("<h1>Pictured</h1>"));
  stage.model.script(using("dashboard", { action: "screenshot" }), "Seen.");
  await stage.run(key, "Look");
  const findPicture = async () => {
    await transcript(page).getByText("screenshot", { exact: true }).click();
    const image = transcript(page).getByRole("img", { name: "Image 1" });
    await until(() => image.evaluate(({ naturalWidth }) => naturalWidth > 100));
  };
  await findPicture();
  await page.reload();
  await findPicture();
});
