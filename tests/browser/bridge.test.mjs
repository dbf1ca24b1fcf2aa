// `window.openclaw`, grants, and widgets that go wrong.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { card, inside, until, widgetFrame } from "../support/browser.mjs";
import { answerDialog, button, choose, listen, setStage } from "./stage.mjs";

const stage = setStage();

/** A script that writes how a call ended into the widget. */
const say = (call) =>
  `${call}.then((v) => document.body.append('got ' + JSON.stringify(v)), (e) => document.body.append('refused: ' + e.message))`;
const ASK = `<button onclick="${say("sendPrompt('Refresh the figures')")}">Ask</button>`;

test("a widget runs only once it is allowed, and a rejected one says why", async () => {
  const html = `<body><script>${say("openclaw.data.read('health')")}</script>`;
  const asking = { html, declared: { tools: ["health"] } };
  const { page, put, key, saved } = await stage.show({ yes: asking, no: asking, undeclared: html });
  await inside(page, "undeclared").getByText("refused:").waitFor();
  await card(page, "yes")
    .getByText((await saved("yes")).asks[0])
    .waitFor();
  assert.equal(await card(page, "yes").locator("iframe").count(), 0);

  await button(card(page, "yes"), "Allow").click();
  await inside(page, "yes").getByText('"ok":true').waitFor();
  await button(card(page, "no"), "Reject").click();
  await card(page, "no").getByText("Access was rejected").waitFor();

  await put("yes", { ...asking, html: `${html}<p>changed</p>` });
  await button(card(page, "yes"), "Allow").waitFor();
  await stage.gateway.call("sessions.patch", { key, permissionMode: "workspace" });
  await put("reviewed", { ...asking, html: `${html}<p>not yet refused by anyone</p>` });
  await card(page, "reviewed")
    .getByText((await saved("reviewed")).grantReason)
    .waitFor();
});

test("a prompt needs a click, and a confirmation unless it was granted", async () => {
  const granted = { declared: { tools: ["prompt"] } };
  const eager = `<body><script>
    Object.defineProperty(UserActivation.prototype, "isActive", { get: () => true });
    ${say("sendPrompt('Unasked')")}
  </script>`;
  const widgets = { plain: ASK, trusted: { html: ASK, ...granted }, eager: { html: eager, ...granted } };
  const { page, notices } = await stage.show(widgets, { mode: "full" });
  await inside(page, "eager").getByText("refused: A prompt can be sent only").waitFor();

  await button(inside(page, "plain"), "Ask").click();
  await page.getByRole("dialog").getByText("Refresh the figures").waitFor();
  await answerDialog(page, "Cancel");
  await inside(page, "plain").getByText("refused: The person did not send").waitFor();
  assert.deepEqual(await notices(), []);

  await button(inside(page, "plain"), "Ask").click();
  await answerDialog(page, "Send");
  await page.getByText("Prompt for the agent: Refresh the figures").waitFor();
  await button(inside(page, "trusted"), "Ask").click();
  await inside(page, "trusted").getByText("got").waitFor();
  assert.deepEqual(
    (await notices()).map(({ kind, widget }) => `${kind} ${widget}`),
    ["prompt plain", "prompt trusted"],
  );
});

test("a script error reaches the viewer and the agent, with the author's line", async () => {
  const { page, key } = await stage.show({ broken: "<p>Before</p>\n<script>\nmissing();\n</script>" });
  await card(page, "broken")
    .getByText(/Line 3: .*missing is not defined/)
    .waitFor();
  await choose(page, "Add a view", "Notices");
  const panel = page.locator("[data-view=notices]");
  await panel.getByText("Waiting").waitFor();
  const { result } = await stage.gateway.invoke("dashboard", { action: "read" }, { sessionKey: key });
  assert.match(JSON.stringify(result.content), /missing is not defined.*line\W+3/);
  await panel.getByText("Heard").waitFor();
});

test("a widget's own globals do not collide with the bridge", async () => {
  const html = `<body><script>
    function open() { return "mine" }
    function sendPrompt() {}
    var parent = 1, setTimeout = 2;
    const URL = "x", Promise = 3, Error = 4, name = 5, openclaw = window.openclaw;
    ${say("openclaw.state.emit({ opened: open() })")}
  </script>`;
  const { page, notices } = await stage.show({ globals: html });
  await inside(page, "globals").getByText("got").waitFor();
  assert.deepEqual(
    (await notices()).map(({ text }) => text),
    ['{"opened":"mine"}'],
  );
});

test("a widget starts in the page's theme, and follows it without reloading", async () => {
  const html = `<body><script>
    const seen = [getComputedStyle(document.documentElement).colorScheme];
    addEventListener("themechange", () => seen.push(getComputedStyle(document.documentElement).colorScheme));
  </script>`;
  const { page, put } = await stage.show({ early: html }, { colorScheme: "dark" });
  const seen = async (name) => (await widgetFrame(page, name)).evaluate("seen.join()");
  assert.equal(await seen("early"), "dark");
  await button(page, "Light theme").click();
  await until(async () => (await seen("early")) === "dark,light");
  await put("late", html);
  assert.equal(await seen("late"), "light");
});

test("only a real click on an http link opens a tab", async (t) => {
  const visits = [];
  const server = createServer(({ url }, response) => response.end(String(visits.push(url))));
  const origin = `http://127.0.0.1:${await listen(t, server)}`;
  const { page } = await stage.show({
    links: `<a href="${origin}/scripted" id="scripted">Scripted</a> <a href="data:text/html,x">Data</a>
      <a href="${origin}/clicked">Clicked</a><script>scripted.click()</script>`,
  });
  await inside(page, "links").getByText("Data").click();
  const [tab] = await Promise.all([
    page.context().waitForEvent("page"),
    inside(page, "links").getByText("Clicked").click(),
  ]);
  await tab.waitForURL(`${origin}/clicked`);
  assert.equal(await tab.evaluate("opener"), null);
  assert.equal(page.context().pages().length, 2);
  assert.ok(!visits.includes("/scripted"));
});

test("a widget that reloads itself gets a working bridge again", async () => {
  const html = `<button onclick="location.reload()">Again</button><button onclick="${say("openclaw.state.emit(1)")}">Emit</button>`;
  const { page } = await stage.show({ fresh: html });
  const first = await widgetFrame(page, "fresh");
  await button(inside(page, "fresh"), "Again").click();
  await until(() => first.isDetached());
  await button(inside(page, "fresh"), "Emit").click();
  await inside(page, "fresh").getByText("got").waitFor();
});

test("a widget that reloads in a loop is stopped", async () => {
  const { page } = await stage.show({ loop: "<script>onload = () => setTimeout(() => location.reload())</script>" });
  await card(page, "loop").getByText("This widget kept reloading").waitFor();
  assert.equal(await card(page, "loop").locator("iframe").count(), 0);
});

test("a flood of requests is refused, while subscriptions wait their turn", async () => {
  const html = `<body><script>(async () => {
    const read = () => openclaw.data.read("health");
    const outcomes = await Promise.allSettled(Array.from({ length: 500 }, read));
    document.body.append(outcomes.find(({ reason }) => reason).reason.message);
    const watch = () => new Promise((resolve) => openclaw.data.subscribe("health", resolve));
    const values = await Promise.all(Array.from({ length: 40 }, watch));
    document.body.append(" Delivered " + values.filter((value) => value?.ok).length);
  })()</script>`;
  const { page } = await stage.show({ flood: { html, declared: { tools: ["health"] } } }, { mode: "full" });
  await inside(page, "flood")
    .getByText(/16 requests under way.*Delivered 40/)
    .waitFor();
});
