// The A2UI specification's own examples and cases. A2UI_CORPUS names another folder of them.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { blankPage, launch } from "../support/browser.mjs";
import { Gateway, ROOT } from "../support/gateway.mjs";
import { jsonl, putA2ui } from "./a2ui.mjs";

const corpus = process.env.A2UI_CORPUS ?? join(ROOT, "../shared/corpus/a2ui");
const files = existsSync(corpus) ? readdirSync(corpus, { recursive: true }).sort() : [];
const read = (file) => readFileSync(join(corpus, file), "utf8");
const letters = (text) => text.replace(/\]\(.*?\)/g, "").replace(/[^\p{L}]/gu, "");

/** The words of each Text and label that the root leads to, where they are literal or bound to a plain string. */
function wordsOf(messages) {
  const bodies = messages.flatMap((message) => Object.values(message));
  const components = new Map(bodies.flatMap((body) => body.components ?? []).map((one) => [one.id, one]));
  const data = Object.assign({}, ...bodies.map((body) => body.dataModel ?? (body.path > "/" ? {} : body.value)));
  for (const { key, valueString } of bodies.flatMap((body) => (body.path > "/" ? [] : (body.contents ?? [])))) {
    data[key] = valueString;
  }
  const words = [];
  const visit = (value, key) => {
    if (key === "text" || key === "label" || key === "title") {
      const path = value.path ?? value["@path"];
      words.push(path?.startsWith("/") ? data[path.slice(1)] : (value.literalString ?? value));
    } else if (
      typeof value === "string" &&
      /^\d|child|content|trigger|componentId/i.test(key) &&
      components.has(value)
    ) {
      visit(components.get(value));
    } else if (typeof value === "object" && !/action|accessibility/.test(key)) {
      for (const [name, inner] of Object.entries(value)) visit(inner, name);
    }
  };
  visit(components.get(bodies.find((body) => body.root)?.root ?? "root"));
  return words.filter((word) => typeof word === "string");
}

describe("the A2UI corpus", { skip: files.length === 0 && "it is not beside this checkout" }, () => {
  let gateway, browser, page, sessionKey;
  const put = (source) => putA2ui(gateway, sessionKey, "w", source);
  before(async () => {
    [gateway, browser] = await Promise.all([Gateway.start(), launch()]);
    [sessionKey, page] = await Promise.all([gateway.session(), blankPage(browser)]);
  });
  after(() => Promise.all([browser.close(), gateway.stop()]));

  for (const file of files.filter((file) => /examples.*\.json$/.test(file))) {
    test(`${file} shows its text`, async () => {
      const example = JSON.parse(read(file));
      const messages = example.messages ?? example;
      await put(read(file));
      await put(jsonl(...messages));
      await page.goto(gateway.origin + (await gateway.widget(sessionKey, "w")).frameUrl);
      const shown = letters(await page.locator("#a2ui").textContent());
      assert.notEqual(shown, "");
      assert.deepEqual(
        wordsOf(messages).filter((words) => !shown.includes(letters(words))),
        [],
      );
      assert.deepEqual(await page.pageErrors(), []);
    });
  }

  for (const file of files.filter((file) => /cases.*\.jsonl$/.test(file))) {
    test(`${file} is accepted`, () => assert.doesNotReject(put(read(file))));
  }

  for (const file of files.filter((file) => /cases.*\.json$/.test(file))) {
    const { schema, tests } = JSON.parse(read(file));
    if (!/^(server_to_client|agent_to_renderer)/.test(schema)) continue;
    test(`each case of ${file} gets its verdict`, async () => {
      for (const { description, valid, data } of tests) {
        if (valid) await assert.doesNotReject(put(jsonl(data)), description);
        else await assert.rejects(put(jsonl(data)), { code: "INVALID_REQUEST" }, description);
      }
    });
  }
});
