// What the Agent Client Protocol asks of a client, beyond an ordinary turn.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { inboxOf, nextApproval } from "../support/waiting.mjs";
import { agent, Puppet, startGateway } from "./acp-support.mjs";

let gateway, chat;
before(async () => {
  gateway = await startGateway(agent("newer", "--newer"));
  chat = await Puppet.start(gateway);
});
after(() => gateway.stop());

const chunk = (messageId, content) => ["update", "agent_message_chunk", { messageId, content }];
const words = (text) => ({ type: "text", text });

test("an agent that answers with another version is turned away, with both named", async () => {
  const { error } = await (await Puppet.start(gateway, { agentId: "newer" })).play();
  assert.match(error, /version 1 but peer negotiated 2/);
});

test("what was not offered is refused, and what is not understood is passed over", async () => {
  const { outcome } = await chat.play(
    ["print", "Loaded cached credentials."],
    ["update", "not_invented_yet", {}],
    ["request", "fs/read_text_file", { path: "/notes.txt" }],
  );
  assert.deepEqual([outcome, await chat.lastWords()], ["done", "-32601"]);
});

test("a new message starts a new paragraph, and an embedded text is shown", async () => {
  const embedded = { type: "resource", resource: { uri: "file:///notes.txt", text: "Two." } };
  await chat.play(chunk("a", words("O")), chunk("a", words("ne.")), chunk("b", embedded));
  assert.equal(await chat.lastWords(), "One.\n\nTwo.");
});

test("a change of model is followed, in the transcript and the ledger", async () => {
  const options = [{ value: "spare", name: "Spare" }];
  const option = { id: "model", name: "Model", category: "model", type: "select", currentValue: "spare", options };
  await chat.play(["update", "config_option_update", { configOptions: [option] }]);
  await chat.play(["say", "Hi"]);
  assert.equal((await chat.history()).messages.at(-1).model, "spare");
  assert.ok((await gateway.call("usage.cost")).byModel.some(({ model }) => model === "spare"));
});

test("a request that the agent takes back loses its card, and the turn goes on", async () => {
  const file = join(gateway.stateDir, "never-mind");
  const run = chat.play(["askUntil", { toolCallId: "c", title: "Clean up", kind: "execute" }, file]);
  await nextApproval(gateway, chat.key);
  writeFileSync(file, "");
  assert.equal((await run).outcome, "done");
  assert.ok((await chat.lines()).includes("assistant: cancelled"));
  assert.deepEqual(await inboxOf(gateway, chat.key), []);
});

test("the agents that would act unasked are told to ask", async () => {
  const { env } = await chat.report();
  assert.deepEqual([env.INITIAL_AGENT_MODE, JSON.parse(env.OPENCODE_PERMISSION).bash], ["read-only", "ask"]);
});
