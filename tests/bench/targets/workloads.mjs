// The loads that both gateways get. Each checks that a reply holds what was asked for.
import assert from "node:assert/strict";
import { decide, html, put } from "../../support/content.mjs";
import { KB, surface, table } from "../documents.mjs";
import { persist } from "../peer.mjs";
import { settle } from "../processes.mjs";
import { inParallel, median } from "../timing.mjs";
import { loop, PHASE_MS } from "./run.mjs";

const CONNECTIONS = 16;
const FULL_BOARD = 48;
const VIEWERS = 200;
const SESSIONS = 1000;
/** OpenClaw allows 30 switches a minute, refused ones included. */
const SWITCHES = 6;
const PATIENCE_MS = 60_000;

const page = (bytes = 4 * KB) => html(table(bytes));
const a2ui = () => surface(20);

/** An operation that replaces the one widget of a new session. */
async function writer(run, client, content) {
  const sessionKey = await run.session(client);
  let latest = 0;
  return async () => {
    const { revision } = await put(client, sessionKey, "w", content());
    assert.ok(revision > latest, "the widget's revision did not advance");
    latest = revision;
  };
}

async function fullBoard(run, client) {
  const sessionKey = await run.session(client);
  for (let index = 0; index < FULL_BOARD; index++) await put(client, sessionKey, `w${index}`, page());
  return sessionKey;
}

async function aloneAndTogether(run, name, operationOf) {
  await run.measure(name, await operationOf(await run.connect()));
  run.disconnect();
  const clients = await run.connectMany(CONNECTIONS);
  await run.measure(`${name}.x${CONNECTIONS}`, ...(await Promise.all(clients.map(operationOf))));
}

/** So that neither lazy loading nor a JIT compiler is measured. */
async function warmUp(run) {
  const client = await run.connect();
  const sessionKey = await run.session(client);
  const writeAndRead = () => put(client, sessionKey, "w", page()).then(() => client.call("board.get", { sessionKey }));
  await loop([writeAndRead], 2 * PHASE_MS);
}

function putSmall(run) {
  return aloneAndTogether(run, "put", (client) => writer(run, client, page));
}

async function putLarge(run) {
  await run.measure("put200k", await writer(run, await run.connect(), () => page(200 * KB)));
}

async function get(run) {
  const sessionKey = await fullBoard(run, await run.connect());
  await aloneAndTogether(run, "get", (client) => async () => {
    const { widgets } = await client.call("board.get", { sessionKey });
    assert.equal(widgets.filter((widget) => widget.viewTicket).length, FULL_BOARD);
  });
}

/** The last widget goes to the front, which shifts all the others. */
async function move(run) {
  const client = await run.connect();
  const sessionKey = await fullBoard(run, client);
  let moves = 0;
  await run.measure("move", async () => {
    const name = `w${FULL_BOARD - 1 - (moves++ % FULL_BOARD)}`;
    const ops = [{ kind: "widget_move", name, position: 0 }];
    const { widgets } = await client.call("board.update", { sessionKey, ops });
    assert.equal(widgets.find((widget) => widget.name === name).position, 0);
  });
}

async function fanout(run) {
  const client = await run.connect();
  const sessionKey = await run.session(client);
  const viewers = await run.connectMany(VIEWERS, { scopes: ["operator.read"] });
  let [revision, waiting, allHeard] = [0];
  for (const viewer of viewers) {
    viewer.onEvent = ({ event, payload }) => {
      if (event !== "board.changed" || payload.sessionKey !== sessionKey || payload.revision <= revision) return;
      if (waiting.delete(viewer) && waiting.size === 0) allHeard(performance.now());
    };
  }
  await run.measure("fanout", async () => {
    waiting = new Set(viewers);
    const heard = new Promise((resolve) => {
      allHeard = resolve;
    });
    const board = await client.call("board.widget.put", { sessionKey, name: "w", content: page() });
    const timer = setTimeout(allHeard, PATIENCE_MS);
    const endedAt = await heard;
    clearTimeout(timer);
    assert.ok(endedAt, `${waiting.size} viewers heard nothing`);
    revision = board.revision;
    return { endedAt };
  });
}

async function feed(run) {
  const owner = await run.connect();
  const sessionKey = await run.session(owner);
  const widget = await put(owner, sessionKey, "w", page(), { declared: { tools: ["health"] } });
  if (widget.grantState === "pending") await decide(owner, sessionKey, widget);
  const [{ viewTicket: ticket }] = (await owner.call("board.get", { sessionKey })).widgets;
  await aloneAndTogether(run, "feed", (client) => async () => {
    assert.equal((await client.call("board.data.read", { ticket, bindingId: "health" })).ok, true);
  });
}

async function putA2ui(run) {
  await run.measure("a2ui", await writer(run, await run.connect(), a2ui));
}

/** From the switch of the canvas plugin that is accepted until a put shows it. */
async function toggle(run) {
  let client = await run.connect();
  const sessionKey = await run.session(client);
  async function call(method, params) {
    if (client.socket.readyState !== client.socket.OPEN) client = await run.connect();
    return client.call(method, params);
  }
  const acceptsA2ui = () =>
    put({ call }, sessionKey, "w", a2ui()).then(
      () => true,
      (error) => (error.code === "INVALID_REQUEST" ? false : Promise.reject(error)),
    );
  const times = { off: [], on: [] };
  for (let count = 0; count < SWITCHES; count++) {
    const enabled = count % 2 === 1;
    const began = await persist(2000, async () => {
      const now = performance.now();
      await call("plugins.setEnabled", { pluginId: "canvas", enabled });
      return now;
    });
    await persist(5, async () => (await acceptsA2ui()) === enabled);
    times[enabled ? "on" : "off"].push(performance.now() - began);
    await settle(run.pid, 3000);
  }
  Object.assign(run.figures, { "toggle.off": median(times.off), "toggle.on": median(times.on) });
}

async function list(run) {
  const client = await run.connect();
  await inParallel(SESSIONS - run.sessions, CONNECTIONS, () => run.session(client));
  // OpenClaw refuses to list until it has caught up with a burst of new sessions.
  await settle(run.pid, 30_000);
  await persist(1000, () => client.call("sessions.list", { limit: SESSIONS }));
  for (const limit of [100, SESSIONS]) {
    await run.measure(`list${limit}`, async () => {
      assert.equal((await client.call("sessions.list", { limit })).sessions.length, limit);
    });
  }
}

/** The list is last, so that its thousand sessions weigh on no other. */
export const WORKLOADS = [warmUp, putSmall, putLarge, get, move, fanout, feed, putA2ui, toggle, list];
