import assert from "node:assert/strict";
import { test } from "node:test";
import { FOREVER } from "../support/conversation.mjs";
import { setStage, using } from "./stage.mjs";

const stage = setStage();
const list = async (params) => (await stage.call("events.list", params)).events;
const types = async (params) => (await list(params)).map(({ type }) => type);
const found = async (search, params) =>
  (await list({ search, ...params })).map(({ type, text }) => text?.trim() ?? type);
const countsOf = async ({ key }) => (await stage.call("events.sessions", { key })).sessions[0].counts;

/** A run that thinks, writes a file, fails to read another and answers. Each word in it ends with `mark`. */
async function work(mark) {
  const chat = await stage.chat();
  const write = using("write", { path: `${mark}.txt`, content: `first\nwritten${mark}` });
  const first = { thinking: `pondered${mark}`, text: `interim${mark}`, ...write };
  const last = { thinking: `mused${mark}`, text: `answered${mark}` };
  await chat.ask(stage.play(`asked${mark}`, first, using("read", { path: `absent${mark}` }), last));
  return chat;
}

test("a run becomes events of all seven types, which the filters divide and the counts add up", async () => {
  const chat = await work("a");
  await chat.ask(stage.play("Fail", { status: 400, error: "No such luck" }));
  const sessionKey = chat.key;
  const events = await list({ sessionKey });
  assert.equal(
    events.map(({ type }) => type).join(" "),
    "user_text run_start thinking assistant_text tool_start tool_result run_start tool_start tool_result " +
      "run_start thinking assistant_text user_text run_error",
  );
  assert.deepEqual(
    [events[1].model, events[1].usage.totalTokens, events[1].usage.cost.total],
    ["mock-model", 15, 0.00007],
  );
  assert.deepEqual(
    [events[4].toolName, events[4].input.path, events[4].toolCallId],
    ["write", "a.txt", events[5].toolCallId],
  );
  assert.match(events.at(-1).text, /No such luck/);
  assert.deepEqual(await types({ sessionKey, filter: "errors" }), ["tool_result", "run_error"]);
  assert.deepEqual(await types({ filter: "tools", limit: 3 }), ["tool_result", "tool_start", "tool_result"]);
  assert.equal((await types({ sessionKey, filter: "llm" })).length, 10);
  const { cost, ...counts } = await countsOf(chat);
  assert.deepEqual(counts, {
    messages: 8,
    events: 14,
    llmCalls: 3,
    toolCalls: 2,
    errors: 2,
    tokens: 45,
    unpricedCalls: 0,
  });
  assert.equal(cost.toFixed(5), "0.00021");
});

test("pages of any size give each event once, in both directions and in a search", async () => {
  const [one, two] = [await work("b"), await work("c")];
  await one.ask("Noted, again");
  for (const query of [{}, { sessionKey: two.key }, { filter: "tools" }, { search: "mock" }]) {
    const whole = await list({ ...query, limit: 1000 });
    assert.ok(whole.length > 5);
    for (const limit of [1, 2, 5]) {
      const [back, forth] = [[], []];
      for (let page = { hasMore: true }; page.hasMore; back.unshift(...page.events)) {
        page = await stage.call("events.list", { ...query, limit, before: back[0]?.id });
      }
      for (let page = { hasMore: true, cursor: 0 }; page.hasMore; forth.push(...page.events)) {
        page = await stage.call("events.list", { ...query, limit, after: page.cursor });
      }
      assert.deepEqual([back, forth], [whole, whole]);
    }
  }
});

test("a cursor waits for the next event, and outlives a deletion of the newest and a crash", async () => {
  const doomed = await work("d");
  const { cursor } = await stage.call("events.list");
  await stage.call("sessions.delete", { key: doomed.key });
  await stage.gateway.restart("SIGKILL");
  const chat = await stage.chat();
  const waiting = stage.call("events.list", { after: cursor, waitMs: 60_000 });
  await chat.ask("After the crash");
  const first = await waiting;
  const events = [...first.events, ...(await list({ after: first.cursor }))];
  assert.deepEqual(
    events.map(({ type, text }) => text ?? type),
    ["After the crash", "run_start", "Noted."],
  );
  await assert.rejects(stage.call("events.list", { waitMs: 5 }), /waitMs needs after/);
});

test("search finds whole words in every kind of event, whatever their case, accents or script", async () => {
  const [chat, other] = [await work("e"), await stage.chat()];
  await other.ask("Crème BRÛLÉE in src/main.rs, 子代理仪表盘 and askede");
  for (const word of ["ponderede", "answerede"]) assert.deepEqual(await found(word), [word]);
  assert.deepEqual(await found("writtene"), ["tool_start"]);
  assert.equal((await found("askede")).length, 2);
  assert.deepEqual(await found("askede", { sessionKey: chat.key }), ["askede"]);
  assert.deepEqual(await types({ search: "absente", filter: "errors" }), ["tool_result"]);
  for (const search of ["creme brulee", "main.rs CRÈME", "仪表"]) assert.equal((await found(search)).length, 1, search);
  for (const search of ["crem", "creme ponderede", "表仪", "filter1"])
    assert.deepEqual(await found(search), [], search);
});

test("what is typed in a search is never an operator", async () => {
  await (await stage.chat()).ask("zebra NOT okapi");
  for (const search of [
    '"zebra',
    "zebra NOT okapi",
    "(zebra",
    "-zebra",
    "^okapi",
    "zebra*",
    "zebra\0okapi",
    "zebra + {",
  ]) {
    assert.deepEqual(await found(search), ["zebra NOT okapi"], search);
  }
  for (const search of ["zeb*", "zebra OR yak", "words:zebra", "NEAR(zebra okapi)", '"', "*", "'; --"]) {
    assert.deepEqual(await found(search), [], search);
  }
  await assert.rejects(found("x".repeat(257)), /search must have 0 to 256 characters/);
});

test("a list cuts long texts and leaves images out, and one event comes whole", async () => {
  const chat = await stage.chat();
  await chat.ask("é".repeat(50), { attachments: [{ mimeType: "image/png", content: "AAAA" }] });
  const [{ id, text, isCut, imageCount, images }] = await list({ sessionKey: chat.key, maxChars: 3 });
  assert.deepEqual([text, isCut, imageCount, images], ["ééé", true, 1, undefined]);
  const whole = await stage.call("events.get", { id });
  assert.deepEqual([whole.text.length, whole.images], [50, ["data:image/png;base64,AAAA"]]);
  await assert.rejects(stage.call("events.get", { id: id + 1 }), /no such event/);
});

test("a reset or a deletion takes a session's events out of the feed, the search and the counts", async () => {
  for (const [mark, method] of Object.entries({ f: "sessions.reset", g: "sessions.delete" })) {
    const { totals } = await stage.call("events.sessions");
    const { key } = await work(mark);
    assert.equal((await found(`answered${mark}`)).length, 1);
    await stage.call(method, { key });
    assert.deepEqual([await list({ sessionKey: key }), await found(`answered${mark}`)], [[], []]);
    assert.equal((await stage.call("events.sessions")).totals.events, totals.events);
  }
});

test("clearing keeps what was asked and answered, in a transcript that a model accepts", async () => {
  const chat = await work("h");
  const stopped = stage.play("Begin", { text: "Last words", ...using("exec", { command: "sleep 600" }) });
  const { runId } = await chat.send(stopped);
  await stage.call("events.list", { search: "sleep", after: 0, waitMs: 60_000 });
  await assert.rejects(stage.call("events.clear", { key: chat.key }), /still at work/);
  await chat.abort();
  await stage.call("agent.wait", { runId });
  const [before, answer] = [await countsOf(chat), await list({ search: "answeredh" })];

  const { removed, counts } = await stage.call("events.clear", { key: chat.key });
  const lines = ["user: askedh", "assistant: answeredh", "user: Begin", "assistant: Last words", "outcome: Stopped."];
  assert.deepEqual(await chat.lines(), lines);
  assert.equal((await chat.history()).totalMessages, 5);
  assert.equal((await list({ sessionKey: chat.key })).length, counts.events);
  assert.deepEqual([removed, counts.toolCalls, counts.tokens], [before.events - counts.events, 0, before.tokens]);
  assert.deepEqual(await list({ search: "answeredh" }), answer);
  for (const word of ["ponderedh", "musedh", "interimh", "writtenh", "sleep"]) assert.deepEqual(await found(word), []);

  await chat.ask("And now?");
  const { messages } = stage.model.requests.at(-1);
  assert.deepEqual(
    messages.map(({ role }) => role),
    ["user", "assistant", "user", "assistant", "user"],
  );
  assert.deepEqual(
    messages.flatMap(({ calls }) => calls ?? []),
    [],
  );
});

test("a reply that is still being written is no event yet", async () => {
  const chat = await stage.chat();
  await chat.begin(stage.play("Hang", { text: "Half a thought", hold: FOREVER }));
  assert.deepEqual(await types({ sessionKey: chat.key }), ["user_text"]);
  await chat.abort();
  await chat.rest();
  const [said, ended] = (await list({ sessionKey: chat.key })).slice(-2);
  assert.deepEqual([said.text.trim(), ended.type, ended.status], ["Half", "run_error", "killed"]);
});
