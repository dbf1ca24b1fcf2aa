// xterm.js styles itself with <style> elements and attributes, which the app's policy refuses. This has it use the
// CSS object model, which only a script of ours can reach. See src/terminal/adopted-style.ts.
import { readFileSync } from "node:fs";

const CHANGES = [
  [/createElement\("style"\)/g, 'createElement("adopted-style")'],
  [/\.setAttribute\("style",/g, ".style.cssText=("],
];

function load({ path }) {
  let contents = readFileSync(path, "utf8");
  for (const [pattern, replacement] of CHANGES) {
    if (!contents.match(pattern)) throw new Error(`xterm.js no longer has ${pattern}`);
    contents = contents.replace(pattern, replacement);
  }
  return { contents };
}

export const xtermStyles = {
  name: "xterm-styles",
  setup: (builder) => builder.onLoad({ filter: /xterm\.mjs$/ }, load),
};
