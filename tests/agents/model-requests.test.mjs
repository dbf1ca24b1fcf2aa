// What each provider must be told, and what it tells back, beyond the conversation.
import assert from "node:assert/strict";
import { test } from "node:test";
import { agentTables, readBoard, setStage } from "./model-stage.mjs";

const stage = setStage({
  more: (model) =>
    agentTables(model, "haiku", "anthropic", "max_output_tokens = 16000").replace("haiku-model", "claude-haiku-4-5") +
    agentTables(model, "roomy", "ollama", "context_window = 65536"),
});

async function lastBody(agent, extra) {
  const { outcome, error } = await (await stage.chat(agent)).ask("Go", extra);
  assert.equal(outcome, "done", error);
  return stage.model.requests.at(-1).body;
}

test("Ollama is given the context length, may drop nothing, and hears which tool answered", async () => {
  stage.model.script({ tools: [readBoard] });
  const { options, truncate, shift, messages, think } = await lastBody("ollama", { thinking: "xhigh" });
  assert.deepEqual([options, truncate, shift, think], [{ num_ctx: 32_768 }, false, false, "max"]);
  assert.equal(messages.at(-1).tool_name, "dashboard");
  assert.equal((await lastBody("roomy")).options.num_ctx, 65_536);
});

test("the Responses API is told that optional parameters stay optional", async () => {
  assert.deepEqual([...new Set((await lastBody("openai-responses")).tools.map(({ strict }) => strict))], [false]);
});

test("Anthropic's budget for thinking stays below the output limit", async () => {
  assert.equal((await lastBody("haiku", { thinking: "high" })).thinking.budget_tokens, 8000);
});

test("a reply that runs into the end of the window is asked for again, after a summary", async () => {
  const chat = await stage.chat("anthropic");
  await chat.ask("Earlier");
  stage.model.script({ text: "As I was", finish: "model_context_window_exceeded" }, "NOTES", "All of it.");
  assert.equal((await chat.ask("Later")).outcome, "done");
  assert.deepEqual((await chat.lines()).slice(-2), ["compaction: NOTES", "assistant: All of it."]);
});

test("a count that comes beside an empty choice is believed, with what went to and from the cache", async () => {
  const chunk = (finish_reason, usage) => ({ choices: [{ index: 0, delta: { content: "" }, finish_reason }], usage });
  const prompt_tokens_details = { cached_tokens: 600, cache_write_tokens: 300 };
  const usage = { prompt_tokens: 1000, completion_tokens: 7, prompt_tokens_details };
  const chat = await stage.chat("openai");
  stage.model.script({ text: "Hi", end: [chunk("stop"), chunk(null, usage), "[DONE]"] });
  await chat.ask("Go");
  const { input, cacheRead, cacheWrite, output, estimatedEntries } = await stage.spent(chat);
  assert.deepEqual([input, cacheRead, cacheWrite, output, estimatedEntries], [100, 600, 300, 7, 0]);
});
