// Calls that take turns, and the events that tell a plugin of a reset or a replaced widget.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { build, installAs, pinWord, until } from "./support.mjs";

const [gateway, component] = await Promise.all([Gateway.start(), build("puppet")]);
after(() => gateway.stop());
const puppet = await installAs(gateway, component, "orderly", { asks: "scratch = true" });

const take = (key) => ({ do: "take", key });
const remember = (key) => ({ do: "remember", key, value: true });
const recall = (key) => ({ do: "recall", key });
const reached = (key) => until(async () => (await puppet.run(recall(key)))[0]);

test("a call waits for the one that holds its key, and for no other", async () => {
  const holder = puppet.run(take("a"), remember("began"), { do: "sleep", ms: 400 }, remember("ended"));
  await reached("began");
  assert.equal((await puppet.run(take("a"), take("a"), recall("ended"))).at(-1), true);
  await holder;

  const steps = [take("b"), take("c"), { do: "giveBack", key: "c" }, remember("holding"), { do: "sleep", ms: 10_000 }];
  const cutOff = assert.rejects(puppet.run(...steps), /stopped before it answered/);
  await reached("holding");
  await puppet.run(take("c"), take("d"));
  await puppet.enable(false);
  await cutOff;
  await puppet.enable();
});

test("a call that fails or crashes gives its turn back", async () => {
  for (const end of ["refuse", "panic"]) await assert.rejects(puppet.run(take("a"), { do: end }), /told to/);
  await puppet.run(take("a"));
});

test("a plugin hears of other content under a widget's name, and of a reset", async () => {
  const { sessionKey } = await pinWord(gateway, "orderly");
  for (const word of ["hello", "other"]) {
    const content = { kind: "plugin", pluginKind: "orderly:word", props: { word } };
    await gateway.call("board.widget.put", { sessionKey, name: "widget", content });
  }
  await gateway.call("sessions.reset", { key: sessionKey });
  const heard = async () => (await puppet.log()).filter((line) => line.includes(sessionKey));
  await until(async () => (await heard()).some((line) => line.includes("reset")));
  assert.deepEqual(await heard(), [`heard widget-replaced ${sessionKey} widget`, `heard session-reset ${sessionKey}`]);
});
