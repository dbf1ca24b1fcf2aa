// Kinds of work that a gateway is killed in the middle of. `step` does a little more of it and remembers what was
// acknowledged; `check` holds a restarted gateway to that. What was under way at the kill may or may not be there.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { html, put } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { assistant, chain, jsonl, SESSIONS, user, writeFiles } from "../support/openclaw-state.mjs";
import { PACKAGE, query } from "./support.mjs";

/** A number that only rises, of which the gateway must hold the last acknowledged or the one after. */
class Counter {
  acknowledged = 0;

  async raise(write) {
    await write(this.acknowledged + 1);
    this.acknowledged++;
  }

  expect(found, what) {
    assert([0, 1].includes(found - this.acknowledged), `${what}: ${found}, after ${this.acknowledged} acknowledged`);
    this.acknowledged = found;
  }
}

export function puts(gateway, sessionKey, bytes) {
  const count = new Counter();
  const page = (n) => `<p>${n}</p>`.padEnd(bytes, `${n} `);
  return {
    step: () => count.raise((n) => put(gateway, sessionKey, "w", html(page(n)))),
    async check() {
      const { revision, frameUrl } = await gateway.widget(sessionKey, "w");
      count.expect(revision, "a widget's revision");
      assert((await (await gateway.fetch(frameUrl)).text()).includes(page(revision)), "its document is whole");
    },
  };
}

export function sessions(gateway) {
  const count = new Counter();
  return {
    step: () => count.raise((n) => gateway.call("sessions.create", { key: `agent:made:${n}` })),
    check: async () => count.expect((await gateway.call("sessions.list", { agentId: "made" })).totalCount, "sessions"),
  };
}

/** Sends two messages at a time, so that one is queued behind a run. */
export function runs(gateway) {
  let [chat, sent, answered] = [];
  const begin = () => ([chat, sent, answered] = [new Conversation(gateway, `agent:main:${randomUUID()}`), [], []]);
  begin();
  return {
    async step() {
      const asked = [];
      for (const text of [randomUUID(), randomUUID()]) {
        asked.push([text, (await chat.send(text)).runId]);
        sent.push(text);
      }
      for (const [text, runId] of asked) {
        assert.equal((await gateway.call("agent.wait", { runId })).status, "ok");
        answered.push(text);
      }
    },
    async check() {
      // A run that showed as running and was not would never come to rest.
      if (await chat.row()) await chat.rest();
      const { messages } = await chat.history({ limit: 1_000 });
      const times = (text) => messages.filter(({ content }) => content[0]?.text === text).length;
      for (const text of [...sent, ...answered.map((text) => `You said ${text}`)]) assert.equal(times(text), 1, text);
      begin();
    },
  };
}

/** Installs ever newer versions of one plugin, and adds to its storage through each. */
export function installs(gateway, folder, sessionKey) {
  const [version, notes] = [new Counter(), new Counter()];
  execFileSync("tar", ["-xzmf", PACKAGE, "-C", folder]);
  const manifest = fs.readFileSync(join(folder, "plugin.toml"), "utf8");
  const ticket = async () => (await gateway.widget(sessionKey, "notes")).viewTicket;
  return {
    async step() {
      await version.raise(async (n) => {
        fs.writeFileSync(join(folder, "plugin.toml"), manifest.replace('"1.0.0"', `"1.0.${n}"`));
        const { digest } = await gateway.call("plugins.inspect", { source: { from: "path", path: folder } });
        await gateway.call("plugins.install", { digest });
      });
      await put(gateway, sessionKey, "notes", undefined, { declared: { tools: ["heirloom.add", "heirloom.notes"] } });
      const add = { ticket: await ticket(), action: "heirloom.add", params: { text: "n" } };
      await notes.raise(() => gateway.call("board.action", add));
    },
    async check() {
      const { plugin } = await gateway.call("plugins.show", { pluginId: "heirloom" });
      assert.equal(plugin.state, "enabled", plugin.error);
      version.expect(Number(plugin.version.split(".")[2]), "the plugin's version");
      const packages = fs.readdirSync(join(gateway.stateDir, "plugins/packages"));
      assert(packages.includes(`${plugin.digest}.tar.gz`));
      assert.equal(packages.length, plugin.previousVersion ? 2 : 1, packages.join());
      const stored = await gateway.call("board.data.read", { ticket: await ticket(), bindingId: "heirloom.notes" });
      notes.expect(stored.length, "the plugin's notes");
    },
  };
}

/** Enough sessions for several transactions. */
const IMPORTED = 700;

/** `begin` makes a new source once the last is in; each step tries that one again. */
export function imports(gateway, folder) {
  const names = [];
  let isDone = true;
  const source = () => ({ name: names.at(-1), folder: join(folder, names.at(-1)) });
  const sessionsIn = async () =>
    (await gateway.call("sessions.list", { agentId: `main@${names.at(-1)}`, limit: 1 })).totalCount;
  return {
    /** How often a kill left one partly in. */
    interrupted: 0,
    begin() {
      if (!isDone) return false;
      names.push(`source-${names.length}`);
      const ids = Array.from({ length: IMPORTED }, () => randomUUID());
      const index = Object.fromEntries(ids.map((sessionId, n) => [`agent:main:${n}`, { sessionId, updatedAt: 1 }]));
      const files = ids.map((id) => [`${id}.jsonl`, jsonl(chain([user("Question"), assistant("Answer")]))]);
      writeFiles(join(source().folder, SESSIONS), { "sessions.json": index, ...Object.fromEntries(files) });
      isDone = false;
      return true;
    },
    async partlyIn() {
      for (let looks = 0; looks < 100_000 && (await sessionsIn()) === 0; looks++);
    },
    async step() {
      if (isDone) return "done";
      assert.deepEqual((await gateway.call("sources.import", source())).problems, []);
      isDone = true;
    },
    async check() {
      const found = await sessionsIn();
      if (isDone) assert.equal(found, IMPORTED);
      else if (found > 0 && found < IMPORTED) this.interrupted++;
    },
    /** Every session of every source has its two messages, once. */
    checkAll() {
      const counts =
        "SELECT count(*) n FROM messages JOIN sessions s ON s.id = session WHERE key LIKE '%@%' GROUP BY key";
      const [found] = query(gateway.stateDir, `SELECT n, count(*) FROM (${counts}) GROUP BY n`);
      assert.deepEqual(found, [[2, names.length * IMPORTED]]);
    },
  };
}
