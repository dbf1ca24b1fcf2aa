import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { decide, html, put, report, tool, website } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

const TEXT = { type: "text", text: "Fine." };
const asking = (...tools) => ({ declared: { tools } });
const source = async (sessionKey, name) =>
  (await gateway.fetch((await gateway.widget(sessionKey, name)).frameUrl)).text();

test("bad input names its field and leaves the board as it was", async () => {
  const sessionKey = await gateway.session();
  await put(gateway, sessionKey, "w");
  const mistakes = [
    [/name: "My Chart" .* try "my-chart"/, { name: "My Chart" }],
    [/title must have 1 to 80/, { title: "t".repeat(81) }],
    [
      /placement: after: the board has no widget "ghost"; its widgets are: w/,
      { name: "new", placement: { after: "ghost" } },
    ],
    [/placement: tabId: the board has no tab "ghost"/, { placement: { tabId: "ghost" } }],
    [/placement.size: unknown variant `huge`/, { placement: { size: "huge" } }],
    [/html has 262145 bytes/, { content: html("x".repeat(256 * 1024 + 1)) }],
    [/w holds HTML. Update it with show_widget/, { content: report(TEXT) }],
    [
      /blocks\[1\]: rows\[0\]: it has 1 cells for 2/,
      { content: report(TEXT, { type: "table", columns: ["a", "b"], rows: [["1"]] }) },
    ],
    [/pluginKind: no enabled plugin offers "x:y".*session:website/, { content: { kind: "plugin", pluginKind: "x:y" } }],
    [/netOrigins: .* ask for "https:\/\/a.example"/, { declared: { netOrigins: ["https://a.example/v1"] } }],
    [/netOrigins: .* one exact host/, { declared: { netOrigins: ["https://a.example;script-src"] } }],
  ];
  for (const [message, change] of mistakes) {
    const request = gateway.call("board.widget.put", { sessionKey, name: "w", content: html("new"), ...change });
    await assert.rejects(request, { code: "INVALID_REQUEST", message });
  }
  const ops = [
    { kind: "widget_remove", name: "w" },
    { kind: "tab_delete", tabId: "ghost" },
  ];
  await assert.rejects(gateway.call("board.update", { sessionKey, ops }), /ops\[1\]: the board has no tab/);
  assert.equal((await gateway.call("board.get", { sessionKey })).revision, 1);
  assert.match(await source(sessionKey, "w"), /<p>w<\/p>$/);
});

test("writers at once each get a revision, and all of it survives a kill", async () => {
  const sessionKey = await gateway.session();
  const clients = await Promise.all(Array.from({ length: 6 }, () => gateway.connect()));
  const names = Array.from({ length: 48 }, (_, i) => `w${i}`);
  const content = (name, i) => (i % 2 ? html(`<p>${name}</p>`) : report({ ...TEXT, title: name }));
  await Promise.all(names.map((name, i) => put(clients[i % 6], sessionKey, name, content(name, i))));
  await assert.rejects(put(gateway, sessionKey, "extra"), /at most 48 widgets/);
  const before = await gateway.call("board.update", { sessionKey, ops: [] });
  assert.equal(before.revision, 48);
  const { frameUrl } = await gateway.widget(sessionKey, "w7");
  await gateway.restart("SIGKILL");
  assert.deepEqual(await gateway.call("board.update", { sessionKey, ops: [] }), before);
  assert.match(await source(sessionKey, "w7"), /<p>w7<\/p>/);
  assert.equal((await gateway.fetch(frameUrl)).status, 401);
});

test("history names each change and its author, within its bound", async () => {
  const sessionKey = await gateway.session();
  const { token } = await gateway.call("tokens.create", { name: "scribe", agent: true });
  await tool(gateway, sessionKey, "show_widget", { title: "A", widget_code: "<p>a</p>" }, token);
  await gateway.call("board.update", { sessionKey, ops: [{ kind: "widget_resize", name: "a", sizeW: 2, sizeH: 2 }] });
  const history = async () => (await gateway.call("board.history", { sessionKey })).revisions;
  assert.deepEqual(
    (await history()).map(({ revision, author, summary }) => [revision, author, summary]),
    [
      [2, { kind: "person", name: "operator" }, "Resized “A”"],
      [1, { kind: "agent", name: "scribe" }, "Added “A”"],
    ],
  );
  await Promise.all(Array.from({ length: 150 }, (_, i) => put(gateway, sessionKey, "b", html(`<p>${i}</p>`))));
  const kept = await history();
  assert(kept.length >= 50 && kept.length <= 64, `${kept.length} were kept`);
  assert.equal(kept[0].revision, 152);
  assert.match(await source(sessionKey, "a"), /<p>a<\/p>/);
});

test("the mode decides a grant, and a rejection says why", async () => {
  const outcomes = {
    full: ["granted"],
    guarded: ["pending"],
    "read-only": ["rejected", /Read only/],
    workspace: ["rejected", /reviewer model/],
  };
  for (const [mode, [state, reason = /^$/]] of Object.entries(outcomes)) {
    const widget = await put(gateway, await gateway.session(mode), "w", html("x"), asking("prompt"));
    assert.equal(widget.grantState, state);
    assert.match(widget.grantReason ?? "", reason);
    assert.match(widget.asks[0], /Send messages to the agent/);
  }
});

test("a grant opens just what it names, for just those bytes", async () => {
  const sessionKey = await gateway.session();
  const declared = { tools: ["health"], netOrigins: ["https://API.example:443/"] };
  await decide(gateway, sessionKey, await put(gateway, sessionKey, "w", html("one"), { declared }));
  const { viewTicket: ticket, frameUrl } = await gateway.widget(sessionKey, "w");
  const { headers } = await gateway.fetch(frameUrl);
  assert.match(headers.get("content-security-policy"), /connect-src https:\/\/api.example;/);
  assert.equal(headers.get("connection-allowlist"), '(response-origin "https://api.example")');
  assert.equal((await gateway.call("board.data.read", { ticket, bindingId: "health" })).ok, true);
  await assert.rejects(
    gateway.call("board.data.read", { ticket, bindingId: "sessions.list" }),
    /declare "sessions.list"/,
  );
  await assert.rejects(
    gateway.call("board.data.read", { ticket, bindingId: "tokens.list" }),
    /nothing offers the feed/,
  );
  await assert.rejects(
    gateway.call("board.action", { ticket, action: "taskboard.nothing" }),
    /nothing offers the action/,
  );

  assert.equal((await put(gateway, sessionKey, "w", html("one"), asking("health"))).grantState, "granted");
  await assert.rejects(gateway.call("board.data.read", { ticket, bindingId: "health" }), /has changed/);
  assert.equal((await put(gateway, sessionKey, "w", html("one"), { declared })).grantState, "pending");
  assert.equal((await gateway.widget(sessionKey, "w")).viewTicket, undefined);
});

test("declaring a method that is no feed never makes it one", async () => {
  const sessionKey = await gateway.session("full");
  const { notes } = await gateway.call("board.widget.put", {
    sessionKey,
    name: "w",
    content: html("x"),
    ...asking("tokens.list"),
  });
  assert.match(notes[0], /Nothing offers tokens.list.*On offer: prompt, health/);
  const { viewTicket: ticket } = await gateway.widget(sessionKey, "w");
  await assert.rejects(gateway.call("board.data.read", { ticket, bindingId: "tokens.list" }), /nothing offers/);
});

test("a prompt needs the grant or a confirmation, and is limited in form and rate", async () => {
  const sessionKey = await gateway.session("full");
  await put(gateway, sessionKey, "plain");
  await put(gateway, sessionKey, "trusted", html("x"), asking("prompt"));
  const [plain, trusted] = (await gateway.call("board.get", { sessionKey })).widgets.map(
    ({ viewTicket }) => viewTicket,
  );
  const send = (ticket, text, confirmed) => gateway.call("board.prompt.send", { ticket, text, confirmed });
  assert.deepEqual(await gateway.call("board.prompt.authorize", { ticket: plain }), { confirmationRequired: true });
  assert.deepEqual(await gateway.call("board.prompt.authorize", { ticket: trusted }), { confirmationRequired: false });
  await assert.rejects(send(plain, "Hello"), /must confirm/);
  await send(plain, "Hello", true);
  await assert.rejects(send(trusted, " /reset"), /cannot be a command/);
  await assert.rejects(send(trusted, "x".repeat(4001)), /1 to 4000/);
  for (let i = 0; i < 10; i++) await send(trusted, "Again");
  await assert.rejects(send(trusted, "Again"), /10 prompts a minute/);
});

test("an agent's website waits for its origin, once for the session, except in Full access", async () => {
  const pin = (sessionKey, name, url) =>
    tool(gateway, sessionKey, "dashboard", {
      action: "widget_put",
      name,
      pluginKind: "session:website",
      props: { url },
    });
  const sessionKey = await gateway.session();
  const waiting = await pin(sessionKey, "a", 'https://site.example/a?b="><script>');
  assert.deepEqual([waiting.status, waiting.capabilityState], ["pending", "none"]);
  assert.equal((await gateway.widget(sessionKey, "a")).frameUrl, undefined);
  await gateway.call("board.origin.accept", { sessionKey, origin: "https://site.example" });
  assert.doesNotMatch(await source(sessionKey, "a"), /<script/);
  assert.equal((await pin(sessionKey, "b", "https://site.example/b")).status, "pinned");
  assert.equal((await pin(sessionKey, "b", "https://other.example/")).status, "pending");
  assert.equal((await pin(await gateway.session(), "a", "https://site.example/")).status, "pending");
  assert.equal((await pin(await gateway.session("full"), "a", "https://site.example/")).status, "pinned");

  await gateway.call("sessions.reset", { key: sessionKey });
  assert.equal((await pin(sessionKey, "c", "https://site.example/c")).status, "pending");
  assert.match(await source(sessionKey, "a"), /site\.example/);
});

test("a website on the gateway's own host name is never framed", async () => {
  const sessionKey = await gateway.session();
  await put(gateway, sessionKey, "self", website("https://127.0.0.1:8443/"));
  assert.equal((await gateway.fetch((await gateway.widget(sessionKey, "self")).frameUrl)).status, 403);
});
