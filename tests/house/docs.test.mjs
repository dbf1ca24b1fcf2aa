// The docs agree with the tree.
import assert from "node:assert/strict";
import { posix } from "node:path";
import { test } from "node:test";
import { captures, FILES, read } from "./tree.mjs";

const PAGES = FILES.filter((path) => path.endsWith(".md"));
const exists = (path) => FILES.some((file) => file === path || file.startsWith(path.replace(/\/?$/, "/")));
const withoutExamples = (page) => read(page).replace(/^ *```[\s\S]*?^ *```/gm, "");

/** As GitHub makes them. */
function anchorsOf(page) {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-");
  return captures(withoutExamples(page), /^#+ (.+)$/gm).map(anchorOf);
}

test("every link between the pages leads to a file and a heading that exist", () => {
  const links = PAGES.flatMap((page) => {
    const prose = withoutExamples(page).replace(/`[^`\n]*`/g, "");
    return captures(prose, /\]\((?!\w+:)([^)\s]+)\)/g).map((link) => ({ page, link }));
  });
  const isBroken = ({ page, link }) => {
    const [path, anchor] = link.split("#");
    const target = path ? posix.join(posix.dirname(page), path) : page;
    return !exists(target) || (anchor && !anchorsOf(target).includes(anchor));
  };
  assert.notEqual(links.length, 0);
  assert.deepEqual(links.filter(isBroken), []);
});

test("every path of the project that a page names exists", () => {
  const named = (page) => captures(withoutExamples(page), /`((?:host|sdk|wit|web\/src|docs)\/[\w./-]*)`/g);
  const missing = PAGES.flatMap((page) => named(page).flatMap((path) => (exists(path) ? [] : [{ page, path }])));
  assert.deepEqual(missing, []);
});

const codeMap = () =>
  captures(read("docs/architecture.md").split("## Code map")[1].split("\n## ")[0], /^\| `([^`]+?)\/?` \|/gm);

test("the code map lists each folder of code, and no other", () => {
  const folders = FILES.flatMap((path) => /^(host\/[^/]+|(?!docs\/|host\/|\.)[^/]+)\//.exec(path)?.[1] ?? []);
  assert.deepEqual(codeMap().sort(), [...new Set(folders)].sort());
});

test("each crate depends only on those above it in the code map", () => {
  const crates = codeMap().filter((folder) => folder.startsWith("host/"));
  for (const [index, crate] of crates.entries()) {
    const used = captures(read(`${crate}/Cargo.toml`), /^pegboard-(\w+)/gm).map((name) => `host/${name}`);
    const below = used.filter((other) => crates.slice(index).includes(other));
    assert.deepEqual(below, [], crate);
  }
});
