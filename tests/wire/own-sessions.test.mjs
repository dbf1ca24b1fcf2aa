// Someone with `operator.sessions.write` alone works in the sessions that they made, and learns nothing of the others.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { put, tool } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const NOT_YOURS = { code: "FORBIDDEN", message: /not yours/ };
let gateway;
let model;
let token;
let limited;

before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config });
  ({ token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] }));
  limited = await gateway.connect({ token });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

test("another's session is refused at every method that names it, and left out of the list", async () => {
  const theirs = await Conversation.start(gateway);
  model.script({ tools: [{ name: "show_widget", args: { title: "T", widget_code: "<p>private</p>" } }] });
  const { runId } = await theirs.ask("Hello");
  const blocks = (await theirs.history()).messages.flatMap(({ content }) => content);
  const docId = blocks.find(({ preview }) => preview).preview.viewId;
  const { key: own, entry } = await limited.call("sessions.create");
  assert.equal(entry.createdBy, "guest");
  await put(limited, own, "mine");

  const { key } = theirs;
  for (const [method, params] of [
    ["sessions.describe", { key }],
    ["sessions.create", { key }],
    ["sessions.create", { parentSessionKey: key }],
    ["sessions.patch", { key: key.toUpperCase(), label: "Taken" }],
    ["sessions.messages.subscribe", { key }],
    ["board.get", { sessionKey: "main" }],
    ["board.update", { sessionKey: key, ops: [] }],
    ["board.event", { sessionKey: key, widget: "w", payload: 1 }],
    ["board.widget.put", { sessionKey: own, name: "copy", content: { kind: "canvas-doc", docId } }],
    ["chat.history", { sessionKey: key }],
    ["chat.preview", { docId }],
    ["chat.send", { sessionKey: key, message: "Hi" }],
    ["chat.abort", { runId }],
    ["agent.wait", { runId }],
    ["tools.invoke", { name: "dashboard", sessionKey: key, args: { action: "read" } }],
  ]) {
    await assert.rejects(limited.call(method, params), NOT_YOURS, method);
  }
  await assert.rejects(tool(gateway, key, "dashboard", { action: "read" }, token), { status: 403 });
  const { sessions, totalCount } = await limited.call("sessions.list", { createdBy: "operator" });
  assert.deepEqual([sessions.map((row) => row.key), totalCount], [[own], 1]);
});

test("they hear the events of their own sessions alone, also of one that they followed before it existed", async () => {
  const listener = await gateway.connect({ token });
  await listener.call("sessions.subscribe");
  await listener.call("sessions.messages.subscribe", { key: "later" });
  const theirs = new Conversation(gateway, "agent:main:later");
  await theirs.ask("A secret");
  await put(gateway, theirs.key, "w");
  await gateway.call("sessions.delete", { key: theirs.key });

  const { runId } = await limited.call("chat.send", { sessionKey: "heard", message: "Hello" });
  await listener.event("chat", (event) => event.runId === runId && event.state === "final");
  await put(limited, "heard", "w");
  await listener.event("board.changed");
  await gateway.call("sessions.delete", { key: "heard" });
  await listener.event("sessions.changed", ({ reason }) => reason === "delete");
  assert.doesNotMatch(JSON.stringify(listener.events), /later|secret/);
});

test("their agent reaches no further than they do", async () => {
  await gateway.call("sessions.create", { label: "Payroll" });
  model.script({ tools: [{ name: "sessions", args: { action: "list" } }] }, ({ last }) => last.text);
  const { runId } = await limited.call("chat.send", { sessionKey: "asking", message: "List them" });
  await limited.call("agent.wait", { runId });
  const answer = (await new Conversation(gateway, "asking").lines()).at(-1);
  assert.match(answer, /agent:main:asking/);
  assert.doesNotMatch(answer, /Payroll/);
});

test("their link signs a browser in as them, until their token is revoked", async () => {
  const { code } = await limited.call("auth.link.create");
  const signedIn = await (
    await gateway.fetch("/auth/sign-in", { method: "POST", body: JSON.stringify({ code }) })
  ).json();
  const page = await gateway.connect({ token: signedIn.token });
  assert.deepEqual(page.hello.auth.scopes, ["operator.sessions.write"]);
  assert.equal((await page.call("sessions.create")).entry.createdBy, "guest");
  await assert.rejects(page.call("auth.link.create"), /operator.admin/);
  await gateway.call("tokens.revoke", { name: "guest" });
  assert.equal(await page.closed, 4001);
});
