// Other people's tools and other agents' calls, as each provider is shown them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { tables, toolNames } from "../mcp/support.mjs";
import { build, installAs } from "../plugins/support.mjs";
import { gate } from "../support/conversation.mjs";
import { until } from "../support/waiting.mjs";
import { agent } from "./acp-support.mjs";
import { agentTables, EACH_API, readBoard, setStage } from "./model-stage.mjs";

const butler = await build("butler");
const awkward = { command: process.execPath, args: [fileURLToPath(new URL("awkward-server.mjs", import.meta.url))] };
const stage = setStage({
  more: (model) =>
    agentTables(model, "gpt", "openai", "").replace("gpt-model", "gpt-4.1") + agent("outsider") + tables({ awkward }),
});

test("a plugin that is installed during a run is the agent's to call at its next step", async () => {
  const { model, gateway } = stage;
  const [chat, hold] = [await stage.chat("openai", "full"), gate()];
  model.script(
    { text: "One moment", tools: [readBoard], hold },
    { tools: [{ name: "call_butler", args: { guest: "Ada" } }] },
  );
  await chat.begin("Go");
  await installAs(gateway, butler, "butler");
  hold.open();
  await chat.rest();
  assert.deepEqual(
    model.requests.map(({ tools }) => tools.includes("call_butler")),
    [false, true, true],
  );
  assert.match(model.requests[2].last.text, /^Ada is waiting/);
});

for (const api of EACH_API) {
  test(`${api}: no valid schema gets the request refused, and every parameter is still offered`, async () => {
    await until(async () => (await toolNames(stage.gateway)).includes("awkward__either"));
    const [chat, args] = [await stage.chat(api, "full"), { by: "name", name: "Ada" }];
    stage.model.script({ tools: [{ name: "awkward__either", args }] });
    const { outcome, error } = await chat.ask("Go");
    assert.equal(outcome, "done", error);
    const { body, last } = stage.model.requests[1];
    assert.deepEqual(JSON.parse(last.text), args);
    const by = '"by":{"anyOf":[{"const":"id"},{"const":"name"}]}';
    for (const part of [by, '"id":{"type":"integer"}']) assert.ok(JSON.stringify(body.tools).includes(part), part);
  });

  test(`${api}: a plugin's web_search is the plugin's, and never the provider's own`, async () => {
    const chat = await stage.chat(api, "full");
    const search = ({ tools }) => ({ tools: [{ name: tools.find((name) => name?.startsWith("web_search")) }] });
    stage.model.script(search);
    await chat.ask("Go");
    assert.deepEqual((await chat.lines()).slice(1, 3), ["assistant: <web_search>", "toolResult: I shall enquire"]);
    assert.doesNotMatch(JSON.stringify(stage.model.requests[1].body.tools), /"type":"web_search/);
  });
}

test("a name that a model makes up does not spoil the session", async () => {
  for (const api of EACH_API) {
    const chat = await stage.chat(api);
    stage.model.script({ tools: [{ name: "multi_tool_use.parallel" }] });
    const { outcome, error } = await chat.ask("Go");
    assert.equal(outcome, "done", error);
  }
});

test("any model can take over from an ACP agent whose calls had titles, long ids and overlapped", async () => {
  const [first, second] = ["a", "b"].map((end) => `session/1:${"0".repeat(60)}${end}`);
  const begin = (toolCallId, title) => ["update", "tool_call", { toolCallId, title, status: "in_progress" }];
  const end = (toolCallId, rawOutput) => ["update", "tool_call_update", { toolCallId, status: "completed", rawOutput }];
  const chat = await stage.chat("outsider");
  await chat.ask(
    JSON.stringify([begin(first, "Look up “x”"), begin(second, "Count"), end(second, "2"), end(first, "1")]),
  );
  for (const model of [...EACH_API, "gpt"]) {
    await stage.gateway.call("sessions.patch", { key: chat.key, model });
    const { outcome, error } = await chat.ask("Go on");
    assert.equal(outcome, "done", error);
    const said = stage.model.requests.at(-1).messages.map(({ calls, text }) => calls[0]?.name ?? text);
    assert.deepEqual(said.slice(1, 5), ["Look_up__x_", "1", "Count", "2"]);
  }
});
