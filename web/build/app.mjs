// The app: all that start-up needs in one script and one stylesheet, and each lazy part with its own styles.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { build } from "esbuild";
import { xtermStyles } from "./xterm.mjs";

const MAIN = "src/main.tsx";
const urlOf = (path) => path.slice("dist".length);

/** All that `start` imports in the graph, at any depth, except by `import()`. */
function neededAtOnce(graph, start) {
  const found = new Set([start]);
  for (const path of found) {
    for (const { path: other, kind } of graph[path]?.imports ?? []) if (kind !== "dynamic-import") found.add(other);
  }
  return found;
}

/** esbuild would put every lazy rule in the main stylesheet, and cut the main script wherever a lazy part shares it. */
function lazyParts(inputs, common) {
  const eager = neededAtOnce(inputs, MAIN);
  const imports = Object.values(inputs).flatMap((input) => input.imports);
  const entries = new Set(imports.filter(({ kind }) => kind === "dynamic-import").map(({ path }) => path));
  async function load({ path, with: attributes }) {
    const name = relative(".", path);
    if (eager.has(name) || !name.startsWith("src/") || attributes.type) return;
    if (name.endsWith(".css")) {
      const { outputFiles } = await build({ ...common, entryPoints: [path], write: false });
      const [helper, rules] = [resolve("src/ui/adopt.ts"), outputFiles[0].text].map((text) => JSON.stringify(text));
      return { contents: `import { adopt } from ${helper}; adopt(${rules});` };
    }
    // Modules that the same entries reach share a chunk.
    const contents = `${readFileSync(path, "utf8")}\nimport ${JSON.stringify(resolve(MAIN))};`;
    if (entries.has(name)) return { contents, loader: name.endsWith("x") ? "tsx" : "ts" };
  }
  return { name: "lazy-parts", setup: (builder) => builder.onLoad({ filter: /\.(css|tsx?)$/ }, load) };
}

export async function buildApp(common, define) {
  const options = {
    ...common,
    define,
    entryPoints: [MAIN, "src/icon.svg"],
    outdir: "dist/app",
    entryNames: "[name]-[hash]",
    format: "esm",
    splitting: true,
    loader: { ".svg": "copy", ".html": "text" },
    metafile: true,
  };
  const { inputs } = (await build({ ...options, minify: false, write: false })).metafile;
  const { outputs } = (await build({ ...options, plugins: [xtermStyles, lazyParts(inputs, common)] })).metafile;
  const paths = Object.keys(outputs);
  const script = paths.find((path) => outputs[path].entryPoint === MAIN);
  const files = { ".js": script, ".css": outputs[script].cssBundle, ".svg": paths.find((it) => it.endsWith(".svg")) };
  // Each lazy part's is a copy of the main stylesheet.
  for (const path of paths) if (path.endsWith(".css") && path !== files[".css"]) rmSync(path);
  const chunks = [...neededAtOnce(outputs, script)].slice(1);
  const preloads = chunks.map((path) => `<link rel="modulepreload" href="${urlOf(path)}" />`);
  const page = readFileSync("src/index.html", "utf8").replace(/\/app\/\w+(\.\w+)/g, (_, type) => urlOf(files[type]));
  writeFileSync("dist/index.html", page.replace("</head>", `${preloads.join("")}</head>`));
}
