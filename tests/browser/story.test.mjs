// The product's main job, from the first sign-in to a plugin going off and coming back.
import assert from "node:assert/strict";
import { createServer } from "node:https";
import { test } from "node:test";
import { board, card, inside, openBoard, until } from "../support/browser.mjs";
import { answerDialog, button, connectAgent, listen, selfSigned, setStage } from "./stage.mjs";

const stage = setStage();

const CHART = `<svg width="200" height="60"><rect width="40" height="60"/></svg>
<button onclick="this.textContent = 'Showing the trend'">Trend</button>`;
const FORM = [
  { createSurface: { surfaceId: "form", catalogId: "https://a2ui.org/specification/v0_9/basic_catalog.json" } },
  {
    updateComponents: {
      surfaceId: "form",
      components: [
        { id: "root", component: "Column", children: ["name", "send"] },
        { id: "name", component: "TextField", label: "Release name", value: { path: "/name" } },
        { id: "words", component: "Text", text: "Ship it" },
        {
          id: "send",
          component: "Button",
          child: "words",
          action: { event: { name: "ship", context: { release: { path: "/name" } } } },
        },
      ],
    },
  },
].map((message) => JSON.stringify({ version: "v0.9", ...message }));

test("an agent builds a board over MCP that outlasts a restart and a plugin's absence", async (t) => {
  const { browser, gateway } = stage;
  const site = createServer(selfSigned(), (_, response) => response.end("<!doctype html><h1>All systems go</h1>"));
  const siteUrl = `https://status.test:${await listen(t, site)}/`;
  const key = await gateway.session();
  const page = await openBoard(browser, gateway, key, { ignoreHTTPSErrors: true });

  // The agent gets in with nothing but the line that the page shows.
  const line = await board(page).getByText("claude mcp add").textContent();
  const [, url, token] = /'(http\S+)' --header 'Authorization: Bearer (\S+)'/.exec(line);
  let agent = await connectAgent(t, url, token);
  const use = async (name, args) => {
    const result = await agent.callTool({ name, arguments: args });
    assert.ok(!result.isError, JSON.stringify(result));
    return JSON.stringify(result.content);
  };
  const kinds = async () => {
    const { tools } = await agent.listTools();
    return tools.find(({ name }) => name === "show_widget").inputSchema.properties.kind.enum;
  };
  const seeEverything = async (viewer) => {
    await inside(viewer, "chart").getByRole("button").waitFor();
    await card(viewer, "summary").getByText("$48,200").waitFor();
    await inside(viewer, "form").getByLabel("Release name").waitFor();
    await inside(viewer, "status").locator("iframe").contentFrame().getByText("All systems go").waitFor();
  };

  await t.test("four kinds of widget appear in the open page", async () => {
    const blocks = [{ type: "metrics", items: [{ label: "Revenue", value: "$48,200" }] }];
    await use("show_widget", { title: "Chart", pin: true, widget_code: CHART });
    await use("show_widget", { title: "Summary", pin: true, report: { blocks } });
    await use("show_widget", { title: "Form", pin: true, kind: "a2ui", widget_code: FORM.join("\n") });
    await use("dashboard", {
      action: "widget_put",
      name: "status",
      pluginKind: "session:website",
      props: { url: siteUrl },
    });
    await button(card(page, "status"), "Show website").click();
    await seeEverything(page);
  });

  await t.test("the agent hears the form with its next result", async () => {
    await inside(page, "form").getByLabel("Release name").fill("Juniper");
    await button(inside(page, "form"), "Ship it").click();
    await gateway.admin.event("session.notice");
    assert.match(await use("dashboard", { action: "read" }), /Juniper/);
  });

  await t.test("the agent steers the view", async () => {
    const chat = page.getByRole("region", { name: "Chat", exact: true });
    await use("dashboard", { action: "tab_create", tabId: "later", title: "Later" });
    await use("dashboard", { action: "focus_tab", tabId: "later" });
    await page.getByRole("tab", { name: "Later", selected: true }).waitFor();
    await use("dashboard", { action: "focus_tab", tabId: "main" });
    await use("dashboard", { action: "set_presentation", presentation: "expanded" });
    await chat.waitFor({ state: "hidden" });
    await use("dashboard", { action: "set_presentation", presentation: "split" });
    await chat.waitFor();
  });

  await t.test("a restart shows as stale, and then loses nothing", async () => {
    await button(inside(page, "chart"), "Trend").click();
    await agent.close();
    await gateway.halt();
    const stale = page.getByText("What you see may be stale");
    await stale.waitFor();
    await gateway.serve();
    await stale.waitFor({ state: "detached" });
    assert.equal(await inside(page, "chart").getByRole("button").textContent(), "Showing the trend");
    assert.equal(await inside(page, "form").getByLabel("Release name").inputValue(), "Juniper");

    // The restart voided every ticket, so this works only with a renewed one.
    await inside(page, "form").getByLabel("Release name").fill("Kestrel");
    await button(inside(page, "form"), "Ship it").click();
    await gateway.admin.event("session.notice", ({ text }) => text.includes("Kestrel"));
    await page.reload();
    await seeEverything(page);
    agent = await connectAgent(t, url, token);
  });

  await t.test("switching Canvas off and on takes the form and its kind away and back", async () => {
    assert.ok((await kinds()).includes("a2ui"));
    await page.getByRole("link", { name: "Plugins", exact: true }).click();
    await page.getByRole("switch", { name: "Canvas" }).click();
    await answerDialog(page, "Switch off");
    await page.goBack();
    await card(page, "form").getByText("The Canvas plugin is switched off").waitFor();
    assert.equal(await card(page, "form").locator("iframe").count(), 0);
    assert.deepEqual(await kinds(), ["html"]);

    await button(card(page, "form"), "Enable").click();
    await seeEverything(page);
    await until(async () => (await kinds()).includes("a2ui"));
  });
});
