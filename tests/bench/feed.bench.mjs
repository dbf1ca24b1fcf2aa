// Searches a million imported events, then scrolls their feed while agents add 500 a second.
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launch, openBoard } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const EVENTS = Number(process.argv[2] ?? 1_000_000);
const SESSIONS = 100;
const EVENTS_PER_TURN = 8;
const GOAL_MS = 50;
const ARRIVALS_PER_SECOND = 500;
const AGENTS = 40;
const SECONDS_PER_PHASE = 5;
const CALLS_PER_RUN = 10;
/** A message, two model calls and an answer, and each tool call with its result. */
const EVENTS_PER_RUN = 4 + 2 * CALLS_PER_RUN;

let seed = 1;
/** From 20,000 words, a few of them common and most rare, as in any language. */
function words(count) {
  const word = () => {
    seed = (seed * 48271) % 2147483647;
    return `word${Math.floor(20_000 ** (seed / 2147483647))}`;
  };
  return Array.from({ length: count }, word).join(" ");
}

function turn(id, isMarked) {
  const text = (text) => [{ type: "text", text }];
  const reply = (content) => ({ role: "assistant", model: "some-model", usage: { input: 900, output: 40 }, content });
  const call = { type: "toolCall", id, name: "exec", arguments: { command: words(4) } };
  return [
    { role: "user", content: text(`the ${words(10)}${isMarked ? " needle" : ""}`) },
    reply([{ type: "thinking", thinking: `the ${words(10)}` }, call]),
    { role: "toolResult", toolCallId: id, toolName: "exec", isError: isMarked, content: text(`the ${words(20)}`) },
    reply([{ type: "thinking", thinking: words(5) }, ...text(`The **${words(2)}** ${words(10)}\n\n- \`${words(1)}\``)]),
  ];
}

/** As OpenClaw's legacy files. Only the very first turn has a needle and an error. */
function writeHistory(dir) {
  const folder = join(dir, "agents/main/sessions");
  mkdirSync(folder, { recursive: true });
  const [index, began] = [{}, Date.now() - 7 * 86_400_000];
  for (let session = 0; session < SESSIONS; session++) {
    const sessionId = `history-${session}`;
    const turns = Array.from({ length: Math.ceil(EVENTS / SESSIONS / EVENTS_PER_TURN) }, (_, n) =>
      turn(`call${n}`, session + n === 0),
    );
    const lines = turns.flat().map((message, n) => ({
      type: "message",
      id: `m${n}`,
      parentId: n > 0 ? `m${n - 1}` : null,
      timestamp: new Date(began + session * 60_000 + n).toISOString(),
      message,
    }));
    const all = [{ type: "session", version: 3, id: sessionId }, ...lines];
    writeFileSync(join(folder, `${sessionId}.jsonl`), all.map((line) => `${JSON.stringify(line)}\n`).join(""));
    index[`agent:main:${sessionId}`] = { sessionId, updatedAt: began + (session + 1) * 60_000 };
  }
  writeFileSync(join(folder, "sessions.json"), JSON.stringify(index));
}

async function timeSearches(gateway) {
  const { sessionKey } = (await gateway.call("events.list", { search: "needle" })).events[0];
  const searches = {
    "a word in one event": { search: "needle" },
    "a word in half of them": { search: "the" },
    "a rare word": { search: "word19000" },
    "three common words": { search: "the word1 word2" },
    "a common and a rare word": { search: "the word19000" },
    "a common word, oldest session": { search: "the", sessionKey },
    "a common word, errors only": { search: "the", filter: "errors" },
    "no word, errors only": { filter: "errors" },
  };
  const rows = {};
  for (const [what, params] of Object.entries(searches)) {
    const samples = [];
    let page;
    while (samples.length < 11) {
      const began = performance.now();
      page = await gateway.call("events.list", params);
      samples.push(performance.now() - began);
    }
    assert.ok(page.events.length > 0, what);
    samples.sort((a, b) => a - b);
    rows[what] = {
      found: page.events.length,
      "median, ms": +samples[5].toFixed(1),
      "worst, ms": +samples[10].toFixed(1),
    };
  }
  console.table(rows);
  return Object.values(rows).every((row) => row["median, ms"] < GOAL_MS);
}

/** Starts runs at a steady rate until it is told to stop. */
function keepAgentsBusy(gateway) {
  const [began, runsPerMs] = [performance.now(), (1.05 * ARRIVALS_PER_SECOND) / EVENTS_PER_RUN / 1000];
  let runs = 0;
  const timer = setInterval(() => {
    while (runs < (performance.now() - began) * runsPerMs) {
      gateway.call("chat.send", { sessionKey: `live-${runs++ % AGENTS}`, message: words(10) }).catch(() => {});
    }
  }, 10);
  return () => clearInterval(timer);
}

async function timeScrolling(gateway, browser, total) {
  const page = await openBoard(browser, gateway);
  await page.goto(`${gateway.origin}/activity`);
  const timeline = page.getByRole("region", { name: "Events" });
  await timeline.locator(".markdown").first().waitFor();
  const rest = keepAgentsBusy(gateway);
  await sleep(1000);
  const rows = {};
  const phases = { "following the end": 0, "scrolling back": -300, "scrolling forward": 300 };
  for (const [what, pixelsPerFrame] of Object.entries(phases)) {
    const [before, began] = [await total(), performance.now()];
    const { longTasks, frames, seen } = await timeline.evaluate(scroll, {
      pixelsPerFrame,
      ms: SECONDS_PER_PHASE * 1000,
    });
    rows[what] = {
      "arrivals a second": Math.round(((await total()) - before) / ((performance.now() - began) / 1000)),
      "rows drawn": seen,
      "frames a second": Math.round(frames / SECONDS_PER_PHASE),
      "tasks over 50 ms": longTasks.length,
      "longest, ms": Math.max(0, ...longTasks),
    };
  }
  rest();
  console.table(rows);
  const isMet = (row) =>
    row["tasks over 50 ms"] === 0 && row["arrivals a second"] >= ARRIVALS_PER_SECOND && row["rows drawn"] > 100;
  return Object.values(rows).every(isMet);
}

/** Runs in the page. */
async function scroll(timeline, { pixelsPerFrame, ms }) {
  const [longTasks, seen] = [[], new Set()];
  const observer = new PerformanceObserver((list) => longTasks.push(...list.getEntries().map((task) => task.duration)));
  observer.observe({ type: "longtask" });
  let frames = 0;
  for (const end = performance.now() + ms; performance.now() < end; frames++) {
    if (pixelsPerFrame) timeline.scrollBy(0, pixelsPerFrame);
    await new Promise(requestAnimationFrame);
    for (const row of timeline.querySelectorAll("[data-event]")) seen.add(row.dataset.event);
  }
  observer.disconnect();
  return { longTasks, frames, seen: seen.size };
}

const dir = mkdtempSync(join(tmpdir(), "pegboard-history-"));
const model = await Model.start();
const gateway = await Gateway.start({ config: model.config });
let browser;
model.respond = ({ last }) => {
  model.requests.length = gateway.admin.events.length = 0;
  const tools = Array(CALLS_PER_RUN).fill({ name: "read", args: { path: "." } });
  return last.role === "user" ? { tools } : { text: [`The **${words(2)}** ${words(20)}`] };
};
try {
  const total = async () => (await gateway.call("events.sessions", { limit: 0 })).totals.events;
  writeHistory(dir);
  const began = performance.now();
  const seconds = () => ((performance.now() - began) / 1000).toFixed(1);
  const { code, stderr } = await gateway.cli(["import", "openclaw", dir]);
  assert.equal(code, 0, stderr);
  assert.ok((await total()) >= EVENTS);
  console.log(`${await total()} events were imported in ${seconds()} s`);
  while ((await gateway.call("events.list", { search: "needle" })).unindexed) await sleep(200);
  console.log(`All could be searched after ${seconds()} s`);

  const isSearchMet = await timeSearches(gateway);
  browser = await launch(["--no-proxy-server"]);
  const isScrollMet = await timeScrolling(gateway, browser, total);
  assert.ok(isSearchMet, `a search took ${GOAL_MS} ms or more`);
  assert.ok(isScrollMet, `a task took over ${GOAL_MS} ms, or the feed had too little to do`);
} finally {
  await Promise.all([browser?.close(), gateway.stop()]);
  await model.stop();
  rmSync(dir, { recursive: true, force: true });
}
