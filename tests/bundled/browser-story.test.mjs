// A person in a real browser and an agent with the tool, on one streamed page.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { button } from "../browser/stage.mjs";
import { card, launch, openBoard, until } from "../support/browser.mjs";
import { refOf, setUp } from "./browser-support.mjs";

const [stage, browser] = await Promise.all([setUp(), launch()]);
after(() => browser.close());

const APP = `<body style="margin:0;background:white"><input aria-label=Filter style="width:100%;height:120px">
  <button onclick="document.body.style.background = 'lime'">Apply</button>`;

/** Whether the lower right of the picture that the person has is green. */
const looksGreen = (canvas) =>
  canvas.evaluate((picture) => {
    const probe = new OffscreenCanvas(1, 1).getContext("2d");
    probe.drawImage(picture, picture.width - 40, picture.height - 40, 1, 1, 0, 0, 1, 1);
    const [red, green] = probe.getImageData(0, 0, 1, 1).data;
    return red < 60 && green > 200;
  });

test("the person allows the profile and types, the agent reads it and clicks, and the person sees that", async () => {
  const { sessionKey, snapshot, act } = await stage.pinned(stage.page(APP), "guarded");
  const page = await openBoard(browser, stage.gateway, sessionKey);
  const widget = card(page, "app");
  const picture = widget.locator(".stream canvas");
  const allow = async (question, call) => {
    await page.getByText(question).first().waitFor();
    await button(page, "Allow").first().click();
    return call;
  };
  await allow(/use the browser profile “openclaw”/, snapshot());

  await picture.click({ position: { x: 60, y: 40 } });
  await page.keyboard.type("only failing");
  const seen = await until(async () => {
    const text = await snapshot();
    return text.includes('= "only failing"') && text;
  });
  assert.equal(await looksGreen(picture), false);
  await allow(`Allowing accepts ${stage.site.origin}`, act("click", { ref: refOf(seen, "Apply") }));
  await until(() => looksGreen(picture));

  await button(widget, "Stop browser").click();
  await widget.getByText("Browser stopped").waitFor();
  await assert.rejects(snapshot(), /is stopped/);
  await button(widget, "Resume browser").click();
  await picture.waitFor();
  assert.doesNotMatch(await snapshot(), /only failing/);
});
