// What a widget and a website can and cannot reach. Every listener here is the test's own.
import assert from "node:assert/strict";
import { createServer as createSecureServer } from "node:https";
import { test } from "node:test";
import { card, inside, launchPermissive, openBoard, until, widgetFrame } from "../support/browser.mjs";
import { button, LOCAL_NAMES, listen, pluginWidget, selfSigned, setStage } from "./stage.mjs";

const stage = setStage();

test("a widget reaches a declared origin once it is allowed, and still no other", async (t) => {
  const asked = [];
  const api = createSecureServer(selfSigned(), (request, response) => {
    asked.push(request.headers.host.split(":")[0]);
    response.setHeader("access-control-allow-origin", "*").end("sunny");
  });
  const port = await listen(t, api);
  const html = `<script>
    const read = (host) => fetch("https://" + host + ":${port}").then((reply) => reply.text(), () => "blocked");
    Promise.all(["weather.test", "other.test"].map(read)).then((texts) => document.body.append(texts.join(" and ")));
  </script>`;
  const { page } = await stage.show({ weather: { html, declared: { netOrigins: [`https://weather.test:${port}`] } } });
  await card(page, "weather").getByText(`weather.test:${port}`).waitFor();
  assert.deepEqual(asked, []);
  await button(card(page, "weather"), "Allow").click();
  await inside(page, "weather").getByText("sunny and blocked").waitFor();
  assert.deepEqual(asked, ["weather.test"]);
});

test("a widget has no way into the page or its storage", async () => {
  const { page } = await stage.show({ probe: "<p>probe</p>" });
  const frame = await widgetFrame(page, "probe");
  const outcomes = await frame.evaluate(() =>
    [() => parent.localStorage.length, () => parent.document.title, () => top.location.assign("/plugins")].map(
      (attempt) => {
        try {
          return attempt();
        } catch (error) {
          return error.name;
        }
      },
    ),
  );
  assert.deepEqual(outcomes, ["SecurityError", "SecurityError", "SecurityError"]);
});

const SITE = `<!doctype html><form action="/sent"><input name="note" aria-label="Note"><button>Send</button></form>
<button onclick="try { top.location = '/away' } catch (error) { this.textContent = error.name }">Take over</button>
<p id="facts"></p>
<script>
  localStorage.visits = Number(localStorage.visits ?? 0) + 1;
  facts.textContent = ["visit " + localStorage.visits, "bridge " + typeof openclaw, "query " + location.search].join(", ");
</script>`;

test("a website keeps its scripts, forms and storage, but gets no bridge, ticket or hold on the page", async (t) => {
  const requests = [];
  const server = createSecureServer(selfSigned(), (request, response) => {
    requests.push(JSON.stringify([request.url, request.headers]));
    response.end(SITE);
  });
  const url = `https://site.test:${await listen(t, server)}/`;
  const profile = await launchPermissive(t, LOCAL_NAMES, { ignoreHTTPSErrors: true });
  const key = await stage.gateway.session();
  const page = await openBoard(profile, stage.gateway, key);
  const put = { action: "widget_put", name: "site", pluginKind: "session:website", props: { url }, size: "full" };
  await stage.gateway.invoke("dashboard", put, { sessionKey: key });
  await button(card(page, "site"), "Show website").waitFor();
  assert.deepEqual(requests, []);

  await button(card(page, "site"), "Show website").click();
  await button(page, "Task options").click();
  await page.getByRole("menu").getByText("Open website").waitFor();
  await page.keyboard.press("Escape");
  const site = inside(page, "site").locator("iframe").contentFrame();
  await site.getByText("visit 1, bridge undefined").waitFor();
  await site.getByLabel("Note").fill("hello");
  await button(site, "Send").click();
  await site.getByText("visit 2, bridge undefined, query ?note=hello").waitFor();

  const address = page.url();
  await button(site, "Take over").click();
  await button(site, "SecurityError").waitFor();
  assert.equal(page.url(), address);
  assert.doesNotMatch(requests.join(), /bt=|authorization|__openclaw__/i);

  await button(page, "Focus").click();
  const { width } = await page.getByRole("main").boundingBox();
  await until(async () => (await card(page, "site").boundingBox()).width === width);
  await site.getByText("visit 2").waitFor();
});

test("a website on the page's own host name is never framed", async () => {
  const site = pluginWidget("session:website", { url: `https://127.0.0.1:${stage.gateway.port}/` });
  const { page } = await stage.show({ site }, { mode: "full" });
  await card(page, "site").getByText("cannot be shown here").waitFor();
  assert.equal(await card(page, "site").locator("iframe").count(), 0);
});
