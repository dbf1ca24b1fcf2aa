// Apps in a browser: the published ones, and a probe on the official SDK that tries all that a host does.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { preview, say, setChatStage, using } from "../browser/chat-stage.mjs";
import { answerDialog, button, listen } from "../browser/stage.mjs";
import { assertAccessible } from "../support/axe.mjs";
import { card, until, widgetFrame } from "../support/browser.mjs";
import { answer } from "../support/waiting.mjs";
import { addServers, allow, appIn, onClick, pin, pinGuarded, probe, probeIn, published, tables } from "./support.mjs";

const SHOW = { server: "probe", tool: "show" };
const servers = {
  probe: probe().spec,
  clock: published("basic-vanillajs"),
  budget: published("budget-allocator"),
  monitor: published("system-monitor"),
};
const stage = setChatStage((model) => ({ config: model.config + tables(servers) }));

test("the published apps render, survive a restart, and call their tools only once granted", async () => {
  const { key, page } = await stage.open({ viewport: { width: 1360, height: 2400 } });
  const tools = { clock: "get-time", budget: "get-budget-data", monitor: "get-system-info" };
  for (const [name, tool] of Object.entries(tools)) await pinGuarded(stage.gateway, key, name, { server: name, tool });
  const [clock, budget, monitor] = Object.keys(tools).map((name) => appIn(card(page, name)));
  const time = clock.locator("#server-time");
  const pinnedAt = await time.getByText(/^\d{4}-/).textContent();
  await budget.getByText("Marketing").first().waitFor();
  await monitor.locator("#status-text").getByText("Error").waitFor();
  await button(clock, "Get Server Time").click();
  await time.getByText("[ERROR]").waitFor();
  await assertAccessible(page);

  await allow(page, "clock");
  await allow(page, "monitor");
  await stage.gateway.restart();
  await page.reload();
  await time.getByText(pinnedAt).waitFor();
  await budget.getByText("Marketing").first().waitFor();
  await monitor.locator("#memory-percent").getByText(/\d+%/).waitFor();
  await button(clock, "Get Server Time").click();
  await time
    .getByText(/^\d{4}-/)
    .filter({ hasNotText: pinnedAt })
    .waitFor();

  const setEnabled = (enabled) => stage.gateway.call("plugins.setEnabled", { pluginId: "mcp-apps", enabled });
  await setEnabled(false);
  await card(page, "clock").getByText("The MCP Apps plugin is switched off.").waitFor();
  await setEnabled(true);
  await time.getByText(pinnedAt).waitFor();
});

test("an app shows in the chat, can be allowed there, talks to the agent and is pinned without a second run", async () => {
  const { key, page } = await stage.open();
  stage.model.script(using("clock__get-time", {}), "Here it is.");
  await say(page, "What time is it?");
  await answer(stage.gateway, key, "granted");
  const shown = preview(page, "Get Time");
  const time = appIn(shown).locator("#server-time");
  const first = await time.getByText(/^\d{4}-/).textContent();
  await button(appIn(shown), "Get Server Time").click();
  await time.getByText("[ERROR]").waitFor();

  await button(shown, "Allow here").click();
  await time.getByText(first).waitFor();
  await button(appIn(shown), "Get Server Time").click();
  await time
    .getByText(/^\d{4}-/)
    .filter({ hasNotText: first })
    .waitFor();
  await button(appIn(shown), "Send Message").click();
  await answerDialog(page, "Send");
  await stage.model.request(({ last }) => last.text.includes("This is message text."));

  await button(shown, "Revoke access").click();
  await button(shown, "Allow here").waitFor();
  const { entries } = await stage.gateway.call("audit.list", { search: key });
  assert.deepEqual(
    entries.map(({ action }) => action),
    ["grant.revoked", "grant.allowed", "call.allowed"],
  );
  await time.getByText(first).waitFor();
  await button(appIn(shown), "Get Server Time").click();
  await time.getByText("[ERROR]").waitFor();

  await page.reload();
  await time.getByText(first).waitFor();
  await button(shown, "Pin to dashboard").click();
  const [{ name, grantState }] = await until(async () => {
    const { widgets } = await stage.gateway.call("board.get", { sessionKey: key });
    return widgets.length > 0 && widgets;
  });
  assert.equal(grantState, "pending");
  await appIn(card(page, name)).getByText(first).waitFor();
  await button(card(page, name), "Review").click();
  await page.getByRole("dialog").getByText("Source", { exact: true }).click();
  await page.getByRole("dialog").getByText("<!DOCTYPE html>").first().waitFor();
});

test("a late app gets its input once and then its result, follows theme and space, and is told before it goes", async () => {
  const { key, page } = await stage.open({ mode: "full", colorScheme: "light" });
  await pin(stage.gateway, key, "app", SHOW);
  const app = await probeIn(page);
  const [input, { result }, ...more] = await app.evaluate("heard");
  assert.deepEqual([input, more], [{ input: { arguments: {} } }, []]);
  assert.deepEqual([result.content[0].text, result.structuredContent.input, result._meta], ["shown", {}, { aside: 1 }]);
  assert.equal(await app.evaluate("typeof openclaw"), "undefined");
  await assert.rejects(app.evaluate("parent.openclaw"), /SecurityError|cross-origin/);

  const background = 'app.getHostContext().styles.variables["--color-background-primary"]';
  const light = await app.evaluate(background);
  await page.emulateMedia({ colorScheme: "dark" });
  await app.waitForFunction('app.getHostContext().theme === "dark"');
  assert.notEqual(await app.evaluate(background), light);

  await app.evaluate('document.body.style.height = "700px"');
  await app.waitForFunction("innerHeight >= 700 && innerHeight < 760");
  const before = await app.evaluate(async () => {
    const before = innerHeight;
    await Promise.all([1100, before].map((height) => app.sendSizeChanged({ height })));
    await app.callServerTool({ name: "for_apps" });
    return before;
  });
  assert.equal(await (await widgetFrame(page, "app")).evaluate("document.body.offsetHeight"), before);
  const resize = { kind: "widget_resize", name: "app", sizeW: 12, sizeH: 5, heightMode: "fixed" };
  await stage.gateway.call("board.update", { sessionKey: key, ops: [resize] });
  const fits =
    "(({ width, height }) => width === innerWidth && height === innerHeight)(app.getHostContext().containerDimensions)";
  await app.waitForFunction(`innerHeight < 700 && ${fits}`);
  assert.equal((await (await onClick(app, 'app.requestDisplayMode({ mode: "fullscreen" })')).done).mode, "fullscreen");
  await app.waitForFunction(`app.getHostContext().displayMode === "fullscreen" && ${fits}`);
  await app.evaluate('app.requestDisplayMode({ mode: "inline" })');
  await app.waitForFunction('app.getHostContext().displayMode === "inline"');

  await stage.gateway.call("board.update", { sessionKey: key, ops: [{ ...resize, heightMode: "auto" }] });
  await page.goto(`${stage.gateway.origin}/s/${encodeURIComponent(key)}?dashboard=expanded`);
  const alone = await probeIn(page);
  await page.setViewportSize({ width: 1200, height: 1100 });
  await alone.waitForFunction(`innerHeight > 950 && ${fits}`);

  const tornDown = page.waitForEvent("console", (line) => line.text() === "torn down");
  await stage.gateway.call("board.update", { sessionKey: key, ops: [{ kind: "widget_remove", name: "app" }] });
  await tornDown;
});

test("declared origins load once granted, each for its own use, and all others stay blocked", async (t) => {
  const hits = new Set();
  const origins = {};
  for (const name of ["connect", "resource", "frame", "other"]) {
    const site = createServer((request, response) => {
      hits.add(`${name}${request.url}`);
      const type = { "/script": "text/javascript", "/style": "text/css" }[request.url] ?? "text/html";
      response.writeHead(200, { "access-control-allow-origin": "*", "content-type": type }).end();
    });
    origins[name] = `http://127.0.0.1:${await listen(t, site)}`;
  }
  const csp = {
    connectDomains: [origins.connect, "*"],
    resourceDomains: [`${origins.resource}/`],
    frameDomains: [origins.frame],
  };
  const wide = probe({ PROBE_CSP: JSON.stringify(csp) });
  await addServers(stage.gateway, { wide: wide.spec });
  const { key, page } = await stage.open();
  await pinGuarded(stage.gateway, key, "app", { server: "wide", tool: "show" });

  const tryAll = (app) =>
    app.evaluate(async (origins) => {
      const load = (tag, fields) =>
        new Promise((done) =>
          document.body.append(Object.assign(document.createElement(tag), fields, { onload: done, onerror: done })),
        );
      const tries = origins.flatMap((origin) => [
        fetch(`${origin}/fetch`),
        new FontFace("f", `url(${origin}/font)`).load(),
        load("script", { src: `${origin}/script` }),
        load("link", { rel: "stylesheet", href: `${origin}/style` }),
        load("img", { src: `${origin}/image` }),
        load("iframe", { src: `${origin}/frame` }),
      ]);
      await Promise.allSettled(tries);
    }, Object.values(origins));
  await tryAll(await probeIn(page));
  assert.deepEqual([...hits], []);
  await card(page, "app").getByText(`Show pages from ${origins.frame}`).waitFor();
  await allow(page, "app");
  await tryAll(await probeIn(page));
  assert.deepEqual([...hits].toSorted(), [
    "connect/fetch",
    "frame/frame",
    "resource/font",
    "resource/image",
    "resource/script",
    "resource/style",
  ]);

  // A page that it may frame can also take its place, but not its grant.
  const app = await probeIn(page);
  await app.evaluate(`location.href = "${origins.frame}/elsewhere"`);
  await app.waitForURL(/elsewhere/);
  await app.evaluate(
    'parent.postMessage({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "for_apps" } }, "*")',
  );
  const wrapper = await widgetFrame(page, "app");
  const callPlain = 'openclaw.plugin.send({ method: "tools/call", params: { name: "plain" } })';
  await wrapper.evaluate(`${callPlain}.then(() => ${callPlain})`);
  assert.deepEqual(wide.noted("called"), ["show", "plain", "plain"]);
});

test("servers are pasted, watched and removed on their page", async () => {
  const { page } = await stage.open();
  await page.getByRole("link", { name: "MCP servers" }).click();
  await button(page, "Add servers").click();
  await page
    .getByLabel("Paste their JSON")
    .fill(JSON.stringify({ mcpServers: { pasted: probe({ PROBE_TOKEN: "open-sesame" }).spec } }));
  await answerDialog(page, "Add");
  const row = page.getByRole("listitem", { name: "pasted" });
  await row.getByText("Running").click();
  await row.getByRole("log").getByText("probe is up with [secret]").waitFor();
  await assertAccessible(page);
  await button(row, "Remove pasted").click();
  await answerDialog(page, "Remove");
  await row.waitFor({ state: "detached" });
});
