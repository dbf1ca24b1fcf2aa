// A widget that throws or is blocked says so on its card and to the agent.
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { card, inside, openBoard, widgetFrame } from "../support/browser.mjs";
import { button, setStage } from "./stage.mjs";

const stage = setStage();

const THROWS = "<p>Before</p>\n<script>\nmissing();\n</script>";
const faultsIn = (notices) => notices.filter(({ kind }) => kind === "event").map(({ text }) => JSON.parse(text).fault);

async function showWidget(sessionKey, name, html, more) {
  const args = { title: name, name, widget_code: html, ...more };
  return (await stage.gateway.invoke("show_widget", args, { sessionKey })).result.details;
}

test("each sort of fault shows on its card with the author's line", async () => {
  const { page } = await stage.show({
    thrown: THROWS,
    rejected: "<script>\n(async () => {\n  throw new Error('No data');\n})()</script>",
    refused: "<script>\n\n\nopenclaw.data.read('health')</script>",
    image: '<p>Logo</p>\n<img alt="" src="https://images.test/logo.png">\n<script>\n\nvoid 0</script>',
    fetched: '<script>\nfetch("https://api.test/v1")</script>',
    relative: '\n\n<script src="app.js"></script>',
    fine: "<p>Fine</p>",
  });
  const says = (name, text) => card(page, name).getByRole("alert").getByText(text).waitFor();
  await says("thrown", /Line 3: .*missing is not defined/);
  await says("rejected", /Line 3: Unhandled rejection: Error: No data/);
  await says("refused", /Unhandled rejection: .*no grant for health/);
  await says(
    "image",
    /Line 2: Blocked from loading https:\/\/images.test.*Declaring https:\/\/images.test in netOrigins/,
  );
  await says("fetched", /Line 2: Blocked from loading https:\/\/api.test/);
  await says("relative", "Line 3: Could not load app.js");
  assert.equal(await card(page, "fetched").getByRole("listitem").count(), 1);
  assert.equal(await card(page, "fine").getByRole("alert").count(), 0);
  await assertAccessible(page, "faults");
  await button(card(page, "thrown"), "Dismiss the error").click();
  await card(page, "thrown").getByRole("alert").waitFor({ state: "detached" });
});

test("with viewers open, the result of show_widget tells of the fault, and no notice repeats it", async () => {
  const { page, key, notices } = await stage.show({ first: "<p>First</p>" });
  const other = await openBoard(stage.browser, stage.gateway, key);
  await widgetFrame(other, "first");
  const broken = await showWidget(key, "broken", THROWS);
  assert.equal(broken.faults[0].line, 3);
  assert.match(broken.faults[0].message, /missing is not defined/);
  for (const viewer of [page, other]) await card(viewer, "broken").getByRole("alert").waitFor();

  const mended = await showWidget(key, "broken", "<p>Mended</p>");
  assert.deepEqual([mended.displayed, mended.faults], [true, undefined]);
  assert.deepEqual(await notices(), []);
});

test("when no page shows its place nothing is waited for, and the agent later gets one notice", async () => {
  const { page, key, notices } = await stage.show({ first: "<p>First</p>" });
  const elsewhere = await showWidget(await stage.gateway.session(), "w", THROWS);
  const onAnotherTab = await showWidget(key, "broken", THROWS, { tab: "later" });
  for (const result of [elsewhere, onAnotherTab]) assert.doesNotMatch(result.text, /An open page|FAILED/);

  for (const viewer of [page, await openBoard(stage.browser, stage.gateway, key)]) {
    await viewer.getByRole("tab", { name: "Later" }).click();
    await card(viewer, "broken").getByRole("alert").waitFor();
  }
  await showWidget(key, "barrier", "<p>Both have reported</p>", { tab: "later" });
  assert.deepEqual(
    faultsIn(await notices()).map(({ line }) => line),
    [3],
  );
});

test("the button asks the agent for a fix, with the fault as data and not in the person's words", async () => {
  const { page, key } = await stage.show({ first: "<p>First</p>" });
  await widgetFrame(page, "first");
  // The agent hears of it here, and may have forgotten by the time that it is asked.
  await showWidget(key, "broken", THROWS);
  await button(card(page, "broken"), "Ask the agent to fix it").click();
  await button(card(page, "broken"), "Asked the agent").waitFor();
  const { result } = await stage.gateway.invoke("dashboard", { action: "read" }, { sessionKey: key });
  const [fault, prompt, ...rest] = result.details.notices;
  assert.match(fault, /^\[dashboard\].*missing is not defined.*"line":3/);
  assert.match(prompt, /^\[prompt\] "The widget broken is not working. Please fix it/);
  assert.doesNotMatch(prompt, /missing/);
  assert.deepEqual(rest, []);
});

test("guarded loops do what they did before", async () => {
  const html = `<body><p onclick="for (var i = 0; i < 2; i++) this.append(i)">Click</p><script>
    const self = 1, seen = ["for (;;) x", \`while (é) \${[1].map((n) => { for (const m of [n]) return m })}\`];
    outer: for (let a = 0; a < 3; a++) for (let b = 0; b < 3; b++) { if (b) continue outer; seen.push(a) }
    if (!self) while (true) if (self) break; else break; else seen.push("else");
    let n = 0; do n++; while (n < 5e6); for (; n < 5e6 + 1; n++);
    do{seen.push(n)}while(false)
    document.body.append(seen.join("|"))</script>`;
  const { page } = await stage.show({ loops: html });
  await inside(page, "loops").getByText("for (;;) x|while (é) 1|0|1|2|else|5000001").waitFor();
  await inside(page, "loops").getByText("Click").click();
  await inside(page, "loops").getByText("Click01").waitFor();
});
