// Finding boards: the gallery, the command palette, and the methods behind them.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { button, listen } from "../browser/stage.mjs";
import { card, until } from "../support/browser.mjs";
import { html, put, report, website } from "../support/content.mjs";
import { go, note, pathOf, press, setLayoutStage, shows } from "./stage.mjs";

const stage = setLayoutStage();
const cards = (page) => page.getByRole("list", { name: "Dashboards" });
const search = (page, words) => page.getByLabel("Search dashboards").fill(words);

async function lists(page, ...names) {
  const now = () => cards(page).getByRole("heading").allTextContents();
  await until(async () => (await now()).join() === names.join()).catch(async () =>
    assert.deepEqual(await now(), names),
  );
}

async function boardBy(client, label, title) {
  const { key } = await client.call("sessions.create", { label });
  await put(client, key, "only", undefined, { title });
  return key;
}

async function person(name, scope = "operator.write") {
  const { token } = await stage.gateway.call("tokens.create", { name, scopes: [scope] });
  return stage.gateway.connect({ token });
}

test("the gallery searches, filters and sorts, and follows changes, across a restart too", async (t) => {
  const { gateway } = stage;
  const page = await stage.device(t, "/dashboards");
  await page.getByText("No dashboards yet").waitFor();
  const [ada, bob] = [await person("ada"), await person("bob")];
  const alpha = await boardBy(ada, "alpha", "Équipe 100%");
  const zulu = await boardBy(bob, "Zulu", "Churn");
  const mike = await boardBy(ada, "Mike", "Revenue");
  await stage.task("No board", { empty: true });
  await lists(page, "Mike", "Zulu", "alpha");
  await page.getByLabel("Sort by").selectOption("Title");
  await lists(page, "alpha", "Mike", "Zulu");

  const searches = {
    zUL: ["Zulu"],
    ada: ["alpha", "Mike"],
    "%": ["alpha"],
    "ada revenue": ["Mike"],
    éQUIPE: ["alpha"],
  };
  for (const [words, names] of Object.entries(searches)) {
    await search(page, words);
    await lists(page, ...names);
  }
  await cards(page).locator(".gallery-caption").getByText("Équipe 100%").waitFor();
  await page.getByLabel("Author").selectOption("bob");
  await button(page, "Clear the search").click();
  await page.getByLabel("Author").selectOption("ada");
  await lists(page, "alpha", "Mike");
  await page.getByLabel("Author").selectOption("All authors");

  await gateway.call("sessions.patch", { key: alpha, label: "Papa" });
  await lists(page, "Mike", "Papa", "Zulu");
  const { sessionId } = (await gateway.call("sessions.describe", { key: mike })).session;
  await gateway.call("sessions.patch", { key: mike, archived: true, expectedSessionId: sessionId });
  await lists(page, "Papa", "Zulu");

  await gateway.halt();
  await page.getByText("Reconnecting to the gateway").waitFor();
  await page.getByText("This list may be stale").waitFor();
  await lists(page, "Papa", "Zulu");
  await gateway.serve();
  await gateway.call("sessions.delete", { key: zulu });
  await lists(page, "Papa");
  assert.equal(await page.getByText(/may be stale/).count(), 0);
});

test("a refresh that fails keeps the list, and Retry loads it again", async (t) => {
  const page = await stage.device(t, "/usage");
  let isFailing = false;
  await page.routeWebSocket(/./, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((text) => server.send(isFailing ? text.replace('"board.list"', '"board.lost"') : text));
  });
  const key = await stage.task("Stale");
  await page.goto(`${stage.gateway.origin}/dashboards`);
  await search(page, "stale");
  await lists(page, "Stale");
  isFailing = true;
  await stage.gateway.call("sessions.patch", { key, label: "Stale no more" });
  await page.getByText("This list may be stale").waitFor();
  await lists(page, "Stale");
  isFailing = false;
  await button(page, "Retry").click();
  await lists(page, "Stale no more");
});

test("a preview shows the whole board, with no frame, script, request or ticket", async (t) => {
  const { gateway } = stage;
  const outside = createServer((_, response) => response.end());
  let connections = 0;
  outside.on("connection", () => connections++);
  const url = `http://127.0.0.1:${await listen(t, outside)}/`;
  const { key } = await gateway.call("sessions.create", { label: "Pictured", permissionMode: "full" });
  const markup = `<link rel=preconnect href=${url}><meta http-equiv=refresh content="0;${url}"><!-- a -- b -->
    <style>@import "${url}"; p { position: fixed; inset: 0; margin: 0; background: #f00 url(${url}) }</style>
    <img src=${url}><p>red<script>document.querySelector("p").style.background = "blue"</script>`;
  await put(gateway, key, "plain", html(markup));
  await put(gateway, key, "figures", report({ type: "text", text: "Forty-two" }));
  await put(gateway, key, "site", website("https://site.test/"));
  await put(gateway, key, "live", html("secret"), { declared: { netOrigins: ["https://api.test"] } });
  for (let index = 0; index < 12; index++) await put(gateway, key, `more-${index}`);
  await gateway.call("board.update", { sessionKey: key, ops: [{ kind: "tab_create", tabId: "two", title: "Second" }] });
  await put(gateway, key, "long", html("<p>A line</p>".repeat(30)), { placement: { tabId: "two" } });

  const page = await stage.device(t, "/dashboards");
  await search(page, "pictured");
  await lists(page, "Pictured");
  const tile = (name) => cards(page).locator(`[data-name="${name}"]`);
  for (const [name, text] of Object.entries({ figures: "Forty-two", site: "site.test", live: "Live widget" })) {
    await tile(name).getByText(text).waitFor();
  }
  assert.equal(await cards(page).getByText("Retry").count(), 0);
  const colour = await tile("plain")
    .locator("img")
    .evaluate(async (image) => {
      await image.decode();
      const canvas = document.createElement("canvas").getContext("2d");
      canvas.drawImage(image, 0, 0);
      return [...canvas.getImageData(100, 100, 1, 1).data];
    });
  assert.deepEqual(colour, [255, 0, 0, 255]);
  await cards(page).getByText("Second").waitFor();
  await until(() => tile("long").evaluate((it) => it.offsetHeight > 30 * 27 && it.offsetHeight < 30 * 27 + 120));
  const frame = await cards(page).locator(".miniature").boundingBox();
  for (const name of ["more-11", "long"]) {
    const { x, y, width, height } = await tile(name).boundingBox();
    assert.ok(y + height <= frame.y + frame.height && x + width <= frame.x + frame.width, name);
  }
  assert.deepEqual([page.frames().length, connections], [1, 0]);
  assert.doesNotMatch(
    JSON.stringify(await gateway.call("board.preview", { sessionKey: key })),
    /viewTicket|frameUrl|secret/,
  );

  await put(gateway, key, "figures", report({ type: "text", text: "Forty-three" }));
  await tile("figures").getByText("Forty-three").waitFor();
});

test("a card opens its task as preferred, and keeps what a retained widget holds", async (t) => {
  const key = await stage.task("Carded");
  const page = await stage.device(t, pathOf(key));
  const open = async () => {
    await go(page, "Dashboards");
    await cards(page).getByRole("link", { name: "Carded" }).click();
  };
  await note(page).fill("typed");
  await press(page, "Close the Dashboard tab");
  await open();
  await shows(page, "[chat] | dashboard");
  await stage.dashboard(key, { action: "set_default_presentation", presentation: "expanded" });
  await open();
  await shows(page, "[dashboard]");
  await press(page, "Restore split");
  await open();
  await shows(page, "[dashboard] | chat");
  assert.equal(await note(page).inputValue(), "typed");
});

test("the gallery comes a page at a time, and the palette finds and reveals what is not loaded", async (t) => {
  const { gateway } = stage;
  const key = await stage.task("Deep");
  await stage.dashboard(key, { action: "tab_create", tabId: "second" });
  for (const name of ["a", "b", "c", "needle"]) {
    const placement = { tabId: "second", size: "full" };
    await put(gateway, key, name, undefined, { title: `The ${name}`, placement, heightMode: "fixed" });
  }
  await stage.task("Quiet talk", { empty: true });
  const number = (index) => `Bulk ${String(index).padStart(2, "0")}`;
  await Promise.all(Array.from({ length: 60 }, (_, index) => boardBy(gateway, number(index))));

  const page = await stage.device(t, "/dashboards");
  await page.getByLabel("Sort by").selectOption("Title");
  await search(page, "bulk");
  await page.getByText("1–24 of 60").waitFor();
  await button(page, "Next page").click();
  await lists(page, ...Array.from({ length: 24 }, (_, index) => number(24 + index)));

  const field = page.getByRole("dialog").getByRole("combobox");
  const choose = async (words) => {
    await page.keyboard.press("Control+k");
    await field.fill(words);
    await field.press("Enter");
    await field.waitFor({ state: "detached" });
  };
  await choose("deep needle");
  await until(() => card(page, "needle").evaluate((cell) => cell === document.activeElement));
  const box = await card(page, "needle").boundingBox();
  assert.ok(box.y >= 0 && box.y + box.height <= 900);
  await choose("focus the dash");
  await shows(page, "[dashboard]");
  await choose("quiet");
  await page.getByRole("heading", { name: "Quiet talk" }).waitFor();
  await choose("schedules");
  await page.getByRole("heading", { name: "Schedules", level: 1 }).waitFor();

  await button(page, "Find anything").click();
  await field.fill("theme");
  await field.press("ArrowUp");
  await page.getByRole("option", { name: "Dark theme", selected: true }).waitFor();
  await field.fill("no such thing");
  await page.getByText("Nothing matches").waitFor();
  await field.press("Escape");
  await until(() => button(page, "Find anything").evaluate((element) => element === document.activeElement));
});

test("a search forgets old titles, and a narrow scope finds only its own", async () => {
  const { gateway } = stage;
  const titles = async (client, search) =>
    (await client.call("board.find", { search })).widgets.map(({ title }) => title);
  const theirs = await boardBy(gateway, "Theirs", "Walrus count");
  const guest = await person("guest", "operator.sessions.write");
  const own = await boardBy(guest, "Own", "Tame walrus");
  assert.deepEqual(await titles(gateway, "walrus"), ["Walrus count", "Tame walrus"]);
  assert.deepEqual(await titles(guest, "walrus"), ["Tame walrus"]);
  const { boards, authors } = await guest.call("board.list");
  assert.deepEqual([boards.map(({ session }) => session.key), authors], [[own], ["guest"]]);
  await assert.rejects(guest.call("board.preview", { sessionKey: theirs }), { code: "FORBIDDEN" });

  await put(gateway, theirs, "only", undefined, { title: "Seal count" });
  await gateway.call("board.update", { sessionKey: own, ops: [{ kind: "widget_remove", name: "only" }] });
  assert.equal((await gateway.call("board.list", { search: "walrus" })).totalCount, 0);
  await assert.rejects(gateway.call("board.list", { search: "x".repeat(201) }), /search must have 0 to 200/);
});
