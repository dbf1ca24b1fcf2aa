// The project's own files.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../support/gateway.mjs";

const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];

/** All that git does not ignore, by their paths from the root. */
export const FILES = execFileSync("git", listing, { cwd: ROOT, encoding: "utf8" })
  .split("\0")
  .filter((path) => path && existsSync(join(ROOT, path)));

export const read = (path) => readFileSync(join(ROOT, path), "utf8");

/** The first group of each match. */
export const captures = (text, pattern) => Array.from(text.matchAll(pattern), ([, found]) => found);
