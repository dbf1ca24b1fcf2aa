// The real opencode, on the scripted model.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { Conversation, FOREVER } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { opencode, toolName } from "../support/opencode.mjs";
import { answer, ended, until } from "../support/waiting.mjs";

let model;
let agent;
let gateway;
let chat;
before(async () => {
  model = await Model.start();
  agent = opencode(model);
  gateway = await Gateway.start({ config: agent.config });
  chat = await Conversation.start(gateway);
});
after(async () => {
  await gateway.stop();
  await model.stop();
  agent.remove();
});

test("it pins a widget, and the transcript reads like the built-in loop's", async () => {
  const args = { title: "Hello", widget_code: "<p>Hi</p>", pin: true, name: "hello" };
  model.script({ thinking: "Easy.", tools: [{ name: toolName("show_widget"), args }] }, "Pinned it.");
  await chat.send("Pin a greeting");
  assert.equal((await chat.rest()).status, "done");
  assert.equal((await gateway.widget(chat.key, "hello")).title, "Hello");
  const { messages } = await chat.history();
  const call = messages.flatMap(({ content }) => content).find(({ type }) => type === "toolCall");
  assert.deepEqual([call.name, call.arguments], ["show_widget", args]);
  const { content, model: name, usage } = messages.at(-1);
  assert.deepEqual(
    [content[0].text, name, usage.output > 0, usage.cost],
    ["Pinned it.", "mock/mock-model", true, undefined],
  );
});

test("its commands wait for a person", async () => {
  for (const decision of ["rejected", "granted"]) {
    model.script({ tools: [{ name: "bash", args: { command: "touch made", description: "Make a file" } }] }, "Made.");
    const run = chat.ask("Make a file");
    assert.equal((await answer(gateway, chat.key, decision)).deed.command, "touch made");
    await run;
    assert.equal(existsSync(join(gateway.stateDir, "workspaces/main/made")), decision === "granted");
  }
});

test("Stop hangs up on the model", async () => {
  model.script({ text: "Half a thought", hold: FOREVER });
  await chat.begin("Think long");
  await chat.abort();
  await model.requests.at(-1).closed;
  assert.equal((await chat.ask("Again")).status, "ok");
});

test("a command that it started does not outlive the gateway", { skip: process.platform !== "linux" }, async () => {
  const file = join(gateway.stateDir, "workspaces/main/pid");
  const command = "echo $$ > id; mv id pid; exec sleep 600";
  model.script({ tools: [{ name: "bash", args: { command, description: "Wait" } }] });
  await chat.send("Wait");
  await answer(gateway, chat.key, "granted");
  await until(() => existsSync(file));
  await gateway.restart("SIGKILL");
  await ended(readFileSync(file, "utf8").trim());
});
