// Chart.js and D3, which the gateway serves in place of a CDN's copy: each as a script, as a module, and its licences.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const LIBRARIES = [
  {
    stem: "chart",
    name: "chart.js",
    script: "dist/chart.umd.min.js",
    global: "Chart",
    // Its own greys cannot be read on a dark card. A new `borderColor` would switch off its palette.
    setUp:
      'Chart.defaults.color="#80858f";Chart.defaults.scale.grid.color=Chart.defaults.scale.border.color="#80858f30";',
  },
  { stem: "d3", name: "d3", script: "dist/d3.min.js", global: "d3", setUp: "" },
];

const read = (name, file) => readFileSync(`node_modules/${name}/${file}`, "utf8");

/** The package's licence, and those of all that its script has built in. */
function licences(root) {
  const names = new Set([root]);
  const texts = [];
  for (const name of names) {
    const { version, dependencies = {} } = JSON.parse(read(name, "package.json"));
    const file = readdirSync(`node_modules/${name}`).find((entry) => /^licen[cs]e/i.test(entry));
    texts.push(`${name} ${version}\n\n${read(name, file)}`);
    // D3's parser of CSV needs the others only for its command line.
    if (name !== "d3-dsv") for (const dependency of Object.keys(dependencies)) names.add(dependency);
  }
  return texts.join("\n\n");
}

export function buildLibraries() {
  mkdirSync("dist/libraries");
  for (const { stem, name, script, global, setUp } of LIBRARIES) {
    const code = `${read(name, script).replace(/\/\/# sourceMappingURL=.*/, "")}\n;${setUp}`;
    const names = runInNewContext(`${code};Object.keys(${global})`).filter((key) => /^[a-z]\w*$/i.test(key));
    const module = `import "./${stem}.js";export const {${names}} = globalThis.${global};export default globalThis.${global};`;
    // The script registers every part of Chart.js by itself.
    const extra = global === "Chart" && !names.includes("registerables") ? "export const registerables = [];" : "";
    writeFileSync(`dist/libraries/${stem}.js`, code);
    writeFileSync(`dist/libraries/${stem}.mjs`, module + extra);
    writeFileSync(`dist/libraries/${stem}.licence.txt`, licences(name));
  }
}
