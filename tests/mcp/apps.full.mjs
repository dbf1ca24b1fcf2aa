// Apps in a browser: the less usual things that they do, and long waits.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { test } from "node:test";
import { composer, setChatStage } from "../browser/chat-stage.mjs";
import { answerDialog, choose, listen, selfSigned } from "../browser/stage.mjs";
import { serve } from "../stream/support.mjs";
import { until, widgetFrame } from "../support/browser.mjs";
import { addServers, allow, onClick, pin, pinGuarded, probe, probeIn } from "./support.mjs";

const stage = setChatStage();

test("a wildcard, a path and a wss origin open what they name, and no more", async (t) => {
  const hits = new Set();
  const note = ({ headers, url }) => hits.add(headers.host.split(":")[0] + url);
  const site = createServer(selfSigned(), (request, response) => {
    note(request);
    response.writeHead(200, { "access-control-allow-origin": "*" }).end();
  }).on("upgrade", (request, socket) => {
    note(request);
    socket.end("HTTP/1.1 400 No\r\n\r\n");
  });
  const port = await listen(t, site);
  // A browser takes every name under localhost for this machine.
  const at = (address) => address.replace("#", `.localhost:${port}`);
  const connectDomains = ["https://*.wild#", "https://narrow#/Open/", "wss://live#"].map(at);
  await addServers(stage.gateway, { wide: probe({ PROBE_CSP: JSON.stringify({ connectDomains }) }).spec });
  const { key, page } = await stage.open({ ignoreHTTPSErrors: true });
  await pinGuarded(stage.gateway, key, "app", { server: "wide", tool: "show" });

  const open = ["https://a.b.wild#/", "https://narrow#/Open/x", "wss://live#/socket"];
  const shut = ["https://wild#/", "https://narrow#/shut", "https://live#/", "wss://other#/socket"];
  const tryAll = async () =>
    (await probeIn(page)).evaluate(
      async (urls) => {
        const connect = (url) => new Promise((done) => (new WebSocket(url).onerror = done));
        await Promise.allSettled(urls.map((url) => (url.startsWith("wss") ? connect(url) : fetch(url))));
      },
      [...open, ...shut].map(at),
    );
  await tryAll();
  assert.deepEqual([...hits], []);
  await allow(page, "app");
  await tryAll();
  assert.deepEqual([...hits].toSorted(), ["a.b.wild.localhost/", "live.localhost/socket", "narrow.localhost/Open/x"]);
});

test("an app says that its server is not answering, and then that it is being replaced", async () => {
  await addServers(stage.gateway, { stuck: probe({}, { timeoutSeconds: 8 }).spec });
  const { key, page } = await stage.open({ mode: "full" });
  await pin(stage.gateway, key, "app", { server: "stuck", tool: "show" });
  const [app, wrapper] = [await probeIn(page), await widgetFrame(page, "app")];
  const failed = assert.rejects(app.evaluate('app.callServerTool({ name: "hang" })'), /being replaced/);
  await wrapper.getByText("is not answering").waitFor();
  await failed;
  await wrapper.getByText("It is being replaced").waitFor();
});

test("an app keeps state, runs workers and WebAssembly, saves files, and leaves only its last context", async () => {
  await addServers(stage.gateway, { probe: probe().spec });
  const { key, page } = await stage.open({ mode: "full" });
  await pin(stage.gateway, key, "app", { server: "probe", tool: "show" });
  let app = await probeIn(page);
  const worked = await app.evaluate(async () => {
    await WebAssembly.instantiate(new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0]));
    const url = URL.createObjectURL(new Blob(["postMessage(eval('6 * 7'))"], { type: "text/javascript" }));
    const first = (worker) => new Promise((done) => Object.assign(worker, { onmessage: done, onerror: done }));
    const events = await Promise.all(["classic", "module"].map((type) => first(new Worker(url, { type }))));
    return events.map(({ data }) => data);
  });
  assert.deepEqual(worked, [42, 42]);

  await app.evaluate('localStorage.colour = "</script>"; app.setViewState({ page: 3 })');
  for (const text of ["first", "last"])
    await app.evaluate(`app.updateModelContext({ content: [{ type: "text", text: "${text}" }] })`);
  const notices = await until(async () => {
    const { notices } = await stage.gateway.call("sessions.notices", { key });
    return notices.some(({ text }) => text.includes("last")) && notices;
  });
  assert.equal(notices.length, 1);

  const file = { type: "resource", resource: { uri: "file:///notes.txt", text: "noted" } };
  const { done } = await onClick(app, `app.downloadFile({ contents: [${JSON.stringify(file)}] })`);
  const [download] = await Promise.all([page.waitForEvent("download"), answerDialog(page, "Save"), done]);
  assert.deepEqual([download.suggestedFilename(), readFileSync(await download.path(), "utf8")], ["notes.txt", "noted"]);
  await (await onClick(app, 'navigator.clipboard.writeText("copied")')).done;
  await composer(page).press("ControlOrMeta+V");
  assert.equal(await composer(page).inputValue(), "copied");
  assert.ok((await (await onClick(app, 'app.openLink({ url: "javascript:1" })')).done).isError);
  await Promise.all([page.waitForEvent("popup"), onClick(app, `app.openLink({ url: "${stage.gateway.origin}/" })`)]);

  const tornDown = page.waitForEvent("console", (line) => line.text() === "torn down");
  await choose(page, "Options for app", "Reload");
  await tornDown;
  await page.reload();
  app = await probeIn(page);
  assert.deepEqual(await app.evaluate('[localStorage.getItem("colour"), app.getHostContext().viewState]'), [
    "</script>",
    { page: 3 },
  ]);

  await assert.rejects(app.evaluate('app.callServerTool({ name: "die" })'), /exited with code 7/);
  await (await widgetFrame(page, "app")).getByText("The MCP server probe exited with code 7.").waitFor();
  assert.equal((await app.evaluate('app.callServerTool({ name: "for_apps" })')).content[0].text, "app answer");
});

test("an app is never put in a display mode that it did not declare", async () => {
  await addServers(stage.gateway, { modest: probe({ PROBE_MODES: '["inline"]' }).spec });
  const { key, page } = await stage.open({ mode: "full" });
  await pin(stage.gateway, key, "app", { server: "modest", tool: "show" });
  const { done } = await onClick(await probeIn(page), 'app.requestDisplayMode({ mode: "fullscreen" })');
  assert.deepEqual([(await done).mode, await page.evaluate("document.fullscreenElement")], ["inline", null]);
});

test("an app is told once that it goes, also when the whole page does", async (t) => {
  const site = await serve();
  t.after(site.stop);
  await addServers(stage.gateway, {
    tidy: probe({ PROBE_CSP: JSON.stringify({ connectDomains: [site.origin] }) }).spec,
  });
  const { key, page } = await stage.open({ mode: "full" });
  await pin(stage.gateway, key, "app", { server: "tidy", tool: "show" });
  for (const [way, leave] of Object.entries({
    card: () => choose(page, "Options for app", "Reload"),
    reload: () => page.reload(),
    away: () => page.goto("about:blank"),
  })) {
    const app = await until(async () => {
      const app = await probeIn(page);
      return (await app.evaluate("!window.isArmed").catch(() => {})) && app;
    });
    await app.evaluate(
      `isArmed = true; app.onteardown = () => { navigator.sendBeacon("${site.origin}/${way}"); return {} }; 0`,
    );
    await leave();
    await until(() => site.asked.includes(`/${way}`));
  }
  assert.deepEqual(site.asked, ["/card", "/reload", "/away"]);
});
