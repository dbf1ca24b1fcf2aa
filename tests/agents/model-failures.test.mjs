import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { FOREVER } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { agentTables, EACH_API, KEY, readBoard, setStage } from "./model-stage.mjs";

const AT_ONCE = { "retry-after": "0" };

const stage = setStage({
  settings: "max_retries = 1",
  more: (model) =>
    ["openai", "ollama"]
      .map((api) => agentTables(model, `hasty-${api}`, api, "idle_seconds = 1\nmax_retries = 0"))
      .join(""),
});

/** Resolves with the conversation and the error of a run that must fail. */
async function failure(agent, ...replies) {
  const chat = await stage.chat(agent);
  stage.model.requests.length = 0;
  stage.model.script(...replies);
  const { outcome, error } = await chat.ask("Go");
  assert.equal(outcome, "failed");
  return { chat, error, tries: stage.model.requests.length };
}

const phases = (chat) =>
  stage.gateway.admin.events.flatMap(({ payload }) => (payload?.sessionKey === chat.key && payload.phase) || []);

for (const api of EACH_API) {
  test(`${api}: a 401 is not retried, names the key's variable and costs nothing`, async () => {
    const { chat, error, tries } = await failure(api, { status: 401, error: `Incorrect API key: ${KEY}.` });
    assert.match(error, /refused the API key in MOCK_KEY\. HTTP 401: Incorrect API key: \[key]/);
    assert.equal(tries, 1);
    assert.equal((await stage.spent(chat)).calls, 0);
    await chat.ask("Again");
    assert.deepEqual(await chat.lines(), ["user: Go", `outcome: ${error}`, "user: Again", "assistant: OK."]);
  });

  test(`${api}: a 429 or 529 is retried, and then explained`, async () => {
    const chat = await stage.chat(api);
    stage.model.script({ status: 529, headers: AT_ONCE }, "Better.");
    assert.equal((await chat.ask("Go")).outcome, "done");
    assert.deepEqual(await chat.lines(), ["user: Go", "assistant: Better."]);
    assert.ok(phases(chat).includes(`The model ${api} is overloaded. Retrying in 0 s`));

    const limited = { status: 429, headers: AT_ONCE, error: "Slow down." };
    assert.match((await failure(api, limited, limited)).error, /rate limited\. HTTP 429: Slow down\. \(Tried 2 times/);
  });

  test(`${api}: a cut stream is retried without repeating its words or running its calls`, async () => {
    const chat = await stage.chat(api);
    stage.model.script({ text: "Half of", tools: [readBoard], cut: true }, "The whole.");
    assert.equal((await chat.ask("Go")).outcome, "done");
    assert.deepEqual(await chat.lines(), ["user: Go", "assistant: The whole."]);
    assert.equal((await stage.spent(chat)).calls, 2);
  });

  test(`${api}: a stream that just stops is no success, and what it said is kept`, async () => {
    const stops = { text: "Half of it", cut: "clean" };
    const { chat, error } = await failure(api, stops, stops);
    assert.match(error, /cut off before the end/);
    assert.deepEqual((await chat.lines()).slice(0, 2), ["user: Go", "assistant: Half of it"]);
  });

  test(`${api}: an error in the stream is quoted, and earlier words outlive a retry that says nothing`, async () => {
    const { chat, error } = await failure(api, { text: "Half of it", cut: true }, { streamError: `Bad ${KEY} day` });
    assert.match(error, /failed\. It said: Bad \[key] day/);
    assert.equal((await chat.lines())[1], "assistant: Half of it");
  });

  test(`${api}: malformed arguments run nothing, stay in the transcript and are explained to the model`, async () => {
    const chat = await stage.chat(api);
    stage.model.script({ tools: [{ name: "show_widget", args: '{"name": "w", "wid' }, { name: "nope" }] }, "Sorry.");
    assert.equal((await chat.ask("Go")).outcome, "done");
    const [, call, result] = (await chat.history()).messages;
    assert.equal(call.content[0].arguments, '{"name": "w", "wid');
    assert.equal(result.isError, true);
    const { messages } = stage.model.requests[1];
    assert.deepEqual(messages[1].calls[0].args, {});
    assert.match(messages.at(-2).text, /^Error: show_widget was not run, because its arguments are not valid JSON/);
    assert.match(messages.at(-1).text, /no tool "nope"/);
  });

  test(`${api}: a reply that reaches the output limit is kept, and is no success`, async () => {
    const { chat, error } = await failure(api, { text: "As I was", finish: "length" });
    assert.match(error, /output limit/);
    assert.equal((await chat.history()).messages[1].stopReason, "length");
  });
}

test("what no wait can mend is not retried", async () => {
  const quota = (quotaId) => ({ details: [{ violations: [{ quotaId }] }, { retryDelay: "0s" }] });
  const ending = (status, error) => ({
    type: `response.${status}`,
    response: { id: "resp_1", model: "mock", status, output: [], error },
  });
  const failed = (code) => ({ end: [ending("failed", { code, message: "Because." })] });
  const cases = [
    ["openai", { status: 429, error: { code: "insufficient_quota", message: "No more." } }, /quota or credit/],
    ["openai", { status: 429, error: { code: "project_spend_limit_exceeded" } }, /quota or credit/],
    ["anthropic", { status: 429, error: { details: { error_code: "enforced_spend_limit_reached" } } }, /quota or/],
    ["anthropic", { status: 400, error: "Your credit balance is too low." }, /quota or credit/],
    ["gemini", { status: 429, error: quota("GenerateRequestsPerDayPerProjectPerModel") }, /quota or credit/],
    ["gemini", { status: 400, error: { details: [{ reason: "API_KEY_INVALID" }] } }, /refused the API key/],
    ["anthropic", { status: 503, headers: { "x-should-retry": "false" } }, /overloaded/],
    ["openai", { status: 429, headers: { "retry-after": "3600" } }, /wait of 3600 s/],
    ["openai", { status: 429, headers: { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" } }, /wait of \d{9,} s/],
    ["ollama", { status: 404, error: "model not found" }, /not found at http:.*model not found/],
    ["openai", { status: 400, error: `${"x".repeat(285)}${KEY}${"y".repeat(9000)}` }, /x\[key]y.*left out/s],
    ["openai", { text: "I", finish: "filter" }, /declined/],
    ["gemini", { text: "I", finish: "filter" }, /declined/],
    ["anthropic", { text: "I", finish: "filter" }, /declined/],
    ["openai-responses", { text: "I", finish: "filter" }, /declined/],
    ["openai-responses", { end: [{ type: "response.refusal.done", refusal: "No." }, ending("completed")] }, /declined/],
    ["openai-responses", failed("invalid_prompt"), /refused the request\. It said: Because\./],
    ["openai-responses", failed("insufficient_quota"), /quota or credit/],
    ["gemini", { streamError: { code: 400, message: "No such field." } }, /refused the request.*No such field/],
    ["openai", { status: 429, error: "Request too large for gpt on tokens per min" }, /cannot fit/],
    ["ollama", { end: ["a sentence"] }, /cannot be read; check its `api`/],
    ["ollama", { text: ["x".repeat(9_000_000)] }, /over 2 MiB/],
    ["openai", {}, /empty reply/],
    ["openai", { text: Array(3).fill("x".repeat(800_000)) }, /over 2 MiB/],
  ];
  for (const [api, reply, message] of cases) {
    const { error, tries } = await failure(api, reply);
    assert.match(error, message);
    assert.equal(tries, 1, error);
  }
});

test("a reply that ends in good order but says that it broke is tried again, and is no success", async () => {
  for (const [api, finish] of Object.entries({ gemini: "MALFORMED_FUNCTION_CALL", openai: "error" })) {
    const { error, tries } = await failure(api, { tools: [readBoard] }, { finish }, { finish });
    assert.match(error, new RegExp(`broke off its reply \\(${finish}\\)`));
    assert.equal(tries, 3);
  }
});

test("a refusal is tried again when the provider says that it should be", async () => {
  const chat = await stage.chat("anthropic");
  stage.model.script({ status: 400, headers: { "x-should-retry": "true", ...AT_ONCE } });
  assert.equal((await chat.ask("Go")).outcome, "done");
});

test("an image that is refused fails its own run only", async () => {
  const { model } = stage;
  const chat = await stage.chat("openai");
  const hasImage = ({ messages }) => messages.some(({ images }) => images.length > 0);
  const replies = [{ tools: [readBoard] }, "Done."];
  model.respond = (request) => (hasImage(request) ? { status: 400, error: "Bad image." } : replies.shift());
  const attachments = [{ mimeType: "image/png", content: "iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB" }];
  assert.match((await chat.ask("Look", { attachments })).error, /Bad image/);
  assert.equal((await chat.ask("Never mind")).outcome, "done");
  assert.deepEqual(model.requests.map(hasImage), [true, true, false, false]);
  assert.match(model.requests.at(-1).messages[0].text, /\[An image]/);
});

test("each provider's way of asking for a wait is followed", async () => {
  const perMinute = { details: [{ violations: [{ quotaId: "RequestsPerMinute" }] }, { retryDelay: "37s" }] };
  const cases = [
    ["anthropic", { headers: { "retry-after": "17" } }, 17],
    ["openai", { headers: { "retry-after-ms": "26500", "retry-after": "50" } }, 27],
    ["gemini", { error: { message: "You exceeded your current quota.", ...perMinute } }, 37],
  ];
  for (const [api, reply, seconds] of cases) {
    const chat = await stage.chat(api);
    stage.model.script({ status: 429, ...reply });
    const { runId } = await chat.send("Go");
    const { phase } = await stage.gateway.admin.event(
      "chat",
      (event) => event.runId === runId && /Retry/.test(event.phase),
    );
    assert.equal(phase, `The model ${api} is rate limited. Retrying in ${seconds} s`);
    await chat.abort(runId);
    await chat.rest();
  }
  assert.equal(stage.model.requests.length, cases.length);
});

test("a model that falls silent is given up on, before or after its first word", async () => {
  assert.match((await failure("hasty-openai", () => FOREVER)).error, /sent nothing for 1 s/);
  const { chat, error } = await failure("hasty-ollama", { text: "Well now", hold: FOREVER });
  assert.match(error, /sent nothing for 1 s/);
  assert.equal((await chat.lines())[1], "assistant: Well");
});

test("a redirect is not followed, so the key stays with its address", async (t) => {
  const elsewhere = await Model.start();
  t.after(() => elsewhere.stop());
  const location = `${elsewhere.origin}/v1/messages`;
  assert.match((await failure("anthropic", { status: 307, headers: { location } })).error, /redirected/);
  assert.equal(elsewhere.requests.length, 0);
});

test("a server that is not running is named", async (t) => {
  const gone = await Model.start({ settings: "max_retries = 0" });
  const gateway = await Gateway.start({ config: gone.config });
  t.after(() => gateway.stop());
  const address = gone.baseUrl();
  await gone.stop();
  const { runId } = await gateway.call("chat.send", { sessionKey: "main", message: "Go" });
  assert.ok((await gateway.call("agent.wait", { runId })).error.includes(`cannot be reached at ${address}`));
});

test("after all that, the key is in no event, log or file", () => {
  const { admin, output, stateDir } = stage.gateway;
  const paths = readdirSync(stateDir, { recursive: true }).map((name) => join(stateDir, name));
  const files = paths.filter((path) => statSync(path).isFile()).map((path) => readFileSync(path, "latin1"));
  assert.ok(files.some((text) => text.includes("[key]")));
  for (const text of [JSON.stringify(admin.events), output, ...files]) assert.ok(!text.includes(KEY));
});
