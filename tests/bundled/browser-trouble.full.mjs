// The browser plugin when Chromium does not answer. These wait for the gateway's own clocks.
import assert from "node:assert/strict";
import { test } from "node:test";
import { browsersOf, mainBrowserOf } from "../stream/support.mjs";
import { Viewer } from "../support/stream.mjs";
import { until } from "../support/waiting.mjs";
import { setUp } from "./browser-support.mjs";

const stage = await setUp("hang_ms = 60000");
const { gateway } = stage;

test("a Stop that is not confirmed is pending until a retry is", async () => {
  const { subject, run, snapshot } = await stage.pinned("/jar");
  await snapshot();
  const { pid } = mainBrowserOf(gateway);
  process.kill(pid, "SIGSTOP");
  assert.match(await run("close"), /Stop is pending/);
  await assert.rejects(run("open"), /still pending/);
  const viewer = await Viewer.open(gateway, subject);
  assert.deepEqual([viewer.state.title, viewer.state.buttons[0].label], ["Stop is pending", "Retry stop"]);
  process.kill(pid, "SIGCONT");
  viewer.send({ type: "button", id: viewer.state.buttons[0].id });
  await viewer.until((state) => state.title === "Browser stopped");
  assert.match(await run("open"), /Sign in/);
  await viewer.close();
});

test("a page that hangs is an error for the agent, and never pauses the plugin", async () => {
  const { run, snapshot, act } = await stage.pinned(stage.page(`<button onclick="for (;;);">Spin</button>`));
  await assert.rejects(act("click", { selector: "button" }), /did not answer.*close and open it/);
  await run("close");
  assert.match(await run("open"), /Spin/);
  await snapshot();
  const { lines } = await gateway.call("plugins.logs", { pluginId: "browser" });
  assert.deepEqual(
    lines.filter((line) => line.level === "error"),
    [],
  );
});

test("a removal that the plugin never hears of is found by its sweep", async () => {
  let isOpen = false;
  const line = stage.page((_, response) => {
    isOpen = true;
    response.on("close", () => (isOpen = false));
  });
  const missed = await stage.pinned(stage.page(`<script>onload = () => fetch("${line}")</script>`));
  const stuck = await stage.pinned("/jar");
  await stage.pin(stuck.sessionKey, "/jar", { profile: "stuck" });
  await Promise.all([missed.snapshot(), stuck.snapshot()]);
  await until(() => isOpen);
  const sessions = await Promise.all(Array.from({ length: 300 }, () => gateway.session()));

  // While one event waits for a frozen browser, the others fill the plugin's queue.
  const { pid } = browsersOf(gateway).find(({ command }) => command.includes("stuck") && !command.includes("--type="));
  const remove = ({ sessionKey }) =>
    gateway.call("board.update", { sessionKey, ops: [{ kind: "widget_remove", name: "app" }] });
  process.kill(pid, "SIGSTOP");
  await remove(stuck);
  for (let from = 0; from < sessions.length; from += 20) {
    await Promise.all(sessions.slice(from, from + 20).map((key) => gateway.call("sessions.reset", { key })));
  }
  await remove(missed);
  process.kill(pid, "SIGCONT");
  const { lines } = await gateway.call("plugins.logs", { pluginId: "browser" });
  assert.ok(isOpen && lines.some(({ message }) => message.includes("dropped an event")));
  await until(() => !isOpen, 90_000);
});
