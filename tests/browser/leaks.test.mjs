// What leaves a widget that has no grant. Every listener here is the test's own.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { card, isFirefox, until } from "../support/browser.mjs";
import { CONNECTIONS, eavesdrop, NESTED_WEBRTC, REQUESTS } from "./channels.mjs";
import { listen, setStage } from "./stage.mjs";

const stage = setStage();

/** Firefox has no header that stops these, and docs/widgets.md says so. Neither is an HTTP request. */
const OPEN_IN_FIREFOX = ["late-preconnect connection", "nested-webrtc packet"];

test("a widget with no grant sends nothing, where the same pages unsandboxed are all heard", async (t) => {
  const channels = { ...REQUESTS, ...CONNECTIONS, ...(isFirefox && NESTED_WEBRTC) };
  const names = Object.keys(channels);
  const sandboxed = await eavesdrop(t, channels);
  const { page } = await stage.show(sandboxed.pages);
  for (const name of names) await card(page, name).locator("iframe[data-loaded]").waitFor({ state: "attached" });
  await card(page, "webrtc").getByText("RTCPeerConnection is not defined").waitFor();

  // The control comes second, so the widgets have had longer than it needs.
  const control = await eavesdrop(t, channels);
  // Browsers prefetch only for the top page.
  const top = control.pages.prefetch + names.map((name) => `<iframe src="/${name}"></iframe>`).join("");
  const host = createServer(({ url }, response) =>
    response.setHeader("content-type", "text/html").end(`<!doctype html>${control.pages[url.slice(1)] ?? top}`),
  );
  const plain = await stage.browser.newPage();
  await plain.goto(`http://127.0.0.1:${await listen(t, host)}/`, { waitUntil: "commit" });
  // Chromium does not preconnect in a private window, which is all that Playwright opens.
  const audible = names.filter((name) => isFirefox || !name.includes("preconnect"));
  const silent = () => audible.filter((name) => ![...control.heard].some((news) => news.startsWith(`${name} `)));
  await until(() => silent().length === 0).catch(() => assert.fail(`never heard: ${silent()}`));
  assert.deepEqual(
    [...sandboxed.heard].filter((news) => !isFirefox || !OPEN_IN_FIREFOX.includes(news)),
    [],
  );
});

test("WebRTC from a nested frame sends nothing either, and the page outlives what that does", {
  skip: isFirefox,
}, async (t) => {
  const { heard, pages } = await eavesdrop(t, NESTED_WEBRTC);
  const { page, put } = await stage.show();
  // Chromium ends the widgets' process for this, after which Playwright gives up on the page. DevTools does not.
  const devtools = await page.context().newCDPSession(page);
  const survive = `<script>setTimeout(() => { throw new Error("Survived") }, 5000)</script>`;
  await put("nested", pages["nested-webrtc"] + survive);
  const expression = `document.querySelector("[data-widget=nested] [role=alert]")?.textContent`;
  const alert = await until(async () => (await devtools.send("Runtime.evaluate", { expression })).result.value);
  assert.match(alert, /responding|Survived/);
  assert.deepEqual([...heard], []);
});
