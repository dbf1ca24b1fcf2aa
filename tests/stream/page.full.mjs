// The stream view as a person uses it: the page, in a real browser, showing a tab of another.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { card, launch, openBoard, until } from "../support/browser.mjs";
import { serve, startWithPilot } from "./support.mjs";

const FORM = `<title>Form</title><style>body { margin: 0; height: 3000px } body > * { position: fixed; left: 0; width: 200px; height: 40px }</style>
<input id="field" style="top: 0"><button style="top: 50px" onclick="answer = prompt('Name?')">Ask</button>
<a style="top: 100px" href="/popup" target="_blank">Pop</a>
<select id="list" style="top: 150px"><option>one<option>two</select>
<button style="top: 300px" onclick="document.body.style.background = 'lime'">Go</button>`;

let gateway, pilot, site, browser, page, subject, screen;

before(async () => {
  site = await serve({ "/": FORM, "/popup": "<title>Popup</title>", "/next": "<title>Next</title>" });
  ({ gateway, pilot } = await startWithPilot(""));
  subject = await pilot.pin("app", site.origin);
  browser = await launch();
  page = await openBoard(browser, gateway, subject.sessionKey, {
    hasTouch: true,
    permissions: ["clipboard-read", "clipboard-write"],
  });
  screen = card(page, "app").locator("canvas");
});

after(async () => {
  await browser.close();
  await gateway.stop();
  site.stop();
});

const button = (name) => page.getByRole("button", { name, exact: true });
const click = (y) => screen.click({ position: { x: 20, y } });
const becomes = (expression, value) => until(async () => (await pilot.evaluate("app", expression)) === value);
const shows = (title) =>
  card(page, "app")
    .getByRole("img", { name: `Live picture of ${title}` })
    .waitFor();

test("one click allows a private address", async () => {
  await page.getByText("This address is private").waitFor();
  await assertAccessible(page, "a blocked stream");
  await button(`Allow 127.0.0.1:${site.port}`).click();
  await shows("Form");
  await assertAccessible(page, "a stream");
});

test("the page takes the widget's size, and follows it", async () => {
  for (const width of [1100, 1360]) {
    await page.setViewportSize({ width, height: 900 });
    await until(async () => {
      const room = await screen.evaluate((canvas) => [canvas.width, canvas.parentElement.offsetWidth]);
      return room[0] === room[1] && room[0] === (await pilot.evaluate("app", "innerWidth"));
    });
  }
});

test("keys, paste, copy and an input method reach the page, and Escape twice leaves it", async () => {
  await click(20);
  await page.keyboard.type("Hi!x");
  await page.keyboard.press("Backspace");
  await page.evaluate(() => navigator.clipboard.writeText(" pasted "));
  await page.keyboard.press("ControlOrMeta+v");
  await becomes("field.value", "Hi! pasted ");
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await becomes("field.value", "Hi! pasted にほん");
  await devtools.send("Input.insertText", { text: "日本" });
  await becomes("field.value", "Hi! pasted 日本");

  await page.keyboard.press("ControlOrMeta+a");
  await becomes("field.selectionStart", 0);
  await page.keyboard.press("ControlOrMeta+x");
  await becomes("field.value", "");
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "Hi! pasted 日本");
  await page.keyboard.press("Tab");
  await becomes("document.activeElement.textContent", "Ask");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Type in the page");
});

test("a drop-down's list is in the picture", async () => {
  await click(170);
  await becomes("list.options[1].getBoundingClientRect().height > 0", true);
  await click(await pilot.evaluate("app", "list.options[1].getBoundingClientRect().top + 8"));
  await becomes("list.value", "two");
});

test("a tap is seen in the picture, and the wheel scrolls", async () => {
  await screen.tap({ position: { x: 20, y: 310 } });
  const isGreen = (canvas) => {
    const context = new OffscreenCanvas(1, 1).getContext("2d");
    context.drawImage(canvas, -300, -100);
    const [red, green] = context.getImageData(0, 0, 1, 1).data;
    return red < 30 && green > 220;
  };
  await until(() => screen.evaluate(isGreen));
  await screen.hover();
  await page.mouse.wheel(0, 200);
  await becomes("scrollY", 200);
});

test("the page's dialog is answered in the widget", async () => {
  await click(70);
  await page.getByRole("alertdialog").getByText("Name?").waitFor();
  await page.getByLabel("Your answer").fill("Ada");
  await page.keyboard.press("Enter");
  await becomes("answer", "Ada");
});

test("a pop-up comes to the front until it is closed", async () => {
  await click(110);
  await shows("Popup");
  await button("Close pop-up").click();
  await shows("Form");
  assert.equal(await pilot.evaluate("app", "answer"), "Ada");
});

test("the address bar, back and forward navigate", async () => {
  assert.ok(await button("Back").isDisabled());
  await card(page, "app").getByLabel("Address").fill(`127.0.0.1:${site.port}/next`);
  await page.keyboard.press("Enter");
  await shows("Next");
  await button("Back").click();
  await shows("Form");
  await button("Forward").click();
  await shows("Next");
  await card(page, "app").getByLabel("Address").fill("ftp://127.0.0.1/");
  await page.keyboard.press("Enter");
  await page.getByText("opens only http:// and https://").waitFor();
});

test("a widget on another tab of the board has no viewer", async () => {
  const ops = [{ kind: "tab_create", tabId: "other", title: "Other" }];
  await gateway.call("board.update", { sessionKey: subject.sessionKey, ops });
  await page.getByRole("tab", { name: "Other" }).click();
  await until(async () => (await pilot.tab("app")).viewers === 0);
  await page.getByRole("tab", { name: "Main" }).click();
  await until(async () => (await pilot.tab("app")).viewers === 1);
});

test("an allowed address is revoked from the widget", async () => {
  await button("Browser options").click();
  await page.getByRole("menuitem", { name: "Allowed private addresses…" }).click();
  await button(`Revoke ${site.origin}`).click();
  await page.getByText("None is allowed yet.").waitFor();
  await page.keyboard.press("Escape");
  assert.deepEqual(await gateway.call("stream.origins.list"), { origins: [] });
});

test("the view comes back after a restart", async () => {
  await gateway.restart();
  await page.getByText("This address is private").waitFor();
});
