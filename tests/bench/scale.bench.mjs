// Times a store of 100,000 sessions, 10,000 boards and a million events, in turns with one a hundredth of its size.
import assert from "node:assert/strict";
import { html, put } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";
import { residentMiB, settle } from "./processes.mjs";
import { boardKey, fill } from "./scale/fill.mjs";
import { figure, printTable } from "./table.mjs";
import { median, repeat, timed } from "./timing.mjs";

const SIZES = [1000, Number(process.argv[2] ?? 100_000)];
const ROUNDS = 15;
const GOAL_RATIO = 2;
/** Less than a person notices. */
const GOAL_MS = 100;
const GOAL_MIB = 50;
const SIDEBAR = { limit: 50, archived: false, excludeSubagents: true, excludeCron: true };
const DOCUMENT = html("x".repeat(4096));

/** With an answer of the same size in both stores, whose cost must not follow the store's. */
const STEADY = {
  "A page of sessions": (store) => store.list({}, 100),
  "The sidebar's page": (store) => store.list(SIDEBAR, 50),
  "A limited person's page": (store) => store.list({ limit: 50 }, 50, store.guest),
  "The fifth page, by offset": (store) => store.list({ offset: 400 }, 100),
  "The middle page, by cursor": (store) => store.list({ cursor: store.middle }, 100),
  "Opening a board": (store) => store.open(),
  "A put of 4 KB": (store) => put(store.gateway, store.nextBoard(), "revenue", DOCUMENT),
  "What the app reads on load": (store) =>
    Promise.all([store.list(SIDEBAR, 50), store.open(), store.call("health"), store.call("sources.list")]),
  "The gallery's first page": (store) => store.call("board.list"),
  "The agents' cards": (store) => store.call("agents.cards"),
  "The feed's page and totals": (store) => Promise.all([store.call("events.list"), store.call("events.sessions")]),
  "Switching a plugin off and on": async (store) => {
    for (const enabled of [false, true]) await store.call("plugins.setEnabled", { pluginId: "website", enabled });
  },
};

/** These pass over an index, or have more to tell in the larger store. */
const GROWING = {
  "The middle page, by offset": (store) => store.list({ offset: store.size / 2 }, 100),
  "Searching the sessions": (store) => store.list({ limit: 50, search: "region 77" }),
  "The same, for one letter": (store) => store.list({ limit: 50, search: "r" }, 50),
  "Searching the gallery": (store) => store.call("board.list", { search: "churn 77" }),
  "The palette": (store) => store.call("board.find", { search: "churn 77" }),
  "What waits for a decision": (store) => store.call("inbox.list"),
  "The widgets that a plugin affects": (store) => store.call("plugins.impact", { pluginId: "taskboard" }),
};

class Store {
  #turn = 0;

  constructor(gateway, size) {
    Object.assign(this, { gateway, size });
  }

  call(method, params) {
    return this.gateway.call(method, params);
  }

  async list(params, count, client = this.gateway) {
    const page = await client.call("sessions.list", params);
    assert.equal(page.count, count ?? Math.min(params.limit, page.totalCount));
    return page;
  }

  /** All over the store, so that the larger has none of them in its cache. */
  nextBoard() {
    return boardKey((7919 * this.#turn++) % (this.size / 10));
  }

  async open() {
    const sessionKey = this.nextBoard();
    const [{ widgets }] = await Promise.all([
      this.call("board.get", { sessionKey }),
      this.call("sessions.describe", { key: sessionKey }),
      this.call("chat.history", { sessionKey }),
    ]);
    const frames = widgets.filter(({ frameUrl }) => frameUrl).map(({ frameUrl }) => this.gateway.fetch(frameUrl));
    for (const response of await Promise.all(frames)) assert.match(await response.text(), /<p>|xxx/);
  }

  async start() {
    await this.gateway.halt();
    return timed(() => this.gateway.serve().then(() => this.call("board.get", { sessionKey: this.nextBoard() })));
  }
}

/** Resolves with each store's median. They take turns, so that both meet the same machine. */
async function medians(stores, sample) {
  const samples = stores.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, store] of stores.entries()) samples[index].push(await sample(store));
  }
  return samples.map((all) => median(all.flat()));
}

const rows = [];

function record(what, unit, [small, large], goal, isMet) {
  const ratio = `${figure(large / small)}x`;
  rows.push([what, `${figure(small)} ${unit}`, `${figure(large)} ${unit}`, ratio, isMet ? goal : `${goal}, MISSED`]);
  if (!isMet) process.exitCode = 1;
}

function recordRatio(what, [small, large]) {
  record(what, "ms", [small, large], `${GOAL_RATIO}x`, large <= GOAL_RATIO * small);
}

async function recordMemory(what, stores) {
  const pids = stores.map(({ gateway }) => gateway.process.pid);
  await Promise.all(pids.map((pid) => settle(pid, 30_000)));
  const both = pids.map(residentMiB);
  record(what, "MiB", both, `${GOAL_MIB} MiB`, both[1] < GOAL_MIB);
}

const stores = [];
try {
  for (const size of SIZES) {
    const store = new Store(await Gateway.start(), size);
    stores.push(store);
    const ms = await timed(async () => Object.assign(store, { token: await fill(store.gateway, size) }));
    console.log(`${figure(size)} sessions were filled in ${figure(ms / 1000)} s`);
  }
  recordRatio("Start to the first board", await medians(stores, (store) => store.start()));
  await recordMemory("Memory, idle", stores);
  for (const store of stores) {
    store.guest = await store.gateway.connect({ token: store.token });
    store.middle = (await store.list({ offset: store.size / 2 }, 100)).nextCursor;
  }
  for (const [what, work] of Object.entries(STEADY)) {
    recordRatio(what, await medians(stores, (store) => repeat(10, () => work(store))));
  }
  for (const [what, work] of Object.entries(GROWING)) {
    const both = await medians(stores, (store) => timed(() => work(store)));
    record(what, "ms", both, `${GOAL_MS} ms`, both[1] <= GOAL_MS);
  }
  await recordMemory("Memory, idle after all of this", stores);
  printTable(["Figure", ...SIZES.map((size) => `${figure(size)} sessions`), "Ratio", "Goal"], rows);
} finally {
  await Promise.all(stores.map(({ gateway }) => gateway.stop()));
}
