// The corners of DevTools: pages and frames that Chromium makes by itself, odd navigations, and large messages.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { until } from "../plugins/support.mjs";
import { Viewer } from "../support/stream.mjs";
import { browsersOf, serve, startWithPilot } from "./support.mjs";

const FILLS = `style="position: fixed; inset: 0; width: 100%; height: 100%"`;
const site = await serve({
  "/blank-link": `<a href="about:blank" ${FILLS}></a>`,
  "/link": `<a href="/file" ${FILLS}></a>`,
  "/near": `<iframe src="/link" ${FILLS}></iframe>`,
  "/far": (_, response) => response.end(`<iframe src="http://localhost:${site.port}/link" ${FILLS}></iframe>`),
  "/file": (_, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("file"),
  "/nothing": (_, response) => response.writeHead(204).end(),
  "/keys": `<script>keys = []; onkeydown = (event) => keys.push([event.code, event.location, event.repeat])</script>`,
});
const allowed = [site.origin, `http://localhost:${site.port}`];
const { gateway, pilot } = await startWithPilot(`allow_private = ${JSON.stringify(allowed)}`);
after(async () => {
  await gateway.stop();
  site.stop();
});

async function watch(t, path) {
  const viewer = await Viewer.open(gateway, await pilot.pin("main", site.origin + path));
  t.after(() => viewer.close().then(() => pilot.close("main")));
  await viewer.loaded(site.origin + path);
  return viewer;
}

test("a blank page with no opener joins its tab, and counts against the limit", async (t) => {
  const viewer = await watch(t, "/blank-link");
  const pages = new Set([(await pilot.tab("main")).page]);
  const controlClick = () => {
    const click = {
      type: "mouse",
      x: 50,
      y: 50,
      button: 0,
      clicks: 1,
      modifiers: process.platform === "darwin" ? 4 : 2,
    };
    for (const phase of ["down", "up"]) viewer.send({ ...click, phase, buttons: phase === "down" ? 1 : 0 });
  };
  while (pages.size < 8) {
    controlClick();
    pages.add((await until(async () => (await pilot.tabs()).find(({ page }) => !pages.has(page)))).page);
    await pilot.evaluate("main", `document.body.innerHTML = '<a href="about:blank" ${FILLS}></a>'`);
    await pilot.evaluate("main", "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  }
  const ninth = { expression: "ninth = open()", userGesture: true };
  await pilot.send("main", "Runtime.evaluate", ninth);
  await until(() => pilot.evaluate("main", "ninth.closed"));
});

for (const path of ["/near", "/far"]) {
  test(`a download from the frame in ${path} is refused aloud`, async (t) => {
    const viewer = await watch(t, path);
    // A frame of another process takes clicks only once it has been drawn.
    await until(() => viewer.click(50, 50) ?? viewer.notices.length > 0);
    assert.match(viewer.notices[0], /does not download/);
  });
}

test("an address that gives no document leaves the page as it was, and loaded", async (t) => {
  const viewer = await watch(t, "/keys");
  for (const path of ["/nothing", "/file"]) {
    site.asked.length = 0;
    viewer.send({ type: "navigate", url: site.origin + path });
    await until(() => site.asked.includes(path));
    const { url } = await until(async () => (await pilot.tabs()).find(({ loading }) => !loading));
    assert.equal(url, `${site.origin}/keys`);
  }
});

test("a person's key says where it is, and whether it repeats", async (t) => {
  const viewer = await watch(t, "/keys");
  const press = (phase, key, code, keyCode) => viewer.send({ type: "key", phase, key, code, keyCode, modifiers: 0 });
  press("down", "Shift", "ShiftRight", 16);
  press("down", "1", "Numpad1", 97);
  press("move", "ArrowRight", "ArrowRight", 39);
  assert.deepEqual(await until(() => pilot.evaluate("main", "keys.length == 3 && keys")), [
    ["ShiftRight", 2, false],
    ["Numpad1", 3, false],
    ["ArrowRight", 0, true],
  ]);
});

test("a dialog of the page behind is still there when the pop-up's has been answered", async (t) => {
  const viewer = await watch(t, "/keys");
  const asks = (who) => `new BroadcastChannel("${who}").onmessage = () => confirm("${who}")`;
  await pilot.evaluate("main", asks("behind"));
  await pilot.send("main", "Runtime.evaluate", { expression: `open("/link", "", "noopener")`, userGesture: true });
  await viewer.loaded(`${site.origin}/link`);
  const { cursor } = await pilot.tab("main");
  await pilot.evaluate("main", `new BroadcastChannel("behind").postMessage(0); confirm("front")`);
  await until(async () => (await pilot.events("main", cursor, "Page.javascriptDialogOpening")).length === 2);
  const answered = [];
  while (answered.length < 2) {
    const isNext = ({ dialog }) => dialog && !answered.includes(dialog.message);
    answered.push((await until(async () => (await pilot.tabs()).find(isNext))).dialog.message);
    viewer.send({ type: "answer", accept: true });
  }
  assert.deepEqual(answered.toSorted(), ["behind", "front"]);
});

test("an answer past the limit is an error, and the next one arrives", async (t) => {
  await watch(t, "/keys");
  const { error } = await pilot.send("main", "Runtime.evaluate", { expression: `"x".repeat(65 << 20)` });
  assert.match(error, /over 64 MiB/);
  assert.equal(await pilot.evaluate("main", "6 * 7"), 42);
});

test("a page whose own process dies is replaced, with a message", async (t) => {
  const viewer = await watch(t, "/keys");
  for (const { pid, command } of browsersOf(gateway))
    if (command.includes("--type=renderer")) process.kill(pid, "SIGKILL");
  await viewer.until(() => viewer.notices.length > 0);
  assert.match(viewer.notices[0], /crashed, and was restarted/);
  await until(async () => (await pilot.tab("main"))?.loading === false);
});
