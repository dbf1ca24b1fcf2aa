// Browsers that hang, rest or are missing. These wait for the gateway's own clocks.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, before, test } from "node:test";
import { promisify } from "node:util";
import { temporaryFolder, until } from "../plugins/support.mjs";
import { Viewer } from "../support/stream.mjs";
import { mainBrowserOf, serve, startWithPilot } from "./support.mjs";

let gateway, pilot, site;

before(async () => {
  site = await serve({
    "/": "<script>document.onvisibilitychange = () => fetch('/' + document.visibilityState)</script>",
  });
  ({ gateway, pilot } = await startWithPilot(`allow_private = ["${site.origin}"]\nhang_ms = 6000`));
});

after(async () => {
  await gateway.stop();
  site.stop();
});

for (const [name, hang] of Object.entries({
  page: () => pilot.send("page", "Runtime.evaluate", { expression: "for (;;);" }, { ms: 100 }),
  browser: () => process.kill(mainBrowserOf(gateway).pid, "SIGSTOP"),
})) {
  test(`a ${name} that hangs is replaced, with a message`, async () => {
    const viewer = await Viewer.open(gateway, await pilot.pin(name, site.origin));
    await viewer.loaded(`${site.origin}/`);
    await hang();
    await viewer.until(() => viewer.notices.length > 0);
    assert.deepEqual(viewer.notices, ["The page stopped responding, and was restarted."]);
    await pilot.open(name);
    assert.equal(await pilot.evaluate(name, "6 * 7"), 42);
    await viewer.close();
    await pilot.close(name);
  });
}

test("a page that nobody uses is hidden, and wakes for the next command", async () => {
  await pilot.open("resting", site.origin);
  site.asked.length = 0;
  await until(() => site.asked.includes("/hidden"));
  assert.equal(await pilot.evaluate("resting", "[innerWidth, innerHeight].join()"), "1280,720");
  const viewer = await Viewer.open(gateway, await pilot.pin("resting", site.origin));
  await viewer.loaded(`${site.origin}/`);
  await viewer.close();
  assert.equal(await pilot.evaluate("resting", "new Promise((done) => requestAnimationFrame(() => done(1)))"), 1);
});

test("a profile's tab closes even if a new document arrives meanwhile", async () => {
  await pilot.open("staying", site.origin, "work");
  for (let round = 0; round < 12; round++) {
    await pilot.open("leaving", site.origin, "work");
    await pilot.send("leaving", "Page.navigate", { url: `${site.origin}/?${round}` }, { ms: round * 4 });
    await pilot.close("leaving");
    assert.equal(await pilot.tab("leaving"), undefined);
  }
  await pilot.close("staying");
});

test("the proxy serves no other user of the machine", {
  skip: process.getuid() !== 0 || process.platform !== "linux",
}, async () => {
  await pilot.open("proxied", site.origin);
  const [, port] = /socks5:\/\/127\.0\.0\.1:(\d+)/.exec(mainBrowserOf(gateway).command);
  const greet = (uid) => `process.setuid(${uid}); require("net").connect(${port}, "127.0.0.1")
    .on("data", () => { console.log("served"); process.exit() }).on("error", () => {}).write("\\x05\\x01\\x00")`;
  const outcome = async (uid) => (await promisify(execFile)(process.execPath, ["-e", greet(uid)])).stdout;
  assert.deepEqual([await outcome(0), await outcome(65534)], ["served\n", ""]);
});

test("without a browser, the view says how to get one", async (t) => {
  for (const [setting, env, advice] of [
    ["", { PATH: temporaryFolder() }, /Install Chromium or Chrome/],
    [`path = "${temporaryFolder()}/chrome"`, {}, /Correct `path` under \[browser\]/],
  ].slice(process.platform === "darwin" ? 1 : 0)) {
    const bare = await startWithPilot(setting, env);
    t.after(() => bare.gateway.stop());
    const { state } = await Viewer.open(bare.gateway, await bare.pilot.pin("none", site.origin));
    assert.ok(state.failed);
    assert.match(state.text, advice);
  }
});
