// An upgrade strands nobody: each format's state folder, config.toml and built plugin open whole.
// keepsake/make.mjs makes the folders in ./formats.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { put, tool } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { until } from "../support/waiting.mjs";
import { CHAT, GRANTS, KINDS } from "./keepsake/fill.mjs";
import { emptyTables, gatewayOn, knownDevice, schemaOf, unpack } from "./keepsake/open.mjs";
import { FORMATS, query, scratch, upload } from "./support.mjs";

/** Later versions may add fields. */
function onlyWhatIsIn(expected, actual) {
  if (Array.isArray(actual)) return actual.map((item, index) => onlyWhatIsIn(expected?.[index], item));
  if ([expected, actual].some((value) => value === null || typeof value !== "object")) return actual;
  return Object.fromEntries(Object.keys(expected).map((key) => [key, onlyWhatIsIn(expected[key], actual[key])]));
}

const documentOf = async (gateway, sessionKey, name) =>
  (await gateway.fetch((await gateway.widget(sessionKey, name)).frameUrl)).text();

for (const format of readdirSync(FORMATS)) {
  test(`format ${format}`, async (t) => {
    const [kept, folder, model] = [join(FORMATS, format), scratch(t), await Model.start()];
    const read = (name) => readFileSync(join(kept, name), "utf8").trim();
    unpack(kept, folder);
    const [gateway, fresh] = [gatewayOn(folder, model), await Gateway.start()];
    t.after(() => Promise.all([fresh.stop(), model.stop()]));
    assert.deepEqual(emptyTables(folder), []);
    await gateway.serve();
    t.after(() => gateway.halt());

    await t.test("once opened, it has the schema of a fresh store", () => {
      const [opened, current] = [schemaOf(folder), schemaOf(fresh.stateDir)];
      assert.deepEqual(opened, current, "a released step is never edited: add one to migrations.rs");
      assert(readdirSync(FORMATS).includes(String(current.version)), "run keepsake/make.mjs for the new format");
      assert.deepEqual(query(folder, "PRAGMA foreign_key_check"), [[]]);
    });

    await t.test("every call answers as it did", async () => {
      for (const [method, params, expected] of read("answers.jsonl").split("\n").map(JSON.parse)) {
        const actual = onlyWhatIsIn(expected, await gateway.call(method, params));
        assert.deepEqual({ [method]: actual }, { [method]: expected });
      }
      const { servers } = await gateway.call("mcp.servers.list");
      assert.deepEqual(servers.map(({ name }) => name).sort(), ["added", "local", "remote"]);
      assert.equal((await gateway.call("plugins.show", { pluginId: "taskboard" })).plugin.state, "disabled");
      assert.equal((await gateway.call("agents.cards")).stallMinutes, 45);
    });

    await t.test("its credentials stand, and the revoked one does not", async () => {
      const { reader, agent, browser, device, revoked } = JSON.parse(read("tokens.json"));
      const scopes = ["operator.read"];
      for (const token of [reader, browser]) await (await gateway.connect({ token, scopes })).call("health");
      assert.equal((await knownDevice(gateway).connect({ token: device })).hello.auth.method, "device-token");
      assert.equal((await gateway.invoke("dashboard", { action: "read" }, { token: agent })).ok, true);
      await assert.rejects(gateway.connect({ token: revoked, scopes }), /token/);
    });

    await t.test("its documents, grants, history, conversation and plugin go on working", async () => {
      assert.match(await documentOf(gateway, KINDS, "page"), /<p>Second/);
      assert.match(await documentOf(gateway, KINDS, "word"), /<p>Kept/);
      await gateway.call("board.undo", { sessionKey: KINDS });
      await gateway.call("board.restore", { sessionKey: KINDS, revision: 1 });
      assert.match(await documentOf(gateway, KINDS, "page"), /<p>First/);

      const { viewTicket: ticket } = await gateway.widget(GRANTS, "granted");
      assert.deepEqual(await gateway.call("board.data.read", { ticket, bindingId: "heirloom.notes" }), ["A kept note"]);
      const headers = { authorization: `Bearer ${gateway.token}` };
      assert.equal(await (await gateway.fetch("/plugins/heirloom/api/file", { headers })).text(), "GET A kept note");
      // A person's leave for this tool is kept, or the call would wait.
      assert.match(JSON.stringify(await gateway.invoke("count_notes", {}, { sessionKey: GRANTS })), /1 notes/);

      assert.equal((await new Conversation(gateway, CHAT).ask("And now?")).status, "ok");
      assert(model.requests.at(-1).messages.some(({ text }) => text === "The marmalade is done."));
    });

    await t.test("its built plugin installs afresh, and each export and capability works", async () => {
      await upload(fresh, join(kept, "heirloom.tar.gz"));
      const values = { server: model.origin, key: "not-a-secret" };
      await fresh.call("plugins.configure", { pluginId: "heirloom", values });
      const session = await fresh.session("full");
      await put(fresh, session, "word", { kind: "plugin", pluginKind: "heirloom:word", props: { word: "New" } });
      const declared = { tools: ["heirloom.add"] };
      await put(fresh, session, "adder", undefined, { declared });
      const ticketOf = async (name) => (await fresh.widget(session, name)).viewTicket;
      const add = { ticket: await ticketOf("adder"), action: "heirloom.add", params: { text: "One" } };
      assert.equal(await fresh.call("board.action", add), 1);
      const message = { ticket: await ticketOf("word"), message: "Hello" };
      assert.equal(await fresh.call("board.widget.message", message), "Hello from New");
      const shown = { title: "Clock", widget_code: "<p>Tick", presentation: { target: "mantelpiece" } };
      assert.match(JSON.stringify(await tool(fresh, session, "show_widget", shown)), /"shown":"Clock"/);
      assert.equal(await (await fresh.fetch("/plugins/heirloom/assets/hello.txt")).text(), "An asset.\n");
      assert.deepEqual(await fresh.call("heirloom.tour", { session, widget: "word" }), {
        ...{ recalled: true, limit: 10, random: 4, keys: ["notes"], reply: "404 page not found" },
        ...{ widgets: 1, hasSession: true, tabs: 0, servers: 0, nodes: 0 },
      });
      const log = async () => (await fresh.call("plugins.logs", { pluginId: "heirloom" })).lines;
      await until(async () => (await log()).some(({ message }) => message === "heard the bell"));
    });
  });
}
