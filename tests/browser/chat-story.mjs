// Asking for a widget, through to removing it.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { card, inside } from "../support/browser.mjs";
import { chat, framed, heard, preview, say, setChatStage, transcript, using } from "./chat-stage.mjs";
import { answerDialog, button } from "./stage.mjs";

const graph = (months) => `<p id="view">Bars</p><p>${months}</p>
<button onclick="view.textContent = 'Bars'">Bars</button>
<button onclick="view.textContent = 'Trend'">Trend</button>`;

const VALUES = { status: "PASS", count: "2", note: "synthetic data only" };
const FIRST_CHECK = [
  { createSurface: { surfaceId: "check", catalogId: "https://a2ui.org/specification/v0_9/basic_catalog.json" } },
  {
    updateComponents: {
      surfaceId: "check",
      components: [
        { id: "root", component: "Column", children: Object.keys(VALUES) },
        ...Object.entries(VALUES).map(([id, value]) => ({ id, component: "Text", text: `${id}: ${value}` })),
      ],
    },
  },
].map((message) => JSON.stringify({ version: "v0.9", ...message }));

/** `agentFor` is as `setChatStage` takes it, and `nameOf` gives the name by which that agent's model knows a tool. */
export function tellStories(title, agentFor, nameOf = (name) => name) {
  describe(title, () => {
    const stage = setChatStage(agentFor);

    /** The person asks, the model calls one tool and then answers. Resolves with what the tool told the model. */
    async function turn(page, request, [tool, args], answer) {
      stage.model.script(using(nameOf(tool), args), answer);
      await say(page, request);
      await heard(page, answer);
      const [asked, told] = stage.model.requests.slice(-2);
      assert.ok(asked.last.text.includes(request));
      assert.ok(asked.tools.includes(nameOf(tool)));
      return told.last.text;
    }
    const names = async (sessionKey) =>
      (await stage.gateway.call("board.get", { sessionKey })).widgets.map(({ name }) => name);
    const removal = (name) => ["dashboard", { action: "widget_remove", name }];

    test("a revenue graph is previewed, pinned, updated in place, kept through a reset and removed", async () => {
      const { page, key } = await stage.open();
      const name = "revenue-graph";
      const show = (args) => ["show_widget", { title: "Revenue", widget_code: graph("April, May"), ...args }];

      await turn(page, "Show me monthly revenue, with Bars and Trend buttons.", show(), "Here is a first look.");
      await button(framed(preview(page, "Revenue")), "Trend").click();
      assert.equal(await framed(preview(page, "Revenue")).locator("#view").textContent(), "Trend");
      assert.deepEqual(await names(key), []);

      await button(preview(page, "Revenue"), "Pin to dashboard").click();
      await preview(page, "Revenue").getByText("Pinned").waitFor();
      const [copy] = await names(key);
      await inside(page, copy).getByText("April, May").waitFor();

      await turn(page, "Call it revenue-graph and pin it yourself.", show({ name, pin: true }), "It is on the board.");
      const requests = stage.model.requests.length;
      await button(inside(page, name), "Trend").click();
      assert.equal(await inside(page, name).locator("#view").textContent(), "Trend");
      assert.equal(stage.model.requests.length, requests, "switching views needs no agent");

      const place = await card(page, name).boundingBox();
      const june = show({ name, pin: true, widget_code: graph("April, May, June") });
      await turn(page, "Add June to revenue-graph.", june, "June is in.");
      await inside(page, name).getByText("April, May, June").waitFor();
      assert.deepEqual(await names(key), [copy, name]);
      assert.equal((await card(page, name).boundingBox()).x, place.x);

      await say(page, "/reset");
      await answerDialog(page, "Reset");
      await transcript(page).getByText("June is in.").waitFor({ state: "detached" });
      await inside(page, name).getByText("April, May, June").waitFor();

      await turn(page, "Take revenue-graph away.", removal(name), "It is gone.");
      assert.doesNotMatch(JSON.stringify(stage.model.requests.at(-1).messages), /June is in/);
      await card(page, name).waitFor({ state: "detached" });
      assert.deepEqual(await names(key), [copy]);
    });

    test("a first A2UI widget asks for nothing, outlasts a reload, and is removed by name", async () => {
      const { page, key } = await stage.open();
      const name = "a2ui-first-check";
      const args = { title: "First check", name, pin: true, kind: "a2ui", widget_code: FIRST_CHECK.join("\n") };
      const seeValues = async () => {
        for (const [id, value] of Object.entries(VALUES))
          await inside(page, name).getByText(`${id}: ${value}`).waitFor();
      };

      const request = `Pin one A2UI widget called ${name}, with three literal values and no capabilities.`;
      const told = await turn(page, request, ["show_widget", args], "Pinned, with no capabilities.");
      assert.match(told, /"capabilityState":\s*"none"/);
      assert.match(told, /"boardWidgetName":\s*"a2ui-first-check"/);
      await seeValues();
      await chat(page).locator("summary", { hasText: "show_widget" }).click();
      await chat(page).getByRole("figure").filter({ hasText: "capabilityState" }).waitFor();
      const { tabs, widgets } = await stage.gateway.call("board.get", { sessionKey: key });
      assert.deepEqual([tabs.length, widgets.length, widgets[0].grantState], [1, 1, "none"]);

      await page.reload();
      await seeValues();

      await turn(page, `Remove ${name}, and leave the session alone.`, removal(name), "Removed.");
      await card(page, name).waitFor({ state: "detached" });
      assert.deepEqual(await names(key), []);
      await transcript(page).getByText("Pinned, with no capabilities.").waitFor();
    });
  });
}
