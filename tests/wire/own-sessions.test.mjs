// Someone with `operator.sessions.write` alone works in the sessions that they made, and learns nothing of the others.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { BACKEND } from "../support/client.mjs";
import { decide, html, put, tool } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { NEEDS } from "./needs.mjs";

const NOT_YOURS = { code: "FORBIDDEN", message: /not yours/ };
let gateway;
let model;
let token;
let limited;
let mine;
let theirs;

before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config });
  ({ token } = await gateway.call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] }));
  limited = await gateway.connect({ token });
  theirs = await furnish(gateway, "payroll");
  mine = await furnish(limited, "garden");
  await furnish(gateway, "old-payroll").then(({ key }) => gateway.call("sessions.delete", { key }));
  const job = { schedule: { kind: "every", everyMs: 86_400_000 }, payload: { kind: "agentTurn", message: "Pay" } };
  await gateway.call("cron.add", { name: "payroll job", sessionTarget: "isolated", ...job });
});
after(() => Promise.all([gateway.stop(), model.stop()]));

/** A session with a conversation, a preview and a widget, and the ids of each. */
async function furnish(client, word) {
  const { key } = await client.call("sessions.create", { key: `of-${word}`, label: word });
  model.script({ tools: [{ name: "show_widget", args: { title: word, widget_code: `<p>${word}</p>` } }] }, word);
  const { runId } = await client.call("chat.send", { sessionKey: key, message: `Show the ${word} figures` });
  await client.call("agent.wait", { runId });
  const blocks = (await client.call("chat.history", { sessionKey: key })).messages.flatMap(({ content }) => content);
  await put(client, key, word);
  return {
    key,
    runId,
    name: word,
    docId: blocks.find(({ preview }) => preview).preview.viewId,
    ticket: (await client.call("board.get", { sessionKey: key })).widgets[0].viewTicket,
    id: (await client.call("events.list", { sessionKey: key })).events[0].id,
  };
}

/** For each method that the narrow scopes open and that can name a session, the ways of naming this one. */
function naming({ key, runId, name, docId, ticket }) {
  const sessionKey = key;
  const shelf = { sessionKey, board: 2, born: 1, granted: false };
  const each = (methods, ...params) => Object.fromEntries(methods.split(/\s+/).map((method) => [method, params]));
  return {
    ...each(
      `sessions.describe sessions.notices sessions.patch sessions.delete sessions.messages.subscribe
      sessions.messages.unsubscribe events.sessions files.edits`,
      { key },
      { key: key.toUpperCase() },
    ),
    ...each("chat.history events.list board.get board.preview board.history board.undo board.redo board.export", {
      sessionKey,
    }),
    ...each("chat.send sessions.send", { sessionKey, message: "Hi" }),
    ...each("chat.abort sessions.abort", { sessionKey }, { runId }),
    ...each("board.change board.restore", { sessionKey, revision: 1 }),
    ...each("board.widget.source board.widget.duplicate", { sessionKey, name }),
    ...each("board.prompt.authorize board.widget.fix", { ticket }),
    "sessions.create": [{ key }, { parentSessionKey: key }],
    "agent.wait": [{ runId }],
    "chat.preview": [{ docId }],
    "board.update": [{ sessionKey, ops: [] }],
    "board.import": [{ sessionKey, board: {} }],
    "board.widget.put": [
      { sessionKey, name, content: html("x") },
      { sessionKey: mine.key, name, content: { kind: "canvas-doc", docId } },
    ],
    "board.event": [
      { sessionKey, widget: name, payload: 1 },
      { ticket, payload: 1 },
    ],
    "board.data.read": [{ ticket, bindingId: "health" }],
    "board.action": [{ ticket, action: "taskboard.add" }],
    "board.widget.message": [{ ticket, message: 1 }],
    "board.widget.report": [{ ticket, faults: [] }],
    "board.prompt.send": [{ ticket, text: "Hi", confirmed: true }],
    "board.storage.get": [shelf],
    "board.storage.write": [{ shelf, writer: "w", seq: 1, changes: {} }],
    "stream.open": [{ sessionKey, widget: name }],
    "tools.invoke": [{ sessionKey, name: "dashboard", args: { action: "read" } }],
  };
}

/** The others, which must leave out what is not the caller's. */
const SPANNING = {
  "sessions.list": [{}, { createdBy: "operator" }, { search: "payroll" }],
  "sessions.subscribe": [{ limit: 50 }],
  "events.list": [{}, { search: "figures" }, { after: 0, filter: "tools" }],
  "events.sessions": [{}],
  "board.list": [{}],
  "board.find": [{ search: "pay" }],
  "board.viewing": [{ places: [] }],
  "agents.cards": [{}],
  "agents.list": [{}],
  "plugins.list": [{}],
  "stream.panels": [{}],
  "tools.catalog": [{}],
  "auth.link.create": [{}],
};

test("every method that is open to them refuses another's session, or leaves it out", async () => {
  const open = `${NEEDS["sessions.read"]} ${NEEDS["sessions.write"]}`.split(/\s+/);
  assert.deepEqual(new Set(Object.keys({ ...naming(theirs), ...SPANNING, "events.get": 1 })), new Set(open));
  for (const [method, ways] of Object.entries(naming(theirs))) {
    for (const params of ways) await assert.rejects(limited.call(method, params), NOT_YOURS, method);
  }
  for (const [method, ways] of Object.entries(SPANNING)) {
    for (const params of ways)
      assert.doesNotMatch(JSON.stringify(await limited.call(method, params)), /payroll/, method);
  }
  await assert.rejects(limited.call("events.get", { id: theirs.id }), /no such event/);
  await assert.rejects(tool(gateway, theirs.key, "dashboard", { action: "read" }, token), { status: 403 });
  assert.match(JSON.stringify(await gateway.call("tools.catalog")), /payroll job/);
});

test("they have the feed, search, cards and REST for their own sessions, with totals of those alone", async () => {
  const rest = (path) => gateway.fetch(`/api/${path}`, { headers: { authorization: `Bearer ${token}` } });
  const { sessions, sessionCount, totals } = await (await rest("sessions")).json();
  assert.deepEqual([sessions.map(({ session }) => session.key), sessionCount], [[mine.key], 1]);
  assert.deepEqual(totals, sessions[0].counts);
  assert.equal((await (await rest("events")).json()).events.length, totals.events);
  const found = await limited.call("events.list", { search: "figures" });
  assert.deepEqual(
    found.events.map(({ id }) => id),
    [mine.id],
  );
  assert.match((await limited.call("events.get", { id: mine.id })).text, /garden/);
  assert.deepEqual(
    (await limited.call("agents.cards")).cards.map(({ key }) => key),
    [mine.key],
  );
  for (const path of ["session", "events"]) {
    assert.deepEqual(
      [(await rest(`${path}/${mine.key}`)).status, (await rest(`${path}/${theirs.key}`)).status],
      [200, 403],
    );
  }
});

test("labels, idempotency keys and the gateway's own keys betray and capture nothing", async () => {
  const { key } = await limited.call("sessions.create", { label: "payroll" });
  await assert.rejects(limited.call("sessions.patch", { key, label: "garden" }), /already names/);
  const first = { idempotencyKey: "monday", message: "Hello" };
  const made = [await limited.call("sessions.create", first), await gateway.call("sessions.create", first)];
  assert.deepEqual(
    made.map(({ entry }) => entry.createdBy),
    ["guest", "operator"],
  );
  assert.equal((await limited.call("sessions.create", first)).runId, made[0].runId);
  for (const { runId } of made) await gateway.call("agent.wait", { runId });
  await assert.rejects(limited.call("agent.wait", { runId: "never" }), NOT_YOURS);
  for (const sessionKey of ["cron:job", "subagent:x", "agent:other:main", "agent:main@openclaw:x"]) {
    await assert.rejects(limited.call("chat.send", { sessionKey, message: "Hi" }), NOT_YOURS, sessionKey);
  }
  await gateway.call("sessions.delete", { key });
});

test("a widget of theirs reads no more when an administrator looks at it", async () => {
  const widget = await put(limited, mine.key, "lister", html("x"), { declared: { tools: ["sessions.list"] } });
  await decide(gateway, mine.key, widget);
  const ticket = (await gateway.widget(mine.key, "lister")).viewTicket;
  const { sessions } = await gateway.call("board.data.read", { ticket, bindingId: "sessions.list" });
  assert.deepEqual(new Set(sessions.map(({ createdBy }) => createdBy)), new Set(["guest"]));
});

async function connectWith(name, ...scopes) {
  const made = await gateway.call("tokens.create", { name, scopes: scopes.map((scope) => `operator.${scope}`) });
  return { token: made.token, client: await gateway.connect({ token: made.token }) };
}

test("reading every board does not let their tickets change it", async () => {
  const { client } = await connectWith("onlooker", "read", "sessions.write");
  const [{ viewTicket: ticket }] = (await client.call("board.get", { sessionKey: theirs.key })).widgets;
  await assert.rejects(client.call("board.prompt.send", { ticket, text: "Hi", confirmed: true }), NOT_YOURS);
});

test("their approvals reach only their own sessions, whichever scopes they ask for", async () => {
  const { token, client } = await connectWith("decider", "sessions.write", "approvals");
  const approver = await gateway.connect({ token, scopes: ["operator.approvals"] });
  const reach = { declared: { netOrigins: ["https://api.test"] } };
  const { key } = await client.call("sessions.create");
  const [own, other] = [
    await put(client, key, "w", html("x"), reach),
    await put(gateway, theirs.key, "w", html("x"), reach),
  ];
  const call = gateway.invoke("sessions", { action: "delete" }, { sessionKey: theirs.key });
  await gateway.admin.event("approvals.changed");

  assert.deepEqual(
    (await approver.call("inbox.list")).items.map(({ sessionKey }) => sessionKey),
    [key],
  );
  assert.deepEqual(await approver.call("approvals.list"), { approvals: [] });
  await assert.rejects(decide(approver, theirs.key, other), NOT_YOURS);
  for (const { id } of (await gateway.call("inbox.list")).items.filter((item) => item.sessionKey === theirs.key)) {
    await assert.rejects(approver.call("inbox.decide", { id, decision: "granted" }), /no longer waiting/);
    await gateway.call("inbox.decide", { id, decision: "rejected" });
  }
  assert.equal((await call).ok, false);
  await decide(approver, key, own);
  assert.doesNotMatch(JSON.stringify(approver.events), /payroll/);
});

test("they hear the events of their own sessions alone, also of one that they followed before it existed", async () => {
  const listener = await gateway.connect({ token, client: { ...BACKEND, id: "openclaw-control-ui" } });
  await listener.call("sessions.subscribe");
  await listener.call("sessions.messages.subscribe", { key: "later" });
  const later = new Conversation(gateway, "agent:main:later");
  await later.ask("A secret");
  await put(gateway, later.key, "w");
  await gateway.call("sessions.delete", { key: later.key });

  const { runId } = await limited.call("chat.send", { sessionKey: "heard", message: "Hello" });
  await listener.event("chat", (event) => event.runId === runId && event.state === "final");
  await put(limited, "heard", "w");
  await listener.event("board.changed");
  await gateway.call("sessions.delete", { key: "heard" });
  await listener.event("sessions.changed", ({ reason }) => reason === "delete");
  await listener.event("events.changed", ({ trimmed }) => trimmed.includes("agent:main:heard"));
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
