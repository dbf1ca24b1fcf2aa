// The web app's source holds nothing that nothing uses, and no two stylesheets define one class.
import assert from "node:assert/strict";
import { test } from "node:test";
import { captures, FILES, read } from "./tree.mjs";

const under = (pattern) => new Map(FILES.filter((path) => pattern.test(path)).map((path) => [path, read(path)]));
const code = under(/^web\/(src|build)\b.*\.(tsx?|mjs|html)$/);
// Widgets' own code uses the theme's classes.
const styles = under(/^web\/src\/(?!widget\/theme).*\.css$/);
const GENERATED = "web/src/wire/types.ts";
const LIBRARIES_CLASSES = /^(hljs|xterm)/;

const isIn = (files, pattern, except) => [...files].some(([path, text]) => path !== except && pattern.test(text));

test("every export is used by another file", () => {
  const unused = [...code]
    .filter(([path]) => path !== GENERATED)
    .flatMap(([path, text]) =>
      captures(text, /^export (?:async )?(?:function|const|class|interface|type) (\w+)/gm)
        .filter((name) => !isIn(code, new RegExp(`\\b${name}\\b`), path))
        .map((name) => `${path}: ${name}`),
    );
  assert.deepEqual(unused, []);
});

test("every class in a stylesheet is given to an element", () => {
  const unused = [...styles].flatMap(([path, text]) =>
    captures(text.replace(/url\(.*\)|@import.*|\/\*.*\*\//g, ""), /\.([a-z][\w-]+)/g)
      .filter((name) => !LIBRARIES_CLASSES.test(name) && !isIn(code, new RegExp(`["\` ]${name}["\` ]`)))
      .map((name) => `${path}: ${name}`),
  );
  assert.deepEqual(unused, []);
});

test("no class is defined twice, since a lazy part's rules stay once it has been shown", () => {
  const defined = [...styles.values()].flatMap((text) => [...new Set(captures(text, /^\.([\w-]+)(?: \{|,)$/gm))]);
  assert.deepEqual(
    defined.filter((name, index) => defined.indexOf(name) !== index),
    [],
  );
});

test("every dependency is imported", () => {
  const { dependencies } = JSON.parse(read("web/package.json"));
  const isImported = (name) => isIn(code, new RegExp(`["/]${name}["/]`));
  assert.deepEqual(
    Object.keys(dependencies).filter((name) => !isImported(name)),
    [],
  );
});
