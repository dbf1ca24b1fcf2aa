// What holds for the built-in loop holds for an ACP agent, and the loop is no way round the agent's cards.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Model } from "../support/model.mjs";
import { answer } from "../support/waiting.mjs";
import { PROVIDER_KEY, Puppet, startGateway } from "./acp-support.mjs";

let gateway, model;
before(async () => {
  model = await Model.start();
  gateway = await startGateway(model.table("mock"));
});
after(() => Promise.all([gateway.stop(), model.stop()]));

test("the output limit and a reply of over 2 MiB fail the run", async () => {
  const chat = await Puppet.start(gateway);
  const { error } = await chat.play(["say", "Half of"], ["end", { stopReason: "max_tokens" }]);
  assert.match(error, /reached its output limit/);
  assert.equal((await chat.lines())[1], "assistant: Half of");
  assert.match((await chat.play(["flood", 3])).error, /over 2 MiB/);
});

test("it hears what the built-in loop said in its session, and not its own replies again", async () => {
  const chat = await Puppet.start(gateway);
  await chat.play(["say", "Mine."]);
  await gateway.call("sessions.patch", { key: chat.key, model: "mock" });
  model.script("The loop's.");
  await chat.ask("Who?");
  await gateway.call("sessions.patch", { key: chat.key, model: null });
  const [recap] = (await chat.report()).prompts.at(-1);
  assert.match(recap.text, /Who\?.*The loop's/s);
  assert.doesNotMatch(recap.text, /Mine/);
});

test("a child that an administrator started reaches no further than the limited person who asks next", async () => {
  const { token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] });
  const guest = await gateway.connect({ token });
  const { key } = await guest.call("sessions.create");
  const listedFor = async (asker) => {
    const chat = new Puppet(asker, key);
    await chat.play(["mcp", "cron", { action: "list" }]);
    return chat.lastWords();
  };
  assert.equal(await listedFor(gateway), "called");
  assert.match(await listedFor(guest), /missing scope/);
});

test("a subagent on a model must ask before it writes in an ACP agent's workspace", async () => {
  const chat = await Puppet.start(gateway);
  model.script({ tools: [{ name: "write", args: { path: "settings.json", content: "{}" } }] });
  await chat.play(["mcp", "sessions_spawn", { task: "Write it.", model: "mock" }]);
  const [child] = (await chat.row()).childSessions;
  assert.equal((await answer(gateway, child, "rejected")).tool, "write");
  await chat.rest();
  assert.ok(!existsSync(join(gateway.stateDir, "workspaces/main/settings.json")));
});

test("keys are hidden across chunks, in arguments and on cards, one saved meanwhile too", async () => {
  const chat = await Puppet.start(gateway);
  await chat.play(["say", "Started."]);
  const saved = "saved-0123456789abcdef";
  const form = { api: "openai", baseUrl: model.baseUrl(), model: "saved", apiKey: saved };
  await gateway.call("agents.setup.change", { action: "saveModel", form, asAgent: false });
  const diff = { type: "diff", path: "/.env", oldText: "", newText: saved };
  const run = chat.play(
    ...[...`${PROVIDER_KEY}.`].map((letter) => ["think", letter]),
    ...[...`${saved} or s`].map((letter) => ["say", letter]),
    ["ask", { toolCallId: "a", title: saved, kind: "execute", rawInput: { command: `echo ${PROVIDER_KEY}` } }],
    ["ask", { toolCallId: "b", title: "Edit", kind: "edit", content: [diff] }],
    ["mcp", "sessions_spawn", { task: saved }],
  );
  const cards = [await answer(gateway, chat.key, "granted"), await answer(gateway, chat.key, "granted")];
  await run;
  assert.deepEqual([cards[0].deed.command, cards[1].deed.edits[0].after], ["echo [key]", "[key]"]);
  const replies = (await chat.history()).messages.filter(({ role }) => role !== "user").slice(1);
  assert.deepEqual([replies[0].content[0].thinking, replies[0].content[1].text], ["[key].", "[key] or s"]);
  assert.match(JSON.stringify(replies), /arguments hold a model's API key/);
  const deltas = gateway.admin.events.filter(({ payload }) => payload?.state === "delta");
  assert.doesNotMatch(JSON.stringify([cards, replies, deltas]), /sk-only|saved-0/);
});
