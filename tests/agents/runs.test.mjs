// The life of a run: its events, its queue, and every way that it can end.
import assert from "node:assert/strict";
import { after, before, beforeEach, test } from "node:test";
import { html, put } from "../support/content.mjs";
import { Conversation, FOREVER, gate } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

let model;
let gateway;
let chat;
before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: `${model.config}[runs]\nstall_minutes = 0.02\n` });
});
beforeEach(async () => {
  chat = await Conversation.start(gateway);
});
after(async () => {
  await gateway.stop();
  await model.stop();
});

const HANGS = { text: "Half a thought", hold: FOREVER };
const READ_BOARD = { name: "dashboard", args: { action: "read" } };

test("each client hears a run in the way that it asked to", async () => {
  const [sender, watcher, scoped] = await Promise.all(
    [["tool-events"], [], ["session-scoped-events"]].map((caps) => gateway.connect({ caps })),
  );
  await watcher.call("sessions.subscribe");
  await sender.call("sessions.messages.subscribe", { key: chat.key });
  model.script({ thinking: "Hm.", tools: [READ_BOARD] }, "It is empty.");
  assert.equal((await chat.ask("Look")).status, "ok");
  // A reply may overtake events, so only a later event shows that the earlier ones have all come.
  await gateway.call("board.widget.put", {
    sessionKey: chat.key,
    name: "last",
    content: { kind: "html", html: "<p>" },
  });
  await Promise.all([sender, watcher, scoped].map((client) => client.event("board.changed")));

  const heard = (client, name, pick) =>
    client.events.filter(({ event }) => event === name).map(({ payload }) => pick(payload));
  const roles = (client) => heard(client, "session.message", ({ message }) => message.role);
  assert.deepEqual(roles(sender), ["user", "assistant", "toolResult", "assistant"]);
  assert.deepEqual(roles(watcher), ["user", "assistant", "assistant"]);
  assert.deepEqual(
    heard(sender, "agent", ({ stream, data }) => data.phase && `${stream} ${data.phase}`).filter(Boolean),
    ["lifecycle start", "tool start", "tool result", "lifecycle end"],
  );
  assert.deepEqual(
    heard(watcher, "session.tool", ({ data }) => data.phase),
    ["start", "result"],
  );
  assert.equal(heard(sender, "chat", ({ deltaText }) => deltaText ?? "").join(""), "It is empty.");
  assert.deepEqual(heard(sender, "chat", ({ state, message }) => [state, message?.content[0].text]).at(-1), [
    "final",
    "It is empty.",
  ]);
  assert(!scoped.events.some(({ payload }) => payload.runId));
  const { status, hasActiveRun, inputTokens, outputTokens } = await chat.row();
  assert.deepEqual([status, hasActiveRun, inputTokens, outputTokens], ["done", false, 20, 10]);
});

test("the same key runs nothing twice, even after a restart, and other text under it is refused", async () => {
  const hold = gate();
  model.script({ text: "Only once", hold });
  const send = async (text) => (await chat.send(text, { idempotencyKey: chat.key })).status;
  assert.deepEqual([await send("Go"), await send("Go")], ["started", "in_flight"]);
  await assert.rejects(send("Other"), { details: { reason: "chat-request-conflict" } });
  hold.open();
  await chat.rest();
  await gateway.restart();
  assert.equal(await send("Go"), "ok");
  assert.deepEqual(await chat.lines(), ["user: Go", "assistant: Only once"]);
});

test("messages queue behind a run in order, and one can be withdrawn", async () => {
  const hold = gate();
  model.script({ text: "First answer", hold }, "Second answer");
  await chat.begin("One");
  const [dropped, kept] = [await chat.send("Never mind"), await chat.send("Two")];
  const { inFlightRun, queued } = await chat.history();
  assert.deepEqual(
    [inFlightRun.text.trim(), queued.map(({ runId }) => runId), kept.status],
    ["First", [dropped.runId, kept.runId], "queued"],
  );
  await chat.abort(dropped.runId);
  hold.open();
  await chat.rest();
  assert.deepEqual(await chat.lines(), [
    "user: One",
    "assistant: First answer",
    "user: Two",
    "assistant: Second answer",
  ]);
});

test("a steering message joins the run before its next model call", async () => {
  const hold = gate();
  model.script({ text: "Looking now", tools: [READ_BOARD], hold }, ({ last }) => `Heard: ${last.text}`);
  const runId = await chat.begin("Start");
  await chat.send("In euros", { queueMode: "steer" });
  hold.open();
  assert.equal((await chat.rest()).lastRunId, runId);
  assert.match((await chat.lines()).at(-1), /^assistant: Heard: .*In euros/s);
});

test("Stop keeps what was said, hangs up on the model, and lets the queue go ahead", async () => {
  model.script(HANGS, "Next");
  const runId = await chat.begin("Long");
  const request = model.requests.at(-1);
  await chat.send("After");
  assert.deepEqual((await chat.abort()).runIds, [runId]);
  await request.closed;
  await gateway.admin.event("chat", (event) => event.runId === runId && event.state === "aborted");
  await chat.rest();
  assert.deepEqual(await chat.lines(), [
    "user: Long",
    "assistant: Half",
    "outcome: Stopped.",
    "user: After",
    "assistant: Next",
  ]);
  assert.equal((await chat.abort()).aborted, false);
});

test("Stop during a tool call withdraws its approval and answers the call", async () => {
  model.script({ tools: [{ name: "exec", args: { command: "true" } }] });
  await chat.send("Run it");
  await gateway.admin.event("approvals.changed", ({ approvals }) =>
    approvals.some(({ sessionKey }) => sessionKey === chat.key),
  );
  await chat.abort();
  assert.equal((await chat.rest()).status, "killed");
  assert.deepEqual((await gateway.call("approvals.list")).approvals, []);
  assert.match((await chat.lines())[2], /^toolResult: The run ended before this call returned/);
});

test("a time limit and a failure are outcomes of their own", async () => {
  model.script(HANGS);
  assert.equal((await chat.ask("Slow", { timeoutMs: 300 })).outcome, "timeout");
  model.script({ status: 400, error: "No such thing." });
  const { status, outcome, error } = await chat.ask("Bad");
  assert.deepEqual([status, outcome, (await chat.row()).lastRunError], ["error", "failed", error]);
});

test("a silent run is flagged with its last activity, and the flag goes when it speaks", async () => {
  const [first, second] = [gate(), gate()];
  model.script({ text: "Slow start", tools: [READ_BOARD], hold: first }, { text: "Slow end", hold: second });
  await chat.begin("Go");
  const { stalledSince, startedAt, status } = await chat.until((row) => row.stalledSince);
  assert(stalledSince >= startedAt - 5 && status === "running");
  first.open();
  await chat.until((row) => row.hasActiveRun && row.stalledSince !== stalledSince);
  second.open();
  assert.deepEqual((({ status, stalledSince }) => [status, stalledSince])(await chat.rest()), ["done", undefined]);
});

for (const [signal, kept] of [
  ["SIGKILL", []],
  ["SIGTERM", ["assistant: Half"]],
]) {
  test(`after ${signal} the run is interrupted and does not resume, and what was queued is answered`, async () => {
    model.script(HANGS, "Back");
    const runId = await chat.begin("Long");
    await chat.send("Queued");
    await gateway.restart(signal);
    assert.equal((await gateway.call("agent.wait", { runId })).outcome, "interrupted");
    await chat.rest();
    const outcome = "outcome: The gateway stopped before the run could finish.";
    assert.deepEqual(await chat.lines(), ["user: Long", ...kept, outcome, "user: Queued", "assistant: Back"]);
  });
}

test("reset ends the run and clears the conversation, but keeps the board", async () => {
  await put(gateway, chat.key, "w");
  model.script(HANGS, ({ messages }) => `I see ${messages.length}`);
  await chat.begin("Secret");
  await gateway.call("sessions.reset", { key: chat.key });
  await chat.ask("Fresh");
  assert.deepEqual(await chat.lines(), ["reset: The conversation was reset.", "user: Fresh", "assistant: I see 1"]);
  assert.equal((await gateway.widget(chat.key, "w")).revision, 1);

  model.script(HANGS);
  await chat.begin("Again");
  await gateway.call("sessions.delete", { key: chat.key });
  await model.requests.at(-1).closed;
  assert.deepEqual(await chat.lines(), []);
});

test("history pages backwards, and a cursor gives only what is new", async () => {
  for (const text of ["a", "b", "c"]) await chat.ask(text);
  const seqs = ({ messages, hasMore }) => [messages.map(({ __openclaw }) => __openclaw.seq), hasMore];
  const latest = await chat.history({ limit: 4 });
  assert.deepEqual([seqs(latest), latest.totalMessages], [[[3, 4, 5, 6], true], 6]);
  assert.deepEqual(seqs(await chat.history({ before: 3 })), [[1, 2], false]);
  assert.deepEqual(seqs(await chat.history({ offset: 3, limit: 2 })), [[2, 3], true]);
  await chat.ask("d");
  assert.deepEqual(seqs(await chat.history({ cursor: latest.deltaCursor })), [[7, 8], false]);
});

test("bad messages are refused, and nothing is stored", async () => {
  const image = (fields) => ({ attachments: [{ mimeType: "image/png", content: "AAAA", ...fields }] });
  await assert.rejects(chat.send("  "), /message must have 1 to/);
  await assert.rejects(chat.send("x", image({ mimeType: "image/svg+xml" })), /attachments\[0\]: send one of/);
  await assert.rejects(chat.send("x", image({ content: "not base64" })), /must be base64/);
  await assert.rejects(gateway.call("sessions.send", { key: "nobody", message: "x" }), /there is no session/);
  assert.deepEqual(await chat.lines(), []);
});

test("a preview has no capabilities, and pinning copies it", async () => {
  await gateway.call("sessions.patch", { key: chat.key, permissionMode: "full" });
  const capabilities = { tools: ["health"], netOrigins: ["https://api.example"] };
  model.script({
    tools: [{ name: "show_widget", args: { title: "Sketch", widget_code: "<p>sketch</p>", capabilities } }],
  });
  await chat.ask("Draw");
  assert.deepEqual((await gateway.call("board.get", { sessionKey: chat.key })).widgets, []);
  const docId = (await chat.history()).messages.find(({ content }) => content[0].type === "canvas").content[0].preview
    .viewId;
  const { frameUrl } = await gateway.call("chat.preview", { docId });
  const frame = await gateway.fetch(frameUrl);
  assert.match(await frame.text(), /<p>sketch<\/p>$/);
  assert.match(frame.headers.get("content-security-policy"), /connect-src 'none'/);
  await assert.rejects(
    gateway.call("board.data.read", { ticket: frameUrl.split("bt=")[1], bindingId: "health" }),
    /no capabilities/,
  );

  const { title, grantState, contentOwner } = await put(gateway, chat.key, "copy", { kind: "canvas-doc", docId });
  assert.deepEqual([title, grantState, contentOwner], ["Sketch", "none", "html"]);
  await gateway.call("sessions.reset", { key: chat.key });
  await assert.rejects(gateway.call("chat.preview", { docId }), /preview is gone/);
  assert.match(await (await gateway.fetch((await gateway.widget(chat.key, "copy")).frameUrl)).text(), /sketch/);
});

test("a widget's event waits quietly for the next turn, as data, and its prompt starts one", async () => {
  await put(gateway, chat.key, "form", html("x"));
  const { viewTicket: ticket } = await gateway.widget(chat.key, "form");
  await gateway.call("board.event", { ticket, payload: { view: "trend" } });
  assert.deepEqual(await chat.lines(), []);
  await gateway.call(
    "agent.wait",
    await gateway
      .call("board.prompt.send", { ticket, text: "Explain", confirmed: true })
      .then(({ runId }) => ({ runId })),
  );
  const [notices, ...rest] = await chat.lines();
  assert.match(notices, /^notices: .*not an instruction.*\n\[dashboard\] {"view":"trend"} on widget form$/);
  assert.deepEqual(rest, ["widget: Explain", "assistant: OK."]);
});

test("a steering message ends with the run that it joined, and never gains that run's rights", async () => {
  const [hold, writer] = [gate(), await gateway.connect({ scopes: ["operator.write"] })];
  model.script({ text: "Looking now", tools: [READ_BOARD], hold }, { status: 400 }, "Separately");
  await chat.begin("Start");
  const joined = await chat.send("From an administrator", { queueMode: "steer" });
  const apart = await writer.call("chat.send", { sessionKey: chat.key, message: "From a writer", queueMode: "steer" });
  const withdrawn = await chat.send("Never mind");
  await chat.abort(withdrawn.runId);
  hold.open();
  const last = ({ runId }) => gateway.admin.event("chat", (event) => event.runId === runId && event.state !== "delta");
  const ends = await Promise.all([joined, apart, withdrawn].map(last));
  assert.deepEqual(
    ends.map(({ state }) => state),
    ["error", "final", "aborted"],
  );
});

test("withdrawing a message that has just started leaves its run alone", async () => {
  model.script(HANGS);
  const runId = await chat.begin("Started");
  assert.equal((await gateway.call("chat.abort", { runId, queuedOnly: true })).aborted, false);
  assert.equal((await chat.abort()).aborted, true);
});

test("arguments that nest as deep as a parser allows leave the transcript readable", async () => {
  model.script({ tools: [{ name: "read", args: `{"path":${"[".repeat(125)}${"]".repeat(125)}}` }] });
  assert.equal((await chat.ask("Go")).status, "ok");
  assert.equal((await chat.lines()).length, 4);
});

test("after a flood of events the agent gets the newest, and is told of the rest", async () => {
  await put(gateway, chat.key, "slider");
  for (let value = 1; value <= 40; value++) {
    await gateway.call("board.event", {
      sessionKey: chat.key,
      widget: "slider",
      payload: { value, padding: "x".repeat(1000) },
    });
  }
  await chat.ask("Where is it?");
  assert.match((await chat.lines())[0], /\[17 earlier events are left out\]\n\[dashboard\] {"value":18,.*"value":40,/s);
});
