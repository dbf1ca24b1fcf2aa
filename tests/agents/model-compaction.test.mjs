import assert from "node:assert/strict";
import { test } from "node:test";
import { EACH_API, readBoard, setStage } from "./model-stage.mjs";

const stage = setStage({ settings: "context_window = 20000" });

const isSummary = (request) => request.tools.length === 0;
const page = (name, bytes = 8000) => `${name} ${"x".repeat(bytes)}`;
const openings = (request) => request.messages.map(({ text }) => text.split(/\s/)[0]);

const TOO_LONG = {
  openai: { code: "context_length_exceeded", message: "Please reduce the length of the messages." },
  "openai-responses": "Your input exceeds the context window of this model.",
  anthropic: "prompt is too long: 213462 tokens > 200000 maximum",
  gemini: "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
  ollama: "the prompt is longer than the context length currently available to the model",
};

for (const api of EACH_API) {
  test(`${api}: a conversation is summarised before it outgrows the window, and the transcript keeps all`, async () => {
    const { model } = stage;
    const chat = await stage.chat(api);
    model.respond = (request) => (isSummary(request) ? "NOTES" : "OK.");
    const names = ["A", "B", "C", "D", "E", "F", "G"];
    for (const name of names) assert.equal((await chat.ask(page(name))).outcome, "done");

    assert.match(model.requests.find(isSummary).last.text, /User: A x/);
    const last = model.requests.at(-1);
    assert.match(last.messages[0].text, /^<gateway_data kind="summary.*\nNOTES\n/);
    assert.ok(!openings(last).includes("A"));
    assert.equal(last.last.text, page("G"));
    assert.ok(model.requests.every(({ body }) => JSON.stringify(body).length < 20_000 * 4));

    const lines = await chat.lines();
    assert.ok(names.every((name) => lines.includes(`user: ${page(name)}`)));
    assert.deepEqual(
      lines.filter((line) => line.includes("NOTES")),
      model.requests.filter(isSummary).map(() => "compaction: NOTES"),
    );
    assert.equal((await stage.spent(chat)).calls, model.requests.length);
  });

  test(`${api}: the provider's own complaint compacts, and keeps a call with its result`, async () => {
    const { model } = stage;
    const chat = await stage.chat(api);
    await chat.ask("Earlier");
    model.script({ tools: [readBoard] }, { status: 400, error: TOO_LONG[api] }, "NOTES", "Done.");
    assert.equal((await chat.ask("Later")).outcome, "done");
    const { messages } = model.requests.at(-1);
    assert.deepEqual(
      messages.map(({ role }) => role),
      ["user", "assistant", "tool"],
    );
    assert.match(messages[0].text, /NOTES/);
  });
}

test("the provider's count is believed over the estimate, until a summary outdates it", async () => {
  const { model } = stage;
  const chat = await stage.chat("openai");
  model.script({ text: "OK.", usage: { input: 1000, cacheRead: 17_000 } }, "NOTES", { status: 400 });
  await chat.ask(page("A"));
  await chat.ask("B");
  await chat.ask(page("C"));
  assert.deepEqual(model.requests.map(isSummary), [false, true, false, false]);
});

test("a window that is smaller than stated is summarised in parts that carry the notes along", async () => {
  const { model } = stage;
  const chat = await stage.chat("openai");
  for (const name of ["A", "B", "C"]) await chat.ask(page(name));
  const read = [];
  model.respond = (request) => {
    if (JSON.stringify(request.messages).length > 10_000) return { status: 400, error: TOO_LONG.openai };
    return isSummary(request) ? `NOTES-${read.push(request.last.text)}` : "Done.";
  };
  assert.equal((await chat.ask("D")).outcome, "done");
  assert.ok(["A", "B", "C"].every((name) => read.join().includes(`User: ${name} x`)));
  assert.match(read[1], /NOTES-1/);
});

test("one message that cannot fit fails clearly, and does not spoil the session", async () => {
  const { model } = stage;
  const chat = await stage.chat("openai");
  model.respond = (request) => {
    if (JSON.stringify(request.messages).length > 40_000) return { status: 400, error: TOO_LONG.openai };
    return isSummary(request) ? "NOTES" : "OK.";
  };
  assert.match((await chat.ask(page("A", 90_000))).error, /cannot fit the conversation.*\/new/);
  assert.equal((await chat.ask("B")).outcome, "done");
});

test("a summary that fails changes nothing", async () => {
  const { model } = stage;
  const chat = await stage.chat("openai");
  await chat.ask(page("A"));
  model.script({ status: 400, error: TOO_LONG.openai }, {});
  assert.match((await chat.ask("B")).error, /wrote no summary/);
  await chat.ask("C");
  assert.deepEqual(openings(model.requests.at(-1)), ["A", "OK.", "B", "C"]);
});

test("a long result is clipped for the model, and whole in the transcript", async () => {
  const chat = await stage.chat("openai", "full");
  stage.model.script({ tools: [{ name: "exec", args: { command: "seq 7000" } }] });
  await chat.ask("Count");
  assert.match(stage.model.requests.at(-1).last.text, /bytes left out.*7000/s);
  assert.match((await chat.lines())[2], /\n3500\n/);
});

test("a summary's tokens are in its session's ledger", async () => {
  const chat = await stage.chat("openai");
  await chat.ask(page("A"));
  stage.model.script({ status: 400, error: TOO_LONG.openai }, { text: "NOTES", usage: { input: 700, output: 70 } });
  await chat.ask("B");
  const { calls, totalTokens } = await stage.spent(chat);
  assert.deepEqual([calls, totalTokens], [3, 15 + 770 + 15]);
});
