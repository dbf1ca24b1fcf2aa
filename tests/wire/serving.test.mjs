// What the gateway remembers about a document must not change how it is served.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { html, put, tool } from "../support/content.mjs";
import { Gateway } from "../support/gateway.mjs";

let gateway;
let sessionKey;

before(async () => {
  gateway = await Gateway.start();
  sessionKey = await gateway.session("full");
});
after(() => gateway.stop());

async function served(name) {
  return (await gateway.fetch((await gateway.widget(sessionKey, name)).frameUrl)).text();
}

test("the loops that show_widget's check finds are guarded like those of any other put", async () => {
  const source = (mark) => `<p onclick="while (a) b()">${mark}</p>\n<SCRIPT>\nfor (;;) break;</SCRIPT>`;
  await tool(gateway, sessionKey, "show_widget", { name: "shown", widget_code: source("one") });
  await put(gateway, sessionKey, "put", html(source("two")));
  const body = async (name) => (await served(name)).split("<p onclick").at(-1);
  assert.deepEqual((await body("shown")).match(/(?<=__pegboardLoop\?\.\()\d/g), ["1", "3"]);
  assert.equal((await body("shown")).replace("one", "two"), await body("put"));
});

test("a preconnect that is spelled with an entity is disarmed too", async () => {
  await put(gateway, sessionKey, "spelled", html('<link rel="pre&#99;onnect" href="https://example.com">'));
  assert.match(await served("spelled"), /<link data-rel="pre&#99;onnect"/);
});

test("one document is served to each widget by that widget's own grant", async () => {
  const cdn = "https://cdn.jsdelivr.net";
  const content = html(`<LINK REL=PreConnect href="${cdn}"><script src="${cdn}/npm/chart.js@2"></script>`);
  await put(gateway, sessionKey, "plain", content);
  await put(gateway, sessionKey, "granted", content, { declared: { netOrigins: [cdn] } });
  for (const name of ["plain", "granted", "plain", "granted"]) {
    const document = await served(name);
    assert.equal(document.includes(`${cdn}/npm/chart.js@2`), name === "granted");
    assert.match(document, /data-rel=PreConnect/);
  }
});
