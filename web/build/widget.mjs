// What goes in front of every widget's HTML.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { basename } from "node:path";
import { build } from "esbuild";

/** Returns the theme and the bridge as the HTML that the page lends to each document. */
export async function buildWidgetParts(common) {
  const entryPoints = ["seal.ts", "borrow.ts", "bridge.ts", "hosted.ts", "theme.css"].map(
    (name) => `src/widget/${name}`,
  );
  const { outputFiles } = await build({ ...common, entryPoints, outdir: "dist/widget", write: false });
  mkdirSync("dist/widget", { recursive: true });
  const parts = {};
  for (const { path, text } of outputFiles) {
    const name = basename(path);
    // With a name of its own in stack traces, the bridge is not taken for the author's line 1.
    parts[name] = text.trim() + (name === "bridge.js" ? "//# sourceURL=pegboard-bridge" : "");
    assert(
      !parts[name].includes("\n"),
      `${name} must be one line, so that errors name the line in the author's source`,
    );
    writeFileSync(path, parts[name]);
  }
  return `<style>${parts["theme.css"]}</style><script>${parts["bridge.js"]}</script>`;
}
