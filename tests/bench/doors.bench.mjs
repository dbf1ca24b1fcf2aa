// Every feature through every interface that offers it, on a small input and on a large one. It needs Linux.
// PEGBOARD_PEER and PEGBOARD_PEER_CLI add OpenClaw wherever it has the feature. An argument picks features by name.
//
// A feature is `[name, the count in SIZES that it grows with, "both" or "ours", prepare]`. `prepare(stage)` gives:
// - its requests, as doors/doors.mjs describes, and the `sessionKey` of its tool
// - `expect`: text that every answer must hold
// - `before`: what must happen, untimed, before each request
import { BOARD_FEATURES } from "./doors/boards.mjs";
import { DOORS, PEER_DOORS } from "./doors/doors.mjs";
import { GATEWAY_FEATURES } from "./doors/gateway.mjs";
import { SESSION_FEATURES } from "./doors/sessions.mjs";
import { SIZES, Stage, startGateway, startModel } from "./doors/stage.mjs";
import { Peer } from "./peer.mjs";
import { settle } from "./processes.mjs";
import { figure, printTable } from "./table.mjs";
import { median, using } from "./timing.mjs";

/** OpenClaw takes 30 of some requests a minute, which both sizes must fit in. */
const SAMPLES = { warmUp: 4, least: 3, most: 11 };
const BUDGET_MS = 150;
/** A request that is not this many times as fast as OpenClaw's is listed, worst first. Only a wrong answer fails. */
const IDEAL = 10;
const STEPS = ["small", "large"];

const wanted = new RegExp(process.argv[2] ?? "", "i");
const features = [...BOARD_FEATURES, ...SESSION_FEATURES, ...GATEWAY_FEATURES].filter(([name]) => wanted.test(name));
const failures = [];

async function timeDoor(gateway, { before, expect }, { ask, isSlow }) {
  async function sample(most, least) {
    const [samples, deadline] = [[], performance.now() + BUDGET_MS];
    while (samples.length < least || (samples.length < most && performance.now() < deadline)) {
      await before?.();
      const began = performance.now();
      const answer = await ask();
      samples.push(performance.now() - began);
      const text = typeof answer === "string" ? answer : JSON.stringify(answer);
      if (!text.includes(expect)) throw new Error(`the answer lacks "${expect}": ${text}`);
      gateway.admin.events.length = 0;
    }
    return median(samples);
  }
  // OpenClaw's commands take seconds, and get two samples in all: the better one counts.
  if (isSlow) return Math.min(await sample(1, 1), await sample(1, 1));
  await sample(SAMPLES.warmUp, 2);
  return sample(SAMPLES.most, SAMPLES.least);
}

/** Resolves with each median, by `cell`. */
async function measure(gateway) {
  const [stage, isPeer, medians] = [new Stage(gateway), gateway instanceof Peer, new Map()];
  for (const step of STEPS.keys()) {
    await settle(gateway.process.pid, 15_000);
    await stage.furnish(step);
    if (!isPeer) await stage.furnishRest();
    await settle(gateway.process.pid, 15_000);
    for (const [name, count, who, prepare] of features) {
      if ((isPeer && who === "ours") || (step > 0 && !count)) continue;
      const feature = await prepare(stage);
      for (const [door, open] of Object.entries(isPeer ? PEER_DOORS : DOORS)) {
        const opened = await open(gateway, feature);
        // To spare minutes, OpenClaw's commands run on one size.
        if (!opened || (opened.isSlow && step === 0 && count)) continue;
        await timeDoor(gateway, feature, opened).then(
          (ms) => medians.set(cell(name, door, step), ms),
          ({ message }) =>
            failures.push(`${isPeer ? "OpenClaw, " : ""}${cell(name, door, step)}: ${message.slice(0, 300)}`),
        );
        opened.close?.();
      }
    }
  }
  return medians;
}

function cell(name, door, step) {
  return `${name}, ${door}, ${STEPS[step]}`;
}

function printGrid(title, doors, values, unit) {
  const pair = (name, door) => {
    const both = STEPS.map((_, step) => values.get(cell(name, door, step))).filter(Boolean);
    return both.map((value) => figure(value) + unit).join(" / ");
  };
  const sizes = (count) => (count ? `${SIZES[count].map(figure).join(" / ")} ${count.replace("fileB", "b")}` : "");
  const rows = features.map(([name, count]) => [name, sizes(count), ...doors.map((door) => pair(name, door))]);
  printTable(
    [title, "Small / large", ...doors],
    rows.filter((row) => row.slice(2).some(Boolean)),
  );
}

const command = process.env.PEGBOARD_PEER;
await using(startModel(), async (model) => {
  const ours = await using(startGateway(model), measure);
  printGrid("Median, ms", Object.keys(DOORS), ours, "");
  if (!command) return;
  const theirs = await using(Peer.start(command, model), measure);
  const ratios = new Map([...theirs].filter(([id]) => ours.has(id)).map(([id, ms]) => [id, ms / ours.get(id)]));
  printGrid("Times as fast as OpenClaw", Object.keys(PEER_DOORS), ratios, "x");
  const thin = [...ratios].filter(([, times]) => times < IDEAL).sort((a, b) => a[1] - b[1]);
  const row = ([id, times]) => [id, `${figure(theirs.get(id))} ms`, `${figure(ours.get(id))} ms`, `${figure(times)}x`];
  printTable([`Under ${IDEAL}x`, "OpenClaw", "Pegboard", "Times as fast"], thin.map(row));
});
for (const failure of failures) console.error(failure);
if (failures.length > 0) process.exitCode = 1;
