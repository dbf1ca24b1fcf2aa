// Chart.js and D3 come from the gateway, and the agent is told what else will be blocked.
import assert from "node:assert/strict";
import { createServer } from "node:https";
import { test } from "node:test";
import { card, inside } from "../support/browser.mjs";
import { button, listen, selfSigned, setStage } from "./stage.mjs";

const stage = setStage();

const CHART = `document.body.append("drew " + new Chart(document.querySelector("canvas"),
  { type: "bar", data: { labels: ["a"], datasets: [{ data: [1] }] } }).data.datasets.filter((set) => set.backgroundColor).length + " in " + Chart.version[0])`;
const D3 = `d3.select("body").append("p").text("drew " + d3.sum([1]) + " in " + d3.version[0])`;
const classic = (url, code, more = "") =>
  `<script src="${url}" ${more}></script><canvas></canvas><script>${code}</script>`;
const module = (imports, code) => `<canvas></canvas><script type="module">${imports};\n${code}</script>`;

async function showWidget(html, more, sessionKey) {
  const args = { title: "w", widget_code: html, ...more };
  const { result } = await stage.gateway.invoke("show_widget", args, {
    sessionKey: sessionKey ?? (await stage.gateway.session()),
  });
  return result.details.notes ?? [];
}

test("the tags and imports that models write draw with no network", async () => {
  const hash = 'integrity="sha512-AAAA" crossorigin="anonymous"';
  const charts = {
    bare: classic("https://cdn.jsdelivr.net/npm/chart.js", CHART),
    hashed: classic("https://cdnjs.cloudflare.com/ajax/libs/Chart.js/3.9.1/chart.min.js", CHART, hash),
    auto: module('import Chart from "https://esm.sh/chart.js@4/auto"', CHART),
    named: module(
      'import { Chart, registerables } from "https://cdn.jsdelivr.net/npm/chart.js@4.4.1/+esm"; Chart.register(...registerables)',
      CHART,
    ),
    added: `<canvas></canvas><script>const tag = document.createElement("script");
      tag.src = "https://unpkg.com/chart.js@4/dist/chart.umd.js"; tag.onload = () => { ${CHART} }; document.head.append(tag)</script>`,
  };
  const graphs = {
    site: classic("//d3js.org/d3.v7.min.js", D3),
    star: module('import * as d3 from "https://cdn.jsdelivr.net/npm/d3@7/+esm"', D3),
    mapped: `<script type="importmap">{"imports": {"d3": "https://esm.sh/d3"}}</script>${module('import * as d3 from "d3"', D3)}`,
  };
  const { page } = await stage.show({ ...charts, ...graphs });
  for (const name of Object.keys(charts)) await inside(page, name).getByText("drew 1 in 4").waitFor();
  for (const name of Object.keys(graphs)) await inside(page, name).getByText("drew 1 in 7").waitFor();
  assert.equal(await page.locator(".widget-error").count(), 0);
  for (const [stem, words] of [
    ["chart", /Chart.js Contributors[\s\S]*kurkle/],
    ["d3", /Mike Bostock[\s\S]*delaunator/],
  ]) {
    assert.match(await (await stage.gateway.fetch(`/app/libraries/${stem}.licence.txt`)).text(), words);
  }
});

test("an error inside a library names the author's line, and a grant still covers the author's bytes", async () => {
  const html = `<script\n  src="https://d3js.org/d3.v7.js"\n  integrity="sha256-AAAA"\n></script>\n<script>\nd3.sum(5);\n</script>`;
  const widget = { html, declared: { tools: ["health"] } };
  const { page, put, saved } = await stage.show({ w: widget });
  await button(card(page, "w"), "Allow").click();
  await card(page, "w")
    .getByText(/Line 6: .*not iterable/)
    .waitFor();
  await put("w", widget);
  assert.equal((await saved("w")).grantState, "granted");
});

test("an address that is shown, fetched or built from parts stays as it was, and so does a granted old version", async () => {
  const { gateway } = stage;
  const sessionKey = await gateway.session("full");
  async function served(html, declared) {
    await gateway.call("board.widget.put", { sessionKey, name: "w", content: { kind: "html", html }, declared });
    return (await fetch(new URL((await gateway.widget(sessionKey, "w")).frameUrl, gateway.origin))).text();
  }
  const listed = `<script>image.src = logo; const rows = [{ url: "https://unpkg.com/d3" }]</script>`;
  const mixed = `<script>const tag = document.createElement("script");
    tag.src = "https://unpkg.com/d3@" + version; link.href = "https://esm.sh/d3"; fetch("https://unpkg.com/chart.js")</script>`;
  assert.ok((await served(listed + mixed)).endsWith(listed + mixed));

  const old = `<script src="https://d3js.org/d3.v3.min.js"></script>`;
  const declared = { netOrigins: ["https://d3js.org"] };
  assert.ok((await served(old, declared)).endsWith(old));
  assert.match(await served(old), /libraries\/d3.js"><\/script>$/);
  assert.match(await served(old.replace("v3", "v7"), declared), /libraries\/d3.js"><\/script>$/);
});

test("the result says which version is served, and which declaration would allow each other address", async () => {
  const notes = await showWidget(
    `<script src="https://unpkg.com/chart.js@4.4.0"></script><a href="https://links.test">A link</a> https://words.test
    <script src="https://cdnjs.cloudflare.com/ajax/libs/d3/5.16.0/d3.min.js"></script>
    <script src="https://cdn.jsdelivr.net/npm/chartjs-plugin-zoom@2"></script>
    <style>@import url(https://fonts.test/css);</style>
    <img src="http://plain.test/a.png"><img src="https://declared.test/a.png">
    <iframe src="https://site.test"></iframe>
    <script>const API = "https://api.test:8443/v1"; fetch(API); // https://comment.test
    new WebSocket("wss://live.test"); document.createElementNS("http://www.w3.org/2000/svg", "g")</script>`,
    { capabilities: { netOrigins: ["https://declared.test"] } },
  );
  const expected = [
    /^Line 2: .* asks for D3 5, but the gateway serves D3 7/,
    /^Line 3: .* will be blocked.*"netOrigins": \["https:\/\/cdn.jsdelivr.net"\]/,
    /^Line 4: .*\["https:\/\/fonts.test"\]/,
    /^Line 5: .*only HTTPS.*\["https:\/\/plain.test"\]/,
    /^Line 6: .*no declaration allows a frame/,
    /^Line 7: .*\["https:\/\/api.test:8443"\]/,
    /^Line 8: .*no declaration allows a WebSocket/,
  ];
  assert.equal(notes.length, expected.length, notes.join("\n"));
  for (const [index, pattern] of expected.entries()) assert.match(notes[index], pattern);
});

test("the declaration that the result names does allow a script, a style, a font, an image and a fetch", async (t) => {
  const asked = new Set();
  const types = { "/a.js": "text/javascript", "/a.css": "text/css" };
  const server = createServer(selfSigned(), ({ url }, response) => {
    asked.add(url);
    response.writeHead(200, { "access-control-allow-origin": "*", "content-type": types[url] ?? "text/plain" }).end();
  });
  const origin = `https://cdn.test:${await listen(t, server)}`;
  const html = `<script src="${origin}/a.js"></script><link rel="stylesheet" href="${origin}/a.css"><img src="${origin}/a.png">
    <body><script>Promise.allSettled([fetch("${origin}/a.json"), new FontFace("f", "url(${origin}/a.woff)").load(),
      document.images[0].decode()]).then(() => document.body.append("tried"))</script>`;
  const { page, key } = await stage.show({}, { mode: "full" });
  const [note] = await showWidget(html, {}, key);
  await inside(page, "w").getByText("tried").waitFor();
  assert.deepEqual([...asked], []);
  const capabilities = JSON.parse(/capabilities: (\{.*\})/.exec(note)[1]);
  assert.deepEqual(await showWidget(`${html}<p>Declared</p>`, { capabilities }, key), []);
  await inside(page, "w").getByText("Declared").waitFor();
  await inside(page, "w").getByText("tried").waitFor();
  assert.deepEqual([...asked].sort(), ["/a.css", "/a.js", "/a.json", "/a.png", "/a.woff"]);
});
