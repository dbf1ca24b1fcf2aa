// The host treats a bundled plugin like any other, so it has no reason to name one.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { captures, FILES, read } from "./tree.mjs";

/** These ids are also words of the core: its Chromium and signed-in pages, and OpenClaw's documents and node commands. */
const CORE_WORDS = ["browser", "canvas"];
/** Importing has to know what OpenClaw calls its own kinds. */
const IMPORTER = "host/openclaw/";

test("no string in the gateway or the web app names a bundled plugin, or a kind, feed or action of one", async (t) => {
  const gateway = await Gateway.start();
  t.after(() => gateway.stop());
  const { plugins } = await gateway.call("plugins.list");
  const offers = plugins
    .flatMap((plugin) => plugin.offers)
    .filter(({ what }) => ["kind", "feed", "action"].includes(what));
  assert.notEqual(offers.length, 0);
  const [ids, offered] = [
    plugins.map(({ id }) => id).filter((id) => !CORE_WORDS.includes(id)),
    offers.map(({ name }) => name),
  ];

  const isName = (text) => ids.includes(text) || offered.some((name) => text.includes(name));
  const sources = FILES.filter(
    (path) => /^(host\/\w+|web)\/src\/.*\.(rs|tsx?)$/.test(path) && !path.startsWith(IMPORTER),
  );
  const namesIn = (path) => captures(read(path), /"((?:[^"\\\n]|\\.)*)"/g).filter(isName);
  assert.deepEqual(
    sources.flatMap((path) => namesIn(path).map((name) => `${path}: ${name}`)),
    [],
  );
});
