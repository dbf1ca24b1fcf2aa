// A stream's socket: who may look and act, what ends it, and what happens when the browser fails.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { until } from "../plugins/support.mjs";
import { Viewer } from "../support/stream.mjs";
import { browsersOf, mainBrowserOf, serve, startWithPilot } from "./support.mjs";

let gateway, pilot, site;

before(async () => {
  site = await serve({
    "/": "<script>clicks = 0; onclick = () => clicks++</script>",
    "/files": `<a href="/" download style="position: fixed; inset: 0 0 90%"></a><input type="file" style="position: fixed; top: 200px">`,
    "/moving": `<script>drawn = 0; (function draw() {
      document.documentElement.style.background = "hsl(" + drawn++ * 7 + " 80% 50%)"; requestAnimationFrame(draw);
    })()</script>`,
  });
  ({ gateway, pilot } = await startWithPilot(`allow_private = ["${site.origin}"]`));
});

after(async () => {
  await gateway.stop();
  site.stop();
});

async function watch(subject, client, path = "/") {
  const viewer = await Viewer.open(gateway, subject, client);
  await viewer.loaded(site.origin + path);
  return viewer;
}

async function clientWith(name, scope) {
  const { token } = await gateway.call("tokens.create", { name, scopes: [scope] });
  return gateway.connect({ token, scopes: [scope] });
}

test("an agent's widget starts nothing until a person accepts its origin, and has no ticket", async () => {
  const sessionKey = await gateway.session();
  const put = { action: "widget_put", name: "app", pluginKind: "pilot:screen", props: { url: site.origin } };
  assert.equal((await gateway.invoke("dashboard", put, { sessionKey })).result.details.status, "pending");
  await assert.rejects(gateway.call("stream.open", { sessionKey, widget: "app" }), /not been allowed/);
  await gateway.call("board.origin.accept", { sessionKey, origin: site.origin });
  const { view, viewTicket } = await gateway.widget(sessionKey, "app");
  assert.deepEqual([view, viewTicket], [{ type: "stream", url: site.origin }, undefined]);
  await gateway.call("board.preview", { sessionKey });
  assert.deepEqual(browsersOf(gateway), []);
});

test("a viewer that is behind skips pictures and holds nobody up", async () => {
  const subject = await pilot.pin("moving", `${site.origin}/moving`);
  const [quick, slow] = [await watch(subject, undefined, "/moving"), await watch(subject, undefined, "/moving")];
  assert.deepEqual([...quick.picture.subarray(0, 2)], [0xff, 0xd8]);
  slow.keepsUp = false;
  const [quickAt, slowAt] = [quick.pictures, slow.pictures];
  await quick.until(() => quick.pictures > quickAt + 15);
  assert.ok(slow.pictures <= slowAt + 2);
  const stalledAt = slow.pictures;
  slow.send({ type: "drawn" });
  await slow.until(() => slow.pictures > stalledAt);
  await Promise.all([quick.close(), slow.close()]);
  await until(async () => (await pilot.tab("moving")).viewers === 0);
  await pilot.close("moving");
});

test("a reader sees but cannot act, and a revoked writer is ended while others go on", async () => {
  const subject = await pilot.pin("shared", site.origin);
  const reader = await watch(subject, await clientWith("reader", "operator.read"));
  const writer = await watch(subject, await clientWith("writer", "operator.write"));
  assert.deepEqual([reader.state.mayAct, writer.state.mayAct, writer.state.mayAllow], [false, true, false]);
  reader.click(5, 5);
  reader.send({ type: "button", id: "land" });
  reader.send({ type: "navigate", url: `${site.origin}/moving` });
  await reader.close();
  writer.click(5, 5);
  assert.equal(await until(() => pilot.evaluate("shared", "clicks")), 1);

  await gateway.call("tokens.revoke", { name: "writer" });
  assert.match(await writer.closed, /revoked/);
  assert.equal((await pilot.tab("shared")).url, `${site.origin}/`);
  const stranger = await clientWith("stranger", "operator.sessions.write");
  await assert.rejects(stranger.call("stream.open", subject), /not yours/);
});

test("a viewer is told that files neither come nor go", async () => {
  const viewer = await watch(await pilot.pin("files", `${site.origin}/files`), undefined, "/files");
  for (const [index, y] of [5, 210].entries()) {
    viewer.click(20, y);
    await viewer.until(() => viewer.notices.length > index);
    assert.match(viewer.notices[index], /does not download or upload/);
  }
  await viewer.close();
});

test("a ticket works once", async () => {
  const { path } = await gateway.call("stream.open", await pilot.pin("ticketed", site.origin));
  assert.notEqual((await gateway.fetch(path)).status, 401);
  assert.equal((await gateway.fetch(path)).status, 401);
});

test("a plugin's button changes what every viewer is shown, and removing the widget ends them", async () => {
  const subject = await pilot.pin("buttons", site.origin);
  const [one, two] = [await watch(subject), await watch(subject)];
  one.send({ type: "button", id: "land" });
  await two.until(({ title }) => title === "Landed");
  two.send({ type: "button", id: "fly" });
  await one.until(({ page }) => page);
  await gateway.call("board.update", {
    sessionKey: subject.sessionKey,
    ops: [{ kind: "widget_remove", name: "buttons" }],
  });
  assert.match(await one.closed, /gone/);
  await two.closed;
});

test("a killed browser is replaced, with a message", async () => {
  const viewer = await watch(await pilot.pin("killed", site.origin));
  const { pid } = mainBrowserOf(gateway);
  process.kill(pid, "SIGKILL");
  await viewer.until(() => viewer.notices.length > 0);
  assert.deepEqual(viewer.notices, ["The browser crashed, and was restarted."]);
  await until(async () => (await pilot.tab("killed"))?.loading === false);
  assert.notEqual(mainBrowserOf(gateway).pid, pid);
  await until(async () => (await pilot.log()).includes("killed crashed"));
  await viewer.close();
});

test("disabling the plugin ends its viewers, its panel and its browser", async () => {
  assert.ok((await gateway.call("stream.panels")).panels.some(({ label }) => label === "Cockpit"));
  const viewer = await Viewer.open(gateway, { sessionKey: await gateway.session(), panel: "pilot:screen" });
  assert.equal(viewer.state.page.url, "about:blank");
  await pilot.enable(false);
  assert.match(await viewer.closed, /stopped/);
  assert.ok((await gateway.call("stream.panels")).panels.every(({ label }) => label !== "Cockpit"));
  await until(() => browsersOf(gateway).length === 0);
  await pilot.enable();
});

test("killing the gateway leaves no browser", async () => {
  await pilot.open("orphan", site.origin);
  assert.ok(mainBrowserOf(gateway));
  await gateway.halt("SIGKILL");
  await until(() => browsersOf(gateway).length === 0);
});
