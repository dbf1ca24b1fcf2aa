// Lists and totals come from indexes and running counts. Here they are held against the rows themselves.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { put } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const FILTERS = [
  [{}, () => true],
  [{ pinned: true }, (row) => row.pinned],
  [{ pinned: false, hasBoard: true }, (row) => !row.pinned && row.hasBoard],
  [{ hasBoard: false, excludeCron: true }, (row) => !row.hasBoard && row.classification !== "cron"],
  [{ boardFace: "dashboard" }, (row) => row.boardFace === "dashboard"],
  [{ createdBy: "guest" }, (row) => row.createdBy === "guest"],
  [{ agentId: "Other", createdBy: "operator" }, (row) => row.agentId === "other" && row.createdBy === "operator"],
  [{ spawnedBy: "agent:main:main" }, (row) => row.parentSessionKey === "agent:main:main"],
  [{ label: "Étape 8" }, (row) => row.label === "Étape 8"],
  [{ search: " éTAPE 1", activeMinutes: 60 }, (row) => row.label?.startsWith("Étape 1")],
  [{ search: "cron:" }, (row) => row.key.includes("cron:")],
];
let gateway;
let model;
let guest;
let rows;

/** Each trait comes round at its own pace, so that most mixtures occur. Resolves with its key unless it is deleted. */
async function addSession(number) {
  const isEvery = (period) => number % period === 0;
  const maker = number % 4 === 1 ? guest : gateway;
  const { key, sessionId } = await maker.call("sessions.create", {
    key: `${isEvery(6) ? "cron:" : ""}s${number}`,
    label: `Étape ${number}`,
    ...(isEvery(10) && { agentId: "other" }),
    ...(isEvery(8) && { parentSessionKey: "main" }),
  });
  if (isEvery(3)) await put(gateway, key, "note");
  if (number % 10 === 1 || number % 10 === 2) await new Conversation(gateway, key).ask("Hello");
  const boardFace = isEvery(9) ? "dashboard" : "chat";
  await gateway.call("sessions.patch", {
    key,
    expectedSessionId: sessionId,
    pinned: isEvery(5) || number === 12,
    archived: isEvery(7),
    boardFace,
  });
  if (isEvery(21)) await gateway.call("sessions.reset", { key });
  if (!isEvery(11)) return key;
  await gateway.call("sessions.delete", { key });
}

before(async () => {
  model = await Model.start();
  gateway = await Gateway.start({ config: model.config });
  guest = await gateway.connect(
    await gateway
      .call("tokens.create", { name: "guest", scopes: ["operator.sessions.write"] })
      .then(({ token }) => ({ token })),
  );
  const keys = await Promise.all(Array.from({ length: 60 }, (_, number) => addSession(number)));
  rows = await Promise.all(["main", ...keys.filter(Boolean)].map((key) => new Conversation(gateway, key).row()));
});
after(() => Promise.all([gateway.stop(), model.stop()]));

const keysOf = (sessions) => sessions.map(({ key }) => key);
const placeOf = (row) => [row.pinnedAt ?? 0, row.updatedAt];

async function walk(params, next) {
  const pages = [await gateway.call("sessions.list", params)];
  while (pages.at(-1).hasMore) pages.push(await gateway.call("sessions.list", { ...params, ...next(pages.at(-1)) }));
  return pages;
}

test("each filter finds its sessions, in order and with their count, by offset and by cursor", async () => {
  for (const [filter, matches] of FILTERS) {
    for (const archived of [false, true, "all"]) {
      const params = { ...filter, archived, limit: 7 };
      const wanted = rows.filter((row) => matches(row) && [row.archived, "all"].includes(archived));
      const places = wanted.map(placeOf).sort((a, b) => b[0] - a[0] || b[1] - a[1]);
      for (const next of [(page) => ({ offset: page.nextOffset }), (page) => ({ cursor: page.nextCursor })]) {
        const pages = await walk(params, next);
        const found = pages.flatMap((page) => page.sessions);
        assert.deepEqual(keysOf(found).sort(), keysOf(wanted).sort(), JSON.stringify(params));
        assert.deepEqual(found.map(placeOf), places, JSON.stringify(params));
        for (const page of pages) assert.equal(page.totalCount, wanted.length, JSON.stringify(params));
      }
    }
  }
  await assert.rejects(gateway.call("sessions.list", { cursor: "7" }), /cursor: give the nextCursor/);
});

test("a later page of a filter that no session fits is empty", async () => {
  for (const filter of [{ spawnedBy: "agent:main:main" }, { label: "Étape 8" }]) {
    const page = await gateway.call("sessions.list", { ...filter, activeOnly: true, offset: 1 });
    assert.deepEqual([page.sessions, page.totalCount, page.hasMore], [[], 0, false]);
  }
});

test("the totals of events are the sums of the sessions that remain, for everyone and for one person", async () => {
  for (const client of [gateway, guest]) {
    const { sessions, sessionCount, totals } = await client.call("events.sessions");
    const times = sessions.map(({ session }) => session.updatedAt);
    assert.deepEqual(
      times,
      times.toSorted((a, b) => b - a),
    );
    assert.equal(sessions.length, sessionCount);
    assert.ok(totals.tokens > 0);
    for (const [name, total] of Object.entries(totals)) {
      assert.equal(
        total,
        sessions.reduce((sum, { counts }) => sum + counts[name], 0),
        name,
      );
    }
  }
});

test("a cursor keeps its place when a later session moves to the top", async () => {
  const params = { pinned: false, limit: 5 };
  const first = await gateway.call("sessions.list", params);
  const second = () => gateway.call("sessions.list", { ...params, cursor: first.nextCursor });
  const keys = keysOf((await second()).sessions);
  await gateway.call("sessions.patch", { key: keys[0], unread: true });
  assert.deepEqual(keysOf((await second()).sessions).slice(0, 4), keys.slice(1));
});

test("a reset forgets all but a session's last hundred runs", async () => {
  const chat = await Conversation.start(gateway);
  const runIds = [];
  while (runIds.length < 102) {
    runIds.push((await chat.send("Hello")).runId);
    await chat.abort();
  }
  await gateway.call("sessions.reset", { key: chat.key });
  const wait = (index) => gateway.call("agent.wait", { runId: runIds[index] });
  await assert.rejects(wait(1), /no such run/);
  assert.equal((await wait(2)).runId, runIds[2]);
});
