// What lasts when the gateway, the plugin or the browser starts again.
import assert from "node:assert/strict";
import { test } from "node:test";
import { browsersOf, mainBrowserOf } from "../stream/support.mjs";
import { Viewer } from "../support/stream.mjs";
import { until } from "../support/waiting.mjs";
import { labels, setUp } from "./browser-support.mjs";

const stage = await setUp();
const { gateway, site, counted, remove } = stage;
const { token } = await stage.person("writer", "operator.write");
const asWriter = (sessionKey, dashboard) => stage.agent(sessionKey, { token, dashboard });

test("Stop before the first open starts no browser, and lasts through a restart for administrators alone", async () => {
  const { sessionKey, subject, run, snapshot } = await stage.pinned("/jar");
  await gateway.call("board.preview", { sessionKey });
  await Promise.all([run("close"), asWriter(sessionKey).run("close")]);
  await assert.rejects(asWriter(sessionKey).snapshot(), /is stopped/);
  assert.deepEqual(browsersOf(gateway), []);

  await gateway.restart("SIGKILL");
  const viewer = await Viewer.open(gateway, subject);
  assert.deepEqual([viewer.state.title, labels(viewer)], ["Browser stopped", ["Resume browser"]]);
  await assert.rejects(snapshot(), /is stopped.*action open/);
  assert.deepEqual(browsersOf(gateway), []);
  assert.match(await asWriter(sessionKey).snapshot(), /Sign in/);

  assert.match(await run("open"), /Sign in/);
  await viewer.loaded(`${site.origin}/jar`);
  await gateway.restart();
  assert.match(await snapshot(), /Sign in/);
});

test("disabling ends every tab and the tool; enabling restores them, without the Stop of a widget removed meanwhile", async () => {
  const page = counted();
  const [running, stopped] = [await stage.pinned(page.path), await stage.pinned("/jar")];
  await Promise.all([running.snapshot(), stopped.run("close")]);
  await page.has(1);
  const enable = (enabled) => gateway.call("plugins.setEnabled", { pluginId: "browser", enabled });
  await enable(false);
  await page.has(0);
  await until(() => !mainBrowserOf(gateway));
  await assert.rejects(running.snapshot(), /no tool "browser"/);
  await assert.rejects(gateway.call("stream.open", running.subject), /Browser plugin/);
  await remove(stopped.sessionKey, "app");

  await enable(true);
  assert.match(await running.snapshot(), /Draft/);
  await stage.pin(stopped.sessionKey, "/jar");
  assert.match(await stopped.snapshot(), /Sign in/);
});

test("a tab whose browser was killed comes back, and the agent is told", async () => {
  const { sessionKey } = await stage.pinned("/jar");
  await asWriter(sessionKey).snapshot();
  for (const { pid, command } of browsersOf(gateway)) if (!command.includes("--type=")) process.kill(pid, "SIGKILL");
  await until(async () =>
    /had crashed or closed[\s\S]*Sign in/.test(await asWriter(sessionKey).snapshot().catch(String)),
  );
});

test("the gateway keeps 64 isolated records, and removing a widget makes room", async () => {
  await gateway.restart();
  const sessions = [await gateway.session("full"), await gateway.session("full")];
  for (let count = 0; count < 64; count++) {
    await stage.pin(sessions[count % 2], "/jar", { name: `w${count}` });
    await asWriter(sessions[count % 2], `w${count}`).run("close");
  }
  const { sessionKey, run } = await stage.pinned("/jar");
  await assert.rejects(asWriter(sessionKey).snapshot(), /at most 64.*Remove a browser widget/);
  await run("close");
  await remove(sessions[0], "w0");
  assert.match(await asWriter(sessionKey).snapshot(), /Sign in/);
});
