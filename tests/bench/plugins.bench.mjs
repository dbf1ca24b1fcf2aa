// Times the plugin host against its goals. It needs Linux, for /proc, and means most on a quiet machine.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { Author } from "../authoring/support.mjs";
import { altered, build, fails, handle, install, installAs, pin, pinWord, until } from "../plugins/support.mjs";
import { blankPage, inside, launch } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { residentMiB } from "./processes.mjs";
import { percentile, repeat, timed } from "./timing.mjs";

const READS = 2000;
const PLUGINS = 50;
const STARTS = 21;
const SAVES = 5;
/** Each language's template, and the edit that makes its feed uncached. */
const TEMPLATES = [
  ["Rust", "rust", "src/lib.rs", "#[feed]", "#[feed(cache_ms = 0)]"],
  ["JavaScript", "js", "src/plugin.ts", '{ description: "Greets someone', '{ cacheMs: 0, description: "Greets someone'],
  ["Python", "python", "src/plugin.py", "@feed()", "@feed(cache_ms=0)"],
];

const rows = [];

/** `goal` is the most that the figure may be. */
function record(what, figure, unit, goal) {
  const verdict = goal === undefined ? "" : figure <= goal ? "met" : "MISSED";
  rows.push([what, `${figure.toFixed(3)} ${unit}`, goal === undefined ? "" : `${goal} ${unit}`, verdict]);
}

async function feeds(author) {
  const { gateway } = author;
  for (const [language, lang, file, before, after] of TEMPLATES) {
    const id = `bench-${lang}`;
    await author.run(`pegboard plugin new ${id} --lang ${lang}`);
    author.edit(`${id}/${file}`, before, after);
    await author.build(id);
    await install(gateway, author.path(id));
    const widget = await pin(gateway, { kind: "html", html: "<p>reader</p>" }, { tools: ["health", `${id}.hello`] });
    // In alternating blocks, so that both feeds meet the same machine. The first block warms up.
    const [core, plugin] = [[], []];
    for (let block = 0; block <= 10; block++) {
      core.push(await repeat(READS / 10, () => widget.read("health")));
      plugin.push(await repeat(READS / 10, () => widget.read(`${id}.hello`)));
    }
    assert.ok((await handle(gateway, id).show()).stats.calls >= READS, "every read must reach the guest");
    const [health, hello] = [core, plugin].map((blocks) => percentile(blocks.slice(1).flat(), 50));
    if (lang === "rust") record("Core `health` feed, median", health, "ms");
    record(`Uncached ${language} feed, over \`health\``, hello - health, "ms", lang === "rust" ? 0.15 : undefined);
  }
}

async function startUp(component) {
  const [bare, crowded] = [await Gateway.start(), await Gateway.start()];
  try {
    const ids = Array.from({ length: PLUGINS }, (_, n) => `idle-${n}`);
    for (const [n, id] of ids.entries()) {
      // Each is a component of its own, so that no two share machine code.
      await installAs(crowded, altered(component, "Who to greet", `Who ${String(n).padStart(8)}`), id);
    }
    const starts = new Map([bare, crowded].map((gateway) => [gateway, []]));
    for (let round = 0; round < STARTS; round++) {
      for (const [gateway, samples] of starts) {
        await gateway.halt();
        samples.push(await timed(() => gateway.serve()));
      }
    }
    const [none, many] = [...starts.values()].map((samples) => percentile(samples, 50));
    record("Start to first request, no plugin installed", none, "ms");
    record(`The same with ${PLUGINS} installed, as a ratio`, many / none, "x", 1.5);

    await sleep(1000);
    const each = () => (residentMiB(crowded.process.pid) - residentMiB(bare.process.pid)) / PLUGINS;
    record("Memory of an idle plugin", each(), "MiB", 0.5);
    for (const id of ids) await pin(crowded, { kind: "plugin", pluginKind: `${id}:card` });
    record("The same just after a call, mapped code included", each(), "MiB");
    await sleep(31_000);
    record("The same half a minute later", each(), "MiB", 0.5);
    for (const id of ids) await handle(crowded, id).call("remove");
  } finally {
    await Promise.all([bare.stop(), crowded.stop()]);
  }
}

async function spinning(puppet) {
  const gateway = await Gateway.start({ config: "[plugins]\ncpu_ms = 60000\ncall_ms = 60000\n" });
  try {
    const spinners = [await installAs(gateway, puppet, "spinner-a"), await installAs(gateway, puppet, "spinner-b")];
    const { sessionKey } = await pinWord(gateway, "spinner-a");
    const steps = [{ do: "log", text: "spinning", times: 1 }, { do: "spin" }];
    // Only being switched off ends them, so they spin through every sample.
    const spins = spinners.map((plugin) => fails(plugin.run(...steps), "PLUGIN_UNAVAILABLE"));
    for (const plugin of spinners) await until(async () => (await plugin.log()).includes("spinning"));
    const samples = await repeat(5 * READS, () => gateway.call("board.get", { sessionKey }));
    for (const plugin of spinners) await plugin.enable(false);
    await Promise.all(spins);
    record("`board.get` p99 with two plugins spinning", percentile(samples, 99), "ms", 10);
  } finally {
    await gateway.stop();
  }
}

async function saveToScreen(author) {
  await author.run("pegboard plugin new bench-live");
  await author.build("bench-live");
  const dev = author.spawn("exec pegboard plugin dev bench-live");
  const browser = await launch();
  try {
    const page = await blankPage(browser);
    await page.goto((await until(() => /See it at (\S+)\n/.exec(dev.output)))[1]);
    const shown = (word) => inside(page, "card").getByText(`${word}, Ada!`).waitFor();
    let word = "Hello";
    await shown(word);
    const samples = await repeat(SAVES, () => {
      // A word that no earlier run has used, so that nothing comes from a cache.
      const [before, after] = [word, `Hi${Date.now()}`];
      word = after;
      author.edit("bench-live/src/lib.rs", `format!("${before},`, `format!("${after},`);
      return shown(after);
    });
    record("Saving Rust source to its widget on screen, median", percentile(samples, 50) / 1000, "s", 3);
  } finally {
    dev.kill();
    await Promise.all([dev.closed, browser.close()]);
  }
}

const puppet = await build("puppet");
const author = await Author.start();
try {
  await feeds(author);
  await startUp(readFileSync(author.path("bench-rust/plugin.wasm")));
  await spinning(puppet);
  await saveToScreen(author);
} finally {
  await author.stop();
  console.log(`${cpus().length} cores of ${cpus()[0].model}\n\n| Figure | Measured | Goal | |\n|---|---|---|---|`);
  for (const row of rows) console.log(`| ${row.join(" | ")} |`);
}
if (rows.some((row) => row.includes("MISSED"))) process.exitCode = 1;
