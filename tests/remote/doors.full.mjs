// The whole product through a forwarded port, and behind a real nginx at a sub-path.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { text as readText } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { framed, preview, say, using } from "../browser/chat-stage.mjs";
import { button, choose, connectAgent, LOCAL_NAMES, listen, selfSigned } from "../browser/stage.mjs";
import { putA2ui, stacked, text, v09 } from "../bundled/a2ui.mjs";
import { appIn, pin, published, tables } from "../mcp/support.mjs";
import { serve } from "../stream/support.mjs";
import { blankPage, card, inside, launch, until, widgetFrame } from "../support/browser.mjs";
import { html, put, website } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { freePort } from "../support/ports.mjs";
import { forwarder, linkThrough, nginx } from "./doors.mjs";

const SUM = `<body><script type="module">import { sum } from "https://esm.sh/d3@7"; document.body.append("Sum " + sum([1, 2]))</script>`;
const plugin = (pluginKind, props) => ({ kind: "plugin", pluginKind, props });

let browser, model, site;
before(async () => {
  const names = LOCAL_NAMES.map((flag) => flag.replace("EXCLUDE", "EXCLUDE localhost, EXCLUDE"));
  [browser, model, site] = await Promise.all([launch(names), Model.start(), serve({ "/": "<title>Streamed</title>" })]);
});
after(() => Promise.all([browser.close(), model.stop(), site.stop()]));

async function start(t, settings = "") {
  const servers = tables({ clock: published("basic-vanillajs") });
  const config = `${settings}\n${model.config}\n${servers}\n[browser]\nallow_private = ["${site.origin}"]`;
  const gateway = await Gateway.start({ config });
  t.after(() => gateway.stop());
  return gateway;
}

async function everyKindOfWidget(t, gateway, key, page) {
  const secure = createServer(selfSigned(), (_, response) => response.end("A website"));
  await put(gateway, key, "sum", html(SUM));
  await putA2ui(gateway, key, "form", v09(stacked(text("hello", "Drawn by A2UI"))));
  await put(gateway, key, "tasks", plugin("taskboard:board", { columns: ["Doing"] }));
  await put(gateway, key, "site", website(`https://site.test:${await listen(t, secure)}/`));
  await put(gateway, key, "stream", plugin("browser:dashboard", { url: site.origin }));
  await pin(gateway, key, "clock", { server: "clock", tool: "get-time" });
  await page.reload();
  await inside(page, "sum").getByText("Sum 3").waitFor();
  await inside(page, "form").getByText("Drawn by A2UI").waitFor();
  await inside(page, "tasks").getByRole("region", { name: "Doing" }).waitFor();
  await framed(inside(page, "site")).getByText("A website").waitFor();
  await card(page, "stream").getByLabel("Live picture of Streamed").waitFor();
  await appIn(card(page, "clock")).locator("#server-time").waitFor();
  const { result, error } = await gateway.invoke("dashboard", { action: "screenshot" }, { sessionKey: key });
  assert.equal(result?.content[1].type, "image", error?.message);
}

async function sharedFiles(gateway, base, page) {
  const workspace = join(gateway.stateDir, "workspaces/main");
  mkdirSync(workspace, { recursive: true });
  writeFileSync(join(workspace, "plan.txt"), "Ship it");
  await choose(page, "Add a view", "Files");
  await page.getByRole("button", { name: /plan\.txt/ }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(await readText(await download.createReadStream()), "Ship it");
  await button(page, "Share a link").click();
  const link = await page.getByRole("dialog").getByText(`${base}/api/files/view/`).textContent();
  assert.match(await (await fetch(link)).text(), /Ship it/);
  await page.keyboard.press("Escape");
}

async function programs(t, gateway, base) {
  const { tools } = await (await connectAgent(t, `${base}/mcp`, gateway.token)).listTools();
  assert.ok(tools.some(({ name }) => name === "show_widget"));
  const read = async (url) => (await fetch(url, { headers: { authorization: `Bearer ${gateway.token}` } })).json();
  const { servers } = await read(`${base}/api/openapi.json`);
  assert.equal(new URL(servers[1].url, `${base}/api/openapi.json`).href, `${base}/`);
  assert.ok((await read(`${base}/api/sessions`)).sessions.length > 0);
  return servers[0].url;
}

/** Resolves with the page, on its board, and with the address that the OpenAPI document gives first. */
async function tour(t, gateway, door, name) {
  const { key } = await gateway.call("sessions.create", { key: name, permissionMode: "full" });
  const page = await blankPage(browser, { ignoreHTTPSErrors: true, viewport: { width: 1600, height: 3000 } });
  t.after(() => page.close());
  await page.goto(await linkThrough(door, gateway, key));
  await choose(page, "Task options", "Connect an agent");
  await page.getByText(`${door.base}/mcp?session=`).waitFor();
  await page.keyboard.press("Escape");
  await everyKindOfWidget(t, gateway, key, page);

  model.script(using("show_widget", { title: "Again", widget_code: SUM }), "Shown.");
  await say(page, "Add them up");
  await framed(preview(page, "Again")).getByText("Sum 3").waitFor();
  await sharedFiles(gateway, door.base, page);

  const link = page.getByRole("link", { name: "Plugins", exact: true });
  assert.equal(await link.evaluate(({ href }) => href), `${door.base}/plugins`);
  await link.click();
  await page.reload();
  await page.getByRole("link", { name: "Canvas" }).waitFor();
  await page.goto(`${door.base}/s/${encodeURIComponent(key)}?dashboard=shown`);
  return { page, key, server: await programs(t, gateway, door.base) };
}

test("through a forwarded port", async (t) => {
  const gateway = await start(t);
  const door = await forwarder(t, gateway);
  assert.equal((await tour(t, gateway, door, "sales/emea")).server, door.base);
});

test("behind an nginx that strips the sub-path, with no settings", async (t) => {
  const gateway = await start(t);
  const door = await nginx(t, gateway, await freePort(), { strips: true });
  await tour(t, gateway, door, "sales");
  assert.deepEqual(door.strays(), []);
});

test("behind nginx as the docs set it up, where a widget reaches no other application", async (t) => {
  const port = await freePort();
  const gateway = await start(t, `behind_proxy = "http://localhost:${port}/pegboard"`);
  const door = await nginx(t, gateway, port);
  const { page, key, server } = await tour(t, gateway, door, "sales/emea");
  assert.equal(server, door.base);

  const frame = await widgetFrame(page, "sum");
  for (const path of ["/wiki/a.png", "/pegboard/..%2fwiki/b.png", "/%70egboard/%2E%2e%2Fwiki/c.png"]) {
    await frame.evaluate((src) => new Promise((onerror) => Object.assign(new Image(), { onerror, src })), path);
  }
  const refused = page.waitForEvent("console", (message) => message.text().includes("frame-src"));
  await frame.evaluate(() => void setTimeout(() => location.assign("/wiki/")));
  await refused;
  await fetch(new URL("/seen", door.base));
  assert.deepEqual(await until(() => door.strays().includes("/seen") && door.strays()), ["/seen"]);

  await page.goto(await linkThrough(await forwarder(t, gateway), gateway, key));
  await inside(page, "sum").getByText("Sum 3").waitFor();
});
