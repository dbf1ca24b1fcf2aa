// The panel's window: its place, its manners and its setting.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { test } from "node:test";
import { until } from "../support/waiting.mjs";
import { BLUE, GREEN, page, RED } from "./panel.mjs";
import { HEIGHT, WIDTH } from "./screen.mjs";
import { stage } from "./stage.mjs";

const it = stage();
const present = (html, session, placement) =>
  it.gateway.invoke("canvas.present", { url: it.gateway.host(html), placement }, session);

test("it first appears by the cursor, with no border, and leaves the focus where it is", async (t) => {
  const { screen } = it;
  assert.deepEqual(screen.windows(), []);
  const other = spawn("xlogo", ["-display", screen.display, "-geometry", "80x80+1190+10"]);
  t.after(() => other.kill());
  const isShown = () => /IsViewable/.test(screen.run("xwininfo -name xlogo"));
  await until(() => String(screen.run("xwininfo -root -children")).includes('"xlogo"') && isShown());
  screen.run("xdotool search --name xlogo windowfocus --sync mousemove 100 60");
  const focus = () => String(screen.run("xdotool getwindowfocus"));
  const focused = focus();
  await present(page(BLUE, "<input autofocus><script>focus(); onclick = paint</script>"), "first");
  await screen.shows({ x: 116, y: 76, width: 480, height: 420 });
  await screen.showsColour(BLUE);
  screen.click(300, 300);
  await screen.showsColour(GREEN);
  assert.equal(focus(), focused);
  // A window manager goes by these.
  const hints = String(screen.run(`xprop -id ${screen.windows()[0].id}`));
  assert.match(hints, /accepts input or input focus: False/);
  assert.match(hints, /_MOTIF_WM_HINTS.* = \w+, \w+, 0x0,/);
});

test("hiding keeps the document as it was, by command and by the button", async () => {
  const { screen, gateway } = it;
  await present(page(BLUE, "<script>onclick = paint</script>"), "kept", { x: 20, y: 20, width: 400, height: 300 });
  await screen.showsColour(BLUE);
  screen.click(200, 200);
  await screen.showsColour(GREEN);
  for (const hide of [() => gateway.invoke("canvas.hide"), () => screen.click(400, 36)]) {
    await hide();
    await screen.showsNothing();
    await gateway.invoke("canvas.present");
    await screen.showsColour(GREEN);
  }
});

test("a placement is kept on the screen, and what it leaves out stays as it was", async () => {
  const place = (placement) => it.gateway.invoke("canvas.present", { url: "", placement });
  await place({ x: 5000, y: -300, width: 300, height: 200 });
  await it.screen.shows({ x: WIDTH - 300, y: 0, width: 300, height: 200 });
  await place({ x: 40, height: -1, width: null });
  await it.screen.shows({ x: 40, y: 0, width: 300, height: 120 });
  await place({ width: 1e300, height: 1e9 });
  await it.screen.shows({ x: 0, y: 0, width: WIDTH, height: HEIGHT });
  await assert.rejects(place({ x: "left" }), /placement/);
});

test("each session gets back the place that a hand gave it, also after a restart", async () => {
  const { screen, gateway, panel } = it;
  const second = { x: 700, y: 400, width: 320, height: 240 };
  await present(page(RED), "agent:main:one", { x: 50, y: 50, width: 400, height: 300 });
  await screen.shows({ x: 50, y: 50, width: 400, height: 300 });
  await screen.showsColour(RED);
  await screen.drag(200, 66, 60, 40);
  await screen.shows({ x: 110, y: 90, width: 400, height: 300 });
  await screen.drag(507, 387, 50, 30);
  const first = { x: 110, y: 90, width: 450, height: 330 };
  await screen.shows(first);
  await present(page(BLUE), "agent:main:two", second);
  await screen.shows(second);
  await present(page(RED), "agent:main:one");
  await screen.shows(first);
  await gateway.invoke("canvas.hide");
  await panel.halt();
  await it.connect();
  await present(page(BLUE), "agent:main:two");
  await screen.shows(second);
  await present(page(RED), "agent:main:one");
  await screen.shows(first);
});

test("a document that never ends is replaced, and can be put away", async () => {
  const placement = { x: 20, y: 20, width: 400, height: 300 };
  await present(page(RED, "<script>onclick = () => { for (;;); }</script>"), "loop", placement);
  await it.screen.shows(placement);
  await it.screen.showsColour(RED);
  it.screen.click(200, 200);
  it.screen.click(400, 36);
  await it.screen.showsNothing();
  await present(page(GREEN), "loop");
  await it.screen.showsColour(GREEN);
});

test("turning Allow Canvas off puts the window away and refuses every command", async () => {
  const { screen, gateway, panel } = it;
  await present(page(BLUE));
  await screen.showsColour(BLUE);
  assert.match(panel.command(["allow-canvas", "off"]).stdout, /is off/);
  await screen.showsNothing();
  for (const command of ["canvas.present", "canvas.navigate", "canvas.hide"]) {
    await assert.rejects(gateway.invoke(command), { code: "CANVAS_DISABLED", message: /allow-canvas on/ });
  }
  assert.match(panel.command(["allow-canvas", "on"]).stdout, /is on/);
  await gateway.invoke("canvas.present");
  await screen.showsColour(BLUE);
});

test("a second panel does not start", () => {
  const { status, stderr } = it.panel.command(["--gateway", it.gateway.url]);
  assert.equal(status, 1);
  assert.match(stderr, /already running/);
});
