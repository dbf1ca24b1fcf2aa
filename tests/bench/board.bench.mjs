// Times opening a board of 12 widgets, and a put until its new picture. It means most on a quiet machine.
// PEGBOARD_PEER, a shell command that serves OpenClaw (see peer.mjs), adds its figures from the same browser.
// Both get the same widgets, which tell the top page when they have painted. ROUNDS sets how often each is timed.
import { setTimeout as sleep } from "node:timers/promises";
import { signInLink } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";
import { Peer } from "./peer.mjs";
import { openTab } from "./tab.mjs";
import { median, using } from "./timing.mjs";

const WIDGETS = 12;
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const PATIENCE_MS = 120_000;
/** Lets the page finish what it does after painting, so that one round does not slow the next. */
const REST_MS = 500;
const KEY = "agent:main:bench";

const widget = (mark) => `<p class="metric">${mark}</p><svg width="160" height="40"></svg><script>
  for (let x = 0; x < 16; x++) document.querySelector("svg").innerHTML += '<rect x="' + x * 10 + '" width="8" height="' + (x * 7 % 40) + '"/>';
  requestAnimationFrame(() => setTimeout(() => top.postMessage({ painted: "${mark}", at: Date.now() }, "*")));
</script>`;

const COLLECTOR = `if (top === window) {
  const times = new Map();
  let wake;
  addEventListener("message", ({ data }) => {
    if (data?.painted && !times.has(data.painted)) times.set(data.painted, data.at);
    wake?.();
  });
  window.lastPaint = async (marks) => {
    while (!marks.every((mark) => times.has(mark))) await new Promise((resolve) => (wake = resolve));
    return Math.max(...marks.map((mark) => times.get(mark)));
  };
}`;

async function measure(tab, gateway, signIn, path) {
  const put = (index, mark) =>
    gateway.call("board.widget.put", {
      sessionKey: KEY,
      name: `w${index}`,
      content: { kind: "html", html: widget(mark) },
      placement: { size: "sm" },
    });
  async function paintOf(marks) {
    const expression = `lastPaint(${JSON.stringify(marks)})`;
    const late = sleep(PATIENCE_MS, {}, { ref: false });
    const { result } = await Promise.race([tab.send("Runtime.evaluate", { expression, awaitPromise: true }), late]);
    if (!result?.value) throw new Error(`${gateway.origin} did not paint ${marks}: ${result?.description}`);
    await sleep(REST_MS);
    return result.value;
  }
  const marks = Array.from({ length: WIDGETS }, (_, index) => `first ${index}`);
  async function open(url, isCold) {
    await tab.send("Page.navigate", { url: "about:blank" });
    if (isCold) await tab.send("Network.clearBrowserCache");
    await sleep(REST_MS);
    const began = Date.now();
    await tab.send("Page.navigate", { url });
    return (await paintOf(marks)) - began;
  }

  await gateway.call("sessions.create", { key: KEY });
  await gateway.call("sessions.patch", { key: KEY, boardFace: "dashboard", boardPresentation: "expanded" });
  for (const [index, mark] of marks.entries()) await put(index, mark);
  await open(await signIn());
  const times = { cold: [], warm: [], put: [] };
  for (let round = 0; round < ROUNDS; round++) {
    times.cold.push(await open(gateway.origin + path, true));
    times.warm.push(await open(gateway.origin + path, false));
  }
  for (let round = 0; round < 2 * ROUNDS; round++) {
    const began = Date.now();
    await put(round % WIDGETS, `again ${round}`);
    times.put.push((await paintOf([`again ${round}`])) - began);
  }
  await tab.send("Page.navigate", { url: "about:blank" });
  return Object.fromEntries(Object.entries(times).map(([name, values]) => [name, median(values)]));
}

const tab = await openTab(1920, 1400);
let ours;
let theirs;
try {
  await tab.send("Page.enable");
  await tab.send("Page.addScriptToEvaluateOnNewDocument", { source: COLLECTOR });
  ours = await using(Gateway.start(), (gateway) => measure(tab, gateway, () => signInLink(gateway, KEY), `/s/${KEY}`));
  if (process.env.PEGBOARD_PEER) {
    const path = "/dashboard/main/bench";
    const onPeer = (peer) => measure(tab, peer, () => `${peer.origin}${path}#token=${peer.token}`, path);
    theirs = await using(Model.start(), (model) => using(Peer.start(process.env.PEGBOARD_PEER, model), onPeer));
  }
} finally {
  await tab.close();
}

console.log("| Figure, median | Pegboard | OpenClaw | Ratio | Goal | |\n|---|---|---|---|---|---|");
for (const [what, name, goal] of [
  [`Navigation to ${WIDGETS} painted widgets, cold cache`, "cold", 4],
  [`Navigation to ${WIDGETS} painted widgets, warm cache`, "warm", 4],
  ["A put to its new picture", "put", 2],
]) {
  const times = theirs && theirs[name] / ours[name];
  const beside = theirs ? [`${theirs[name]} ms`, `${times.toFixed(1)}x`] : ["", ""];
  const verdict = theirs ? (times >= goal ? "met" : "MISSED") : "";
  console.log(`| ${[what, `${ours[name]} ms`, ...beside, `${goal}x`, verdict].join(" | ")} |`);
  if (verdict === "MISSED") process.exitCode = 1;
}
