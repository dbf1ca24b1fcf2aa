// Each page of the web app, from a navigation with a warm cache, and from a click, until its content is painted.
// The gateway holds what doors.bench.mjs times, small and then large. PEGBOARD_PEER adds OpenClaw's like pages.
import { setTimeout as sleep } from "node:timers/promises";
import { signInLink } from "../support/browser.mjs";
import { Stage, startGateway, startModel } from "./doors/stage.mjs";
import { Peer } from "./peer.mjs";
import { settle } from "./processes.mjs";
import { openTab } from "./tab.mjs";
import { figure, printTable } from "./table.mjs";
import { median, using } from "./timing.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 3);
const PATIENCE_MS = 30_000;
/** Lets the page finish what it does after painting, so that one round does not slow the next. */
const REST_MS = 100;
/** How many times as fast as OpenClaw's a page must be. */
const GOAL = 2;
const NOT_IN_SIDEBAR = /^\/(s\/|audit)/;

/** A page's name, its path, text that only its data can bring, and OpenClaw's path. */
const pagesOf = ({ chat, history }) => [
  ["A chat", `/s/${chat}`, "churn fell", `/chat/main/${chat.split(":").at(-1)}`],
  ["A long chat", `/s/${history}`, "exec"],
  ["Dashboards", "/dashboards", "widget"],
  ["Agents", "/agents", "Region"],
  ["Activity", "/activity", "exec"],
  ["Inbox", "/inbox", "api.example.com"],
  ["Schedules", "/schedules", "Job 1", "/automations"],
  ["Usage", "/usage", "mock-model"],
  ["Plugins", "/plugins", "Canvas", "/settings/plugins"],
  ["MCP servers", "/mcp-servers", "probe"],
  ["Devices", "/devices", "Desk ", "/settings/devices"],
  ["People", "/people", "script-"],
  ["Audit log", "/audit", "script-"],
];

/** Runs in every page. Resolves with the time of the first paint after `main` has the text. */
function watch() {
  const hasText = (text) => document.querySelector("main")?.textContent.includes(text);
  globalThis.painted = async (text) => {
    while (!hasText(text)) await new Promise(requestAnimationFrame);
    await new Promise(setTimeout);
    return Date.now();
  };
}

/** Runs in the page. Follows the sidebar's link, from a page that shows none of the others' content. */
async function follow(path, text) {
  const click = (href) => document.querySelector(`nav a[href="${href}"]`).click();
  click("/settings");
  await painted("Settings");
  await new Promise((resolve) => setTimeout(resolve, 50));
  const began = Date.now();
  click(path);
  return (await painted(text)) - began;
}

async function evaluate(tab, expression) {
  const late = sleep(PATIENCE_MS, {}, { ref: false });
  const { result } = await Promise.race([tab.send("Runtime.evaluate", { expression, awaitPromise: true }), late]);
  if (typeof result?.value !== "number") throw new Error(`no paint for ${expression.slice(-100)}`);
  await sleep(REST_MS);
  return result.value;
}

async function navigate(tab, url, text) {
  await tab.send("Page.navigate", { url: "about:blank" });
  const began = Date.now();
  await tab.send("Page.navigate", { url });
  return (await evaluate(tab, `painted(${JSON.stringify(text)})`)) - began;
}

/** A page that never shows its content fails the benchmark, but the others are still timed. */
async function medianOf(name, time) {
  const samples = [];
  try {
    while (samples.length < ROUNDS) samples.push(await time());
    return median(samples);
  } catch (error) {
    console.error(`${name}: ${error.message}`);
    process.exitCode = 1;
    return Number.NaN;
  }
}

/** Resolves with each page's `{navigation, click}`, both lists by size. OpenClaw is only navigated, at the large size. */
async function measure(tab, gateway) {
  const [stage, isPeer, times] = [new Stage(gateway), gateway instanceof Peer, {}];
  for (const step of isPeer ? [1] : [0, 1]) {
    await tab.send("Page.navigate", { url: "about:blank" });
    await settle(gateway.process.pid, 15_000);
    await stage.furnish(step);
    if (!isPeer) await stage.furnishRest();
    await settle(gateway.process.pid, 15_000);
    const [[, , chatText, chatPath]] = pagesOf(stage);
    const peerLink = `${gateway.origin}${chatPath}#token=${gateway.token}`;
    await navigate(tab, isPeer ? peerLink : await signInLink(gateway, stage.chat), chatText).catch(console.error);
    for (const [name, ownPath, text, peerPath] of pagesOf(stage)) {
      const path = isPeer ? peerPath : ownPath;
      if (!path) continue;
      times[name] ??= { navigation: [], click: [] };
      times[name].navigation.push(await medianOf(name, () => navigate(tab, gateway.origin + path, text)));
      const click = () => evaluate(tab, `(${follow})(...${JSON.stringify([path, text])})`);
      if (!isPeer && !NOT_IN_SIDEBAR.test(path)) times[name].click.push(await medianOf(name, click));
    }
  }
  return times;
}

const tab = await openTab(1360, 900);
const command = process.env.PEGBOARD_PEER;
try {
  await tab.send("Page.enable");
  await tab.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${watch})()` });
  await using(startModel(), async (model) => {
    const ours = await using(startGateway(model), (gateway) => measure(tab, gateway));
    const theirs = command ? await using(Peer.start(command, model), (peer) => measure(tab, peer)) : {};
    const rows = Object.entries(ours).map(([name, { navigation, click }]) => {
      const own = [navigation, click].map((bySize) => bySize.map(figure).join(" / "));
      if (!theirs[name]) return [name, ...own, "", ""];
      const [peerMs] = theirs[name].navigation;
      const times = peerMs / navigation.at(-1);
      if (times < GOAL) process.exitCode = 1;
      return [name, ...own, figure(peerMs), `${figure(times)}x${times < GOAL ? ", MISSED" : ""}`];
    });
    printTable(["Median, ms", "Navigation, small / large", "Click", "OpenClaw, large", "Times as fast"], rows);
  });
} finally {
  await tab.close();
}
