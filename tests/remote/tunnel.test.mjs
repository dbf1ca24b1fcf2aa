// A gateway that is reached at another address than its own.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setStage } from "../browser/stage.mjs";
import { blankPage, inside } from "../support/browser.mjs";
import { html, put } from "../support/content.mjs";
import { forwarder, linkThrough } from "./doors.mjs";

const stage = setStage();

test("a person signs in through a forwarded port, and sees a widget with a chart library", async (t) => {
  const { gateway, browser } = stage;
  const key = await gateway.session();
  const door = await forwarder(t, gateway);
  const sum = `<body><script src="https://d3js.org/d3.v7.min.js"></script><script>document.body.append(d3.sum([1, 2]))</script>`;
  await put(gateway, key, "sum", html(sum));
  const page = await blankPage(browser);
  await page.goto((await linkThrough(door, gateway, key)).replace("localhost", "tunnel.test"));
  await inside(page, "sum").getByText("3", { exact: true }).waitFor();
});

test("a document's paths on the gateway become relative where they are loaded, and stay where they are text", async () => {
  const { gateway } = stage;
  const source = (
    root,
  ) => `<img src="${root}/plugins/a/assets/a.png" srcset="x.png 1x, ${root}/plugins/a/assets/b.png 2x">
    <style>p { background: url(${root}/__openclaw__/a/c.png) }</style><p title="/plugins/a/assets/">"/plugins/a/assets/"</p>
    <script>import("${root}/plugins/a/assets/d.js"); fetch(site + "/plugins/a/assets/e"); f("/plugins/a/api/g")</script>
    <script type="application/json">{"src": "/plugins/a/assets/h"}</script>`;
  const key = await gateway.session();
  await put(gateway, key, "paths", html(source("")));
  const served = await (await gateway.fetch((await gateway.widget(key, "paths")).frameUrl)).text();
  assert.equal(served.slice(served.lastIndexOf("<img src=")), source("../../../.."));
});

test("a missing route is named, with the setting that a proxy's sub-path needs", async () => {
  const response = await stage.gateway.fetch("/pegboard/settings");
  assert.equal(response.status, 404);
  assert.match((await response.json()).error.message, /no route \/pegboard\/settings\..*behind_proxy/);
});

test("a proxy that names its sub-path has the page's frames and a widget's loads kept to it", async () => {
  const { gateway } = stage;
  const key = await gateway.session();
  await put(gateway, key, "plain");
  const headers = { "x-forwarded-host": "example.test", "x-forwarded-proto": "https", "x-forwarded-prefix": "/a;b" };
  const policyOf = async (path) => (await gateway.fetch(path, { headers })).headers.get("content-security-policy");
  assert.match(await policyOf("/settings"), /frame-src https:\/\/example\.test\/a%3Bb\/;/);
  const widgets = await policyOf((await gateway.widget(key, "plain")).frameUrl);
  assert.match(widgets, /img-src data: blob: https:\/\/example\.test\/a%3Bb\//);
  assert.doesNotMatch(widgets, /-src[^;]*'self'/);
});
