// Times `snapshot` through the tool against Playwright's `ariaSnapshot`, each on the whole of the same page.
import assert from "node:assert/strict";
import { serve } from "../stream/support.mjs";
import { launch } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { medianMs } from "./timing.mjs";

const [SMALL, LARGE] = [100, 10_000];

/** 25 elements of the sorts that an app's page has. */
const order = (
  n,
) => `<section><h2>Order ${n}</h2><p>Placed by <a href="/customers/${n}">customer ${n}</a>, and <em>not yet</em> shipped.</p>
  <table><tbody><tr><th>Item<th>Count<tr><td>Tea ${n}<td>${n % 7}</table>
  <ul><li><span>Packed</span><li>Labelled</ul>
  <div><label>Note ${n} <input value="Leave at door"></label><label><input type=checkbox checked> Gift</label>
  <img alt="Parcel ${n}"><span><button>Ship ${n}</button></span></div></section>`;
const orders = (elements) => Array.from({ length: elements / 25 }, (_, n) => order(n)).join("");

const site = await serve({ [`/${SMALL}`]: orders(SMALL), [`/${LARGE}`]: orders(LARGE) });
const gateway = await Gateway.start({ config: `[browser]\nallow_private = ["${site.origin}"]` });
const browser = await launch();
try {
  const [sessionKey, page, rows] = [await gateway.session("full"), await browser.newPage(), {}];
  const tool = async (args) => {
    const { result, error } = await gateway.invoke("browser", args, { sessionKey });
    assert.ok(result, error?.message);
    return result.content[0].text;
  };
  const ours = () => tool({ action: "snapshot", maxChars: 1_000_000 });
  // Its smallest and quickest form, which has no refs. Ours has them.
  const theirs = () => page.locator("body").ariaSnapshot();
  for (const elements of [SMALL, LARGE]) {
    const targetUrl = `${site.origin}/${elements}`;
    await Promise.all([tool({ action: "navigate", targetUrl }), page.goto(targetUrl)]);
    assert.equal(await page.locator("body *").count(), elements);
    const texts = [await ours(), await theirs()];
    assert.doesNotMatch(texts[0], /left out/);
    for (const text of texts) {
      for (const part of [/heading "Order/g, /link "customer/g, /"Tea \d+"/g, /Leave at door/g, /button "Ship/g]) {
        assert.equal(text.match(part).length, elements / 25, String(part));
      }
    }
    const [bytes, theirBytes] = texts.map((text) => Buffer.byteLength(text));
    rows[elements] = {
      ms: await medianMs(ours),
      "Playwright, ms": await medianMs(theirs),
      bytes,
      "Playwright, bytes": theirBytes,
    };
  }
  console.log("snapshot, by the page's elements");
  console.table(rows);
  const large = rows[LARGE];
  assert.ok(large.ms * 2 <= large["Playwright, ms"], "the goal is twice as fast as ariaSnapshot on the large page");
  assert.ok(large.bytes <= large["Playwright, bytes"], "the goal is no larger than ariaSnapshot on the large page");
} finally {
  await Promise.all([browser.close(), gateway.stop()]);
  site.stop();
}
