// Which tab each person gets, and how long it lives.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Viewer } from "../support/stream.mjs";
import { cookieOf, labels, setUp, signIn } from "./browser-support.mjs";

const stage = await setUp();
const { gateway, site, counted, remove } = stage;
const { token } = await stage.person("writer", "operator.write");
const asWriter = (sessionKey, dashboard) => stage.agent(sessionKey, { token, dashboard });

async function press(viewer, label) {
  viewer.send({ type: "button", id: viewer.state.buttons.find((button) => button.label === label).id });
  await viewer.until(() => !labels(viewer).includes(label));
}

test("Stop closes the tab, and Resume loads the saved URL", async () => {
  const page = counted();
  const { subject, run, snapshot } = await stage.pinned(page.path);
  const viewer = await Viewer.open(gateway, subject);
  await run("navigate", { targetUrl: `${site.origin}${page.path}?moved` });
  await page.has(1);
  await press(viewer, "Stop browser");
  await page.has(0);
  await assert.rejects(snapshot(), /is stopped/);
  await press(viewer, "Resume browser");
  await viewer.loaded(site.origin + page.path);
  await run("close");
  await viewer.until((state) => state.title === "Browser stopped");
  await viewer.close();
});

test("administrators share a profile's sign-ins, and every other context has its own", async () => {
  const [first, second] = [await stage.pinned("/jar"), await stage.pinned("/jar")];
  await stage.pin(first.sessionKey, "/jar", { name: "twin" });
  await stage.pin(first.sessionKey, "/jar", { name: "work", profile: "work" });
  const managed = await signIn(first);
  assert.equal(await cookieOf(second), managed);
  assert.equal(await cookieOf(asWriter(first.sessionKey)), "none");
  const isolated = await signIn(asWriter(first.sessionKey));
  const others = [
    asWriter(second.sessionKey),
    asWriter(first.sessionKey, "twin"),
    stage.agent(first.sessionKey, { dashboard: "work" }),
  ];
  for (const agent of others) assert.equal(await cookieOf(agent), "none");

  const colleague = await stage.person("colleague", "operator.write");
  assert.equal(await cookieOf(stage.agent(first.sessionKey, colleague)), isolated);
  assert.equal(await cookieOf(first), managed);
  await assert.rejects(stage.pin(first.sessionKey, "/jar", { profile: "../x" }), /profile must be/);
});

test("a reset keeps an administrator's tab and closes an isolated one; deleting closes both", async () => {
  const page = counted();
  const admin = await stage.pinned(page.path);
  const [key, writer] = [admin.sessionKey, asWriter(admin.sessionKey)];
  for (const agent of [admin, writer]) await agent.act("type", { selector: "input", text: "unsaved" });
  await page.has(2);
  await gateway.call("sessions.reset", { key });
  await page.has(1);
  assert.match(await admin.snapshot(), /unsaved/);
  assert.doesNotMatch(await writer.snapshot(), /unsaved/);
  await page.has(2);
  await gateway.call("sessions.delete", { key });
  await page.has(0);
});

test("a tab outlives its viewers and a put that changes nothing, and goes when its widget is replaced or removed", async () => {
  const [page, next] = [counted(), counted()];
  const { sessionKey, subject, act, snapshot } = await stage.pinned(page.path);
  await act("type", { selector: "input", text: "unsaved" });
  await (await Viewer.open(gateway, subject)).close();
  await stage.pin(sessionKey, page.path);
  assert.match(await snapshot(), /unsaved/);
  await page.has(1);

  await stage.pin(sessionKey, next.path);
  await page.has(0);
  await Promise.all([snapshot(), asWriter(sessionKey).snapshot()]);
  await next.has(2);
  await remove(sessionKey, "app");
  await next.has(0);
});

test("a writer of their own sessions gets a session browser there alone, until they are revoked", async () => {
  const own = await stage.person("own", "operator.sessions.write");
  const { key: sessionKey } = await own.client.call("sessions.create", {});
  await gateway.call("sessions.patch", { key: sessionKey, permissionMode: "full" });
  await stage.pin(sessionKey, "/jar");
  const cookie = await signIn(stage.agent(sessionKey, own));
  const viewer = await Viewer.open(gateway, { sessionKey, widget: "app" }, own.client);
  assert.equal(viewer.state.label, "Session browser");
  const theirs = await stage.pinned("/jar");
  await assert.rejects(stage.agent(theirs.sessionKey, own).snapshot());
  await assert.rejects(own.client.call("stream.open", theirs.subject));

  await gateway.call("tokens.revoke", { name: "own" });
  assert.match(await viewer.closed, /revoked/);
  await assert.rejects(stage.agent(sessionKey, own).snapshot());
  assert.equal(await cookieOf(asWriter(sessionKey)), cookie);
});

test("an administrator can join the session browser that an outside agent works in", async () => {
  const { sessionKey, subject } = await stage.pinned("/jar");
  const viewer = await Viewer.open(gateway, subject);
  assert.deepEqual([viewer.state.label, labels(viewer)], ["Profile: openclaw", ["Stop browser"]]);
  const outside = await gateway.call("tokens.create", { name: "outside", agent: true });
  await stage.agent(sessionKey, outside).run("navigate", { targetUrl: `${site.origin}/jar?theirs` });
  await viewer.until(() => labels(viewer).includes("Show session browser"));
  await press(viewer, "Show session browser");
  await viewer.loaded(`${site.origin}/jar?theirs`);
  await press(viewer, "Show profile");
  await viewer.loaded(`${site.origin}/jar`);
  await viewer.close();
});

test("someone who may only read sees no page and opens none", async () => {
  const path = stage.page("Private");
  const { client } = await stage.person("reader", "operator.read");
  const viewer = await Viewer.open(gateway, (await stage.pinned(path)).subject, client);
  assert.deepEqual([viewer.state.title, viewer.state.page], ["This browser is not shared with you", undefined]);
  assert.ok(!site.asked.includes(path));
  await viewer.close();
});

test("without a dashboard, the tool works on the session's side panel", async () => {
  const sessionKey = await gateway.session("full");
  const { run, snapshot } = stage.agent(sessionKey, { dashboard: null });
  await assert.rejects(snapshot(), /no page yet/);
  assert.match(await run("navigate", { targetUrl: `${site.origin}/jar` }), /Sign in/);
  const viewer = await Viewer.open(gateway, { sessionKey, panel: "browser:dashboard" });
  await viewer.loaded(`${site.origin}/jar`);
  await run("close");
  await viewer.until((state) => state.title === "Browser stopped");
  assert.deepEqual((await gateway.call("board.get", { sessionKey })).widgets, []);
});
