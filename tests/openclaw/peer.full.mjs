// The real OpenClaw, with a scripted model: attached while it works, and imported afterwards.
// PEGBOARD_PEER is a shell command that serves it, given PORT, TOKEN and STATE_DIR.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Peer } from "../bench/peer.mjs";
import { inside, launch, openBoard, until } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { endsWith, gist, importFrom, keyAt, messagesOf, reaches, rowOf, SURFACE } from "./support.mjs";

const MAIN = keyAt("openclaw");
const WIDGET = `<p id="out">Waiting</p><script>openclaw.state.emit({ up: true }).then(() => (out.textContent = "Bridged"))</script>`;

/** It offers most tools only through one named `tool_call`. */
const call = ({ tools }, name, args) => ({
  tools: [tools.includes(name) ? { name, args } : { name: "tool_call", args: { id: name, args } }],
});
const was = ({ messages }, said) => messages.some(({ role, text }) => role === "user" && text.includes(said));

describe("the real OpenClaw", { skip: !process.env.PEGBOARD_PEER && "PEGBOARD_PEER is not set" }, () => {
  let model;
  let peer;
  let gateway;
  let child;
  let offered;
  const attach = (...args) =>
    gateway.cli(["attach", `ws://127.0.0.1:${peer.port}`, ...args], {
      env: { OPENCLAW_STATE_DIR: peer.stateDir, OPENCLAW_GATEWAY_TOKEN: peer.token },
    });

  before(async () => {
    model = await Model.start();
    [peer, gateway] = await Promise.all([Peer.start(process.env.PEGBOARD_PEER, model), Gateway.start()]);
  });
  after(() => Promise.all([peer.stop(), gateway.stop(), model.stop()]));

  test("a run with a tool call and a subagent is seen live", async () => {
    const { code, stdout, stderr } = await attach("--mcp");
    assert.equal(code, 0, stderr);
    offered = JSON.parse(/openclaw mcp set pegboard '(.*)'/.exec(stdout)[1]);
    await reaches(gateway, "openclaw", "connected");
    await gateway.call("sessions.subscribe");

    let release;
    const hold = new Promise((resolve) => (release = resolve));
    const steps = [
      (request) => ({ text: "Writing.", ...call(request, "write", { path: "a.txt", content: "é".repeat(9000) }) }),
      (request) => call(request, "read", { path: "a.txt" }),
      (request) => call(request, "show_widget", { title: "Pinned", name: "pinned", pin: true, widget_code: WIDGET }),
      (request) => call(request, "sessions_spawn", { task: "Count the sheep", label: "counter" }),
      () => "It is counting.",
    ];
    model.respond = (request) =>
      was(request, "Build it") ? (steps.shift()?.(request) ?? "It counted.") : { text: "There are 42.", hold };
    await gateway.call("chat.send", { sessionKey: MAIN, message: "Build it" });

    await gateway.admin.event("session.tool", ({ data }) => data.phase === "result" && data.name === "read");
    const cards = async () => (await gateway.call("agents.cards")).cards;
    const running = await until(async () => (await cards()).find(({ role, task }) => role === "subagent" && task));
    assert.deepEqual([running.column, running.task, running.parentKey], ["running", "Count the sheep", MAIN]);
    child = running.key;
    await gateway.admin.event("chat", ({ sessionKey, state }) => sessionKey === child && state === "delta");
    release();
    await endsWith(gateway, MAIN, "It counted.");
    const spawn = (await messagesOf(gateway, MAIN)).find(({ toolName }) => toolName === "sessions_spawn");
    assert.equal(JSON.parse(gist(spawn)).childSessionKey, child);
    await until(async () => (await cards()).every(({ column, tokens }) => column === "completed" && tokens > 0));
  });

  test("importing the state that it left finds the same messages and widgets", async (t) => {
    const source = SURFACE.map((line) => JSON.stringify(line)).join("\n");
    const put = (name, content, declared) =>
      peer.call("board.widget.put", { sessionKey: "main", name, content, declared });
    await put("surface", { kind: "registered", contentKind: "a2ui", source });
    await put("reaching", { kind: "html", html: "<p>Net</p>" }, { netOrigins: ["https://api.example.com"] });

    const fresh = await Gateway.start();
    t.after(() => fresh.stop());
    const report = await importFrom(fresh, peer.stateDir);
    assert.deepEqual([report.problems, report.subagentRuns, report.documents], [[], 1, 1]);
    const told = async (from, key) =>
      (await messagesOf(from, key)).map((it) => [it.__openclaw.id, it.role, it.timestamp, gist(it)]);
    for (const key of [MAIN, child]) assert.deepEqual(await told(fresh, key), await told(gateway, key));
    const layout = ({ widgets }) =>
      widgets.map(({ name, title, tabId, sizeW, sizeH }) => [name, title, tabId, sizeW, sizeH]);
    const [ours, theirs] = [
      await fresh.call("board.get", { sessionKey: MAIN }),
      await peer.call("board.get", { sessionKey: "main" }),
    ];
    assert.deepEqual(layout(ours), layout(theirs));
    assert.deepEqual(
      [theirs, ours].map(({ widgets }) => widgets.at(-1).grantState),
      ["granted", "pending"],
    );

    const browser = await launch();
    t.after(() => browser.close());
    const page = await openBoard(browser, fresh, MAIN);
    await inside(page, "pinned").getByText("Bridged").waitFor();
    await inside(page, "surface").getByText("Surfaced").waitFor();

    const again = await importFrom(gateway, peer.stateDir);
    assert.deepEqual([again.source, again.messages, again.documents, again.widgets], ["openclaw", 0, 0, 3]);
  });

  test("Stop ends a run that another client began, a failure says why, and a reset reaches it", async () => {
    const key = keyAt("openclaw", "slow");
    const hasStatus = (status) => until(async () => (await rowOf(gateway, key))?.status === status);
    model.respond = () => ({ text: "This takes for ever", hold: new Promise(() => {}) });
    await peer.call("chat.send", { sessionKey: "slow", message: "Dawdle", idempotencyKey: "slow-1" });
    const request = await model.request((it) => was(it, "Dawdle"));
    await hasStatus("running");
    assert.equal((await gateway.call("chat.abort", { sessionKey: key })).aborted, true);
    await request.closed;
    await hasStatus("killed");

    model.respond = () => ({ status: 400, error: "No such luck" });
    const writer = await gateway.connect({ scopes: ["operator.write"] });
    await writer.call("chat.send", { sessionKey: key, message: "Try again" });
    await hasStatus("failed");
    await until(async () => (await messagesOf(gateway, key)).some(({ __openclaw }) => __openclaw.kind === "outcome"));

    await gateway.call("sessions.reset", { key });
    assert.equal((await peer.call("chat.history", { sessionKey: "slow" })).messages.length, 1);
  });

  test("at an address that we do not take for this machine, it accepts the signature of our device", async () => {
    const request = { url: `ws://[::ffff:127.0.0.1]:${peer.port}`, token: peer.token, name: "openclaw" };
    await gateway.call("sources.attach", request);
    const { pending } = await peer.call("device.pair.list");
    for (const { requestId } of pending) await peer.call("device.pair.approve", { requestId });
    await reaches(gateway, "openclaw", "connected");
  });

  test("with the configuration that attach prints, its agent puts a widget on our board", async () => {
    const file = join(peer.stateDir, "openclaw.json");
    writeFileSync(
      file,
      JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), mcp: { servers: { pegboard: offered } } }),
    );
    const widget = { title: "From afar", name: "afar", pin: true, widget_code: "<p>Hello</p>" };
    model.respond = (request) =>
      request.messages.some(({ role }) => role === "tool") ? "Shown." : call(request, "pegboard__show_widget", widget);
    // It takes up a changed file in its own time.
    let attempt = 0;
    await until(async () => {
      const idempotencyKey = `mcp-${++attempt}`;
      await peer.call("chat.send", { sessionKey: idempotencyKey, message: "Show it", idempotencyKey });
      await peer.call("agent.wait", { runId: idempotencyKey });
      return gateway.widget(MAIN, "afar");
    });
  });
});
