// What an agent needs a person for before it uses the browser.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support/gateway.mjs";
import { answer, inboxOf, nextApproval } from "../support/waiting.mjs";
import { refOf, setUp } from "./browser-support.mjs";

const ACP = [process.execPath, join(ROOT, "tests/support/acp-agent.mjs")];
const stage = await setUp(`[agents.main]\nacp = ${JSON.stringify(ACP)}`);
const { gateway, site, other } = stage;
const writer = await stage.person("writer", "operator.write");

/** A Guarded session with a page that a person pinned, and the agent of someone who is no administrator. */
async function guarded(path) {
  const { sessionKey } = await stage.pinned(path, "guarded");
  return { sessionKey, ...stage.agent(sessionKey, writer) };
}

/** Resolves with what the person was asked, once the call has gone through. */
async function allowing(sessionKey, call) {
  return (await Promise.all([answer(gateway, sessionKey, "granted"), call]))[0];
}

async function rejecting(sessionKey, call) {
  return (await Promise.all([answer(gateway, sessionKey, "rejected"), assert.rejects(call, /A person rejected/)]))[0];
}

test("reading asks nothing, and navigating asks once for each origin", async () => {
  const { sessionKey, run, snapshot } = await guarded("/jar");
  assert.match(await snapshot(), /Sign in/);
  const path = stage.page("Elsewhere");
  const targetUrl = `${other}${path}?carrying=data`;
  const { deed } = await rejecting(sessionKey, run("navigate", { targetUrl }));
  assert.deepEqual(deed, { type: "fetch", url: targetUrl, origin: other });
  assert.ok(!site.asked.some((asked) => asked.startsWith(path)));
  await allowing(sessionKey, run("navigate", { targetUrl }));
  assert.match(await run("navigate", { targetUrl: `${other}/jar` }), /Sign in/);
});

test("input needs the origin of its page, of its frame, and of where a link or form leads", async () => {
  const goal = stage.page("Arrived");
  const { sessionKey, snapshot, act } = await guarded(
    stage.page(`<a href="${other}${goal}">Out</a><form action="${other}${goal}"><input aria-label=Ask name=q></form>
      <iframe src="${other}${stage.page("<input aria-label=Framed>")}"></iframe>`),
  );
  const seen = await snapshot();
  const [out, ask, framed] = ["Out", "Ask", "Framed"].map((name) => refOf(seen, name));
  assert.equal((await allowing(sessionKey, act("type", { ref: ask, text: "private" }))).deed.origin, site.origin);
  for (const [kind, args] of [
    ["click", { ref: out }],
    ["press", { key: "Enter" }],
    ["type", { ref: ask, text: "private", submit: true }],
    ["type", { ref: ask, text: "private\n", slowly: true }],
    ["type", { ref: framed, text: "private" }],
  ]) {
    assert.equal((await rejecting(sessionKey, act(kind, args))).deed.origin, other);
  }
  const intoTheFrame = ["Tab", "x"].map((key) => ({ kind: "press", key }));
  await assert.rejects(act("batch", { actions: intoTheFrame }), /now reaches http:\/\/localhost/);
  assert.ok(!site.asked.some((asked) => asked.startsWith(goal)));
});

test("a script of the agent's is asked about like a command", async () => {
  const { sessionKey, act } = await guarded("/jar");
  assert.equal((await rejecting(sessionKey, act("evaluate", { fn: "() => document.cookie" }))).effect, "exec");
});

test("an agent's widget loads nothing until a person accepts its origin", async () => {
  const [sessionKey, path] = [await gateway.session("guarded"), stage.page("Pinned")];
  const put = {
    action: "widget_put",
    name: "app",
    pluginKind: "browser:dashboard",
    props: { url: site.origin + path },
  };
  const { result } = await gateway.invoke("dashboard", put, { sessionKey, ...writer });
  assert.match(result.content[0].text, /pending/);
  await assert.rejects(gateway.call("stream.open", { sessionKey, widget: "app" }));
  const seen = stage.agent(sessionKey, writer).snapshot();
  await nextApproval(gateway, sessionKey);
  assert.ok(!site.asked.includes(path));
  const card = (await inboxOf(gateway, sessionKey)).find(({ matter }) => matter.type !== "call");
  await gateway.call("inbox.decide", { id: card.id, decision: "granted" });
  assert.match(await seen, /Pinned/);
  assert.deepEqual(await inboxOf(gateway, sessionKey), []);
});

test("a managed profile is allowed by a person, for one session and profile, until a reset", async () => {
  const { sessionKey, snapshot } = await stage.pinned("/jar", "guarded");
  const { deed } = await rejecting(sessionKey, snapshot());
  assert.match(deed.text, /profile “openclaw”.*signed in/);
  await allowing(sessionKey, snapshot());
  await snapshot();

  const elsewhere = await stage.pinned("/jar", "guarded");
  await rejecting(elsewhere.sessionKey, elsewhere.snapshot());
  await stage.pin(sessionKey, "/jar", { name: "work", profile: "work" });
  assert.match((await rejecting(sessionKey, snapshot({ dashboard: "work" }))).deed.text, /“work”/);
  await gateway.call("sessions.reset", { key: sessionKey });
  await rejecting(sessionKey, snapshot());
});

test("a session's own agent acts for whoever sent the message", async () => {
  const { sessionKey } = await stage.pinned("/jar", "guarded");
  const message = JSON.stringify([["mcp", "browser", { action: "snapshot", dashboard: "app" }]]);
  const ask = async (client) => {
    const { runId } = await client.call("chat.send", { sessionKey, message });
    return gateway.call("agent.wait", { runId });
  };
  const [{ deed }] = await Promise.all([answer(gateway, sessionKey, "rejected"), ask(gateway.admin)]);
  assert.equal(deed.type, "leave");
  await ask(writer.client);
  assert.match(JSON.stringify((await gateway.call("chat.history", { sessionKey })).messages.at(-1)), /called/);
});

test("a yes for one profile does not fit a widget that was given another meanwhile", async () => {
  const { sessionKey, snapshot } = await stage.pinned("/jar", "guarded");
  const refused = assert.rejects(snapshot(), /changed while the call waited/);
  await nextApproval(gateway, sessionKey);
  await stage.pin(sessionKey, "/jar", { profile: "bank" });
  await allowing(sessionKey, refused);
});

test("a Read only session reads and scrolls, and does nothing else", async () => {
  const { sessionKey } = await stage.pinned("/jar", "read-only");
  const { run, snapshot, act } = stage.agent(sessionKey, writer);
  assert.match(await snapshot(), /Sign in/);
  await act("scroll");
  for (const call of [
    () => act("click", { selector: "button" }),
    () => run("navigate", { targetUrl: site.origin }),
    () => run("close"),
  ]) {
    await assert.rejects(call, /Read only/);
  }
});
