// A stream's frames a second on an animated 1280x720 page, and the time from a click to its picture, beside a bare
// DevTools client with a Chromium of its own. The two take turns. ROUNDS sets how many each gets.
import { EventEmitter, once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { serve } from "../stream/support.mjs";
import { Gateway } from "../support/gateway.mjs";
import { Viewer } from "../support/stream.mjs";
import { openTab } from "./tab.mjs";

const ROUNDS = Number(process.env.ROUNDS ?? 5);
const SIZE = { width: 1280, height: 720 };
const COUNTING_MS = 2000;
const CLICKS = 10;
/** Lets the last pictures of one step arrive before the next begins. */
const REST_MS = 100;
const LOADING_MS = 700;
const LEAST_SHARE = 0.9;
const MOST_ADDED_MS = 20;

const site = await serve({
  "/moving": `<body style="margin:0"><canvas id="c" width="1280" height="720"></canvas><script>
    const pen = c.getContext("2d");
    requestAnimationFrame(function draw(now) {
      pen.clearRect(0, 0, 1280, 720);
      for (let bar = 0; bar < 32; bar++) {
        pen.fillStyle = "hsl(" + bar * 11 + " 70% 55%)";
        pen.fillRect(bar * 40, 0, 32, 360 + 340 * Math.sin(now / 300 + bar));
      }
      requestAnimationFrame(draw);
    });</script>`,
  "/still": `<script>let hue = 0; onmousedown = () => document.documentElement.style.background = "hsl(" + (hue += 67) + " 70% 55%)"</script>`,
});

async function bareClient() {
  const tab = await openTab(SIZE.width, SIZE.height);
  const pictures = new EventEmitter();
  tab.on("Page.screencastFrame", ({ data, sessionId }) => {
    tab.send("Page.screencastFrameAck", { sessionId });
    pictures.emit("picture", Buffer.from(data, "base64"));
  });
  await tab.send("Page.enable");
  await tab.send("Emulation.setDeviceMetricsOverride", { ...SIZE, deviceScaleFactor: 1, mobile: false });
  await tab.send("Page.startScreencast", { format: "jpeg", quality: 80 });
  const mouse = (type) => tab.send("Input.dispatchMouseEvent", { type, x: 9, y: 9, button: "left", clickCount: 1 });
  return {
    pictures,
    go: (url) => tab.send("Page.navigate", { url }),
    click: () => ["mousePressed", "mouseReleased"].map(mouse),
    close: tab.close,
  };
}

async function streamClient() {
  const gateway = await Gateway.start({ config: `[browser]\nallow_private = ["${site.origin}"]` });
  const [{ kind }] = (await gateway.call("stream.panels")).panels;
  const viewer = await Viewer.open(gateway, { sessionKey: "main", panel: kind });
  viewer.send({ type: "resize", ...SIZE });
  return {
    pictures: viewer,
    go: (url) => viewer.send({ type: "navigate", url }),
    click: () => viewer.click(9, 9),
    close: () => gateway.stop(),
  };
}

async function measure({ pictures, go, click }, { rates, delays }) {
  await go(`${site.origin}/moving`);
  await sleep(LOADING_MS);
  let count = 0;
  const tally = () => count++;
  const counting = performance.now();
  pictures.on("picture", tally);
  await sleep(COUNTING_MS);
  pictures.off("picture", tally);
  rates.push((count * 1000) / (performance.now() - counting));

  await go(`${site.origin}/still`);
  await sleep(LOADING_MS);
  for (let clicks = 0; clicks < CLICKS; clicks++) {
    const began = performance.now();
    click();
    await once(pictures, "picture", { signal: AbortSignal.timeout(30_000) });
    delays.push(performance.now() - began);
    await sleep(REST_MS);
  }
}

const median = (values) => Number(values.toSorted((a, b) => a - b)[values.length >> 1].toFixed(1));
const clients = [await bareClient(), await streamClient()];
const samples = clients.map(() => ({ rates: [], delays: [] }));
try {
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, client] of clients.entries()) await measure(client, samples[index]);
  }
} finally {
  await Promise.all(clients.map((client) => client.close()));
  site.stop();
}
const [bare, stream] = samples.map(({ rates, delays }) => ({
  framesPerSecond: median(rates),
  clickMs: median(delays),
}));
console.table({ "bare DevTools": bare, stream });
const misses = [
  !(stream.framesPerSecond >= LEAST_SHARE * bare.framesPerSecond) && `under ${LEAST_SHARE * 100}% of the frames`,
  !(stream.clickMs <= bare.clickMs + MOST_ADDED_MS) && `over ${MOST_ADDED_MS} ms later after a click`,
].filter(Boolean);
for (const miss of misses) console.error(`Missed: the stream is ${miss}.`);
process.exitCode = misses.length > 0 ? 1 : 0;
