// The A2UI renderer in a real board.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: A2UI's own syntax
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { inside, launch, openBoard, until, widgetFrame } from "../support/browser.mjs";
import { Gateway } from "../support/gateway.mjs";
import { button, column, format, jsonl, putA2ui, stacked, text, v09 } from "./a2ui.mjs";

const [gateway, browser] = await Promise.all([Gateway.start(), launch()]);
after(() => Promise.all([browser.close(), gateway.stop()]));
const sessionKey = await gateway.session("full");
const page = await openBoard(browser, gateway, sessionKey);
let count = 0;

/** Shows a source alone on the board. */
async function show(source, more) {
  if (count) await gateway.call("board.update", { sessionKey, ops: [{ kind: "widget_remove", name: `w${count}` }] });
  const name = `w${++count}`;
  await putA2ui(gateway, sessionKey, name, source, more);
  await inside(page, name).locator("#a2ui > *").first().waitFor({ state: "attached" });
  const notice = (words) =>
    until(async () => {
      const { notices } = await gateway.call("sessions.notices", { key: sessionKey });
      return notices.find((notice) => notice.widget === name && notice.text.includes(words));
    });
  return { ui: inside(page, name), name, notice };
}

const at = (path) => ({ path });
const options = ["Tea", "Milk"].map((label) => ({ label, value: label.toLowerCase() }));

test("every input writes its path, all that is bound follows, and the next action carries it", async () => {
  const { ui, notice } = await show(
    v09(
      stacked(
        { id: "n", component: "TextField", label: "Name", value: at("/o/name") },
        { id: "c", component: "CheckBox", label: "Hot", value: at("/o/hot") },
        { id: "p", component: "ChoicePicker", variant: "multipleSelection", options, value: at("/o/with") },
        { id: "s", component: "Slider", label: "Cups", max: 9, value: at("/o/cups") },
        { id: "d", component: "DateTimeInput", label: "When", enableDate: true, value: at("/o/day") },
        text(
          "echo",
          format("${/o/name} wants ${/o/cups} on ${formatDate(value: ${/o/day}, format: \"EEE 'at' d MMM\")}"),
        ),
        button("Order", { event: { name: "order", context: { order: at("/o") } } }),
      ),
      { o: { cups: 1, with: ["tea"] } },
    ),
  );
  await ui.getByLabel("Name").fill("Ada");
  await ui.getByLabel("Hot").check();
  await ui.getByLabel("Milk").check();
  await ui.getByLabel("Cups").press("ArrowRight");
  await ui.getByLabel("When").fill("2027-01-31");
  await ui.getByText("Ada wants 2 on Sun at 31 Jan").waitFor();
  await ui.getByRole("button", { name: "Order" }).click();
  const { kind, text: payload } = await notice("order");
  const { name, sourceComponentId, context } = JSON.parse(payload).action;
  assert.deepEqual([kind, name, sourceComponentId], ["event", "order", "Order"]);
  assert.deepEqual(context.order, { name: "Ada", hot: true, with: ["tea", "milk"], cups: 2, day: "2027-01-31" });
});

test("a failing check shows its message and holds the button back", async () => {
  const checks = (message) => [{ condition: { call: "email", args: { value: at("/mail") } }, message }];
  const { ui } = await show(
    v09(
      stacked(
        { id: "m", component: "TextField", label: "Mail", value: at("/mail"), checks: checks("Not an address") },
        button("Send", { event: { name: "send" } }, { checks: checks("Fill in the form") }),
      ),
    ),
  );
  assert.equal(await ui.getByRole("alert").count(), 0);
  await ui.getByLabel("Mail").fill("ada");
  assert.equal(await ui.getByRole("alert").innerText(), "Not an address");
  assert(await ui.getByRole("button").isDisabled());
  await ui.getByLabel("Mail").fill("ada@example.com");
  await ui.getByRole("alert").waitFor({ state: "detached" });
  assert(await ui.getByRole("button").isEnabled());
});

test("1.0 draws templates with @index, and with the prompt grant a click is a visible prompt", async () => {
  const event = { name: "pick", userMessage: "/I pick", context: { n: { "@call": "@index", args: { offset: 1 } } } };
  const components = [
    { id: "root", component: "List", children: { componentId: "b", path: "/items" } },
    { id: "b", component: "Button", child: "t", action: { event } },
    text("t", { "@path": "name" }),
  ];
  const dataModel = { items: [{ name: "Red" }, { name: "Blue" }] };
  const source = jsonl({ version: "1.0", createSurface: { surfaceId: "s", components, dataModel } });
  const { ui, notice } = await show(source, { declared: { tools: ["prompt"] } });
  await ui.getByRole("button", { name: "Blue" }).click();
  const prompt = await notice("pick");
  assert.equal(prompt.kind, "prompt");
  assert.match(prompt.text, /^I pick\n\n.*"context":\{"n":2\}/);
});

test("in 1.0, null deletes a key, and @index outside a template is an error", async () => {
  const components = [
    column("root", ["list", "stray"]),
    column("list", { componentId: "t", path: "/items" }),
    text("t", "Item"),
    text("stray", { "@call": "@index" }),
  ];
  const { ui, notice } = await show(
    jsonl(
      { version: "1.0", createSurface: { surfaceId: "s", components, dataModel: { items: { a: 1, b: 2 } } } },
      { version: "1.0", updateDataModel: { surfaceId: "s", path: "/items/a", value: null } },
    ),
  );
  assert.equal((await ui.locator("#a2ui").textContent()).trim(), "Item");
  await notice("only inside a template");
});

test("a v0.8 value with both a path and a literal starts as the literal and is bound", async () => {
  const old = (id, kind, fields) => ({ id, component: { [kind]: fields } });
  const action = { name: "greet", context: [{ key: "who", value: at("/who") }] };
  const components = [
    old("top", "Column", { children: { explicitList: ["field", "go", "list"] } }),
    old("field", "TextField", { label: { literalString: "Who" }, text: { path: "/who", literalString: "Guest" } }),
    old("go", "Button", { child: "echo", action }),
    old("echo", "Text", { text: at("/who") }),
    old("list", "List", { children: { template: { componentId: "item", dataBinding: "/items" } } }),
    old("item", "Text", { text: at("/name") }),
  ];
  const contents = [{ key: "first", valueMap: [{ key: "name", valueString: "From a map" }] }];
  const { ui, notice } = await show(
    jsonl(
      { surfaceUpdate: { surfaceId: "s", components } },
      { dataModelUpdate: { surfaceId: "s", path: "items", contents } },
      { beginRendering: { surfaceId: "s", root: "top" } },
    ),
  );
  assert.equal(await ui.getByRole("button").innerText(), "Guest");
  assert.equal(await ui.getByRole("listitem").innerText(), "From a map");
  await ui.getByLabel("Who").fill("Ada");
  await ui.getByRole("button", { name: "Ada" }).click();
  assert.deepEqual(JSON.parse((await notice("greet")).text).action.context, { who: "Ada" });
});

test("tabs keep what was typed, and a modal opens and closes", async () => {
  const tabs = ["field", "modal"].map((child) => ({ title: `Tab ${child}`, child }));
  const { ui } = await show(
    v09([
      { id: "root", component: "Tabs", tabs },
      { id: "field", component: "TextField", label: "Draft" },
      { id: "modal", component: "Modal", trigger: "more", content: "inner" },
      text("more", "More"),
      text("inner", "The small print"),
    ]),
  );
  await ui.getByLabel("Draft").fill("kept");
  await ui.getByRole("tab").first().press("ArrowRight");
  await ui.getByRole("button", { name: "More" }).press("Enter");
  await ui.getByText("The small print").waitFor();
  await ui.getByRole("button", { name: "Close" }).click();
  await ui.getByRole("tab").first().click();
  assert.equal(await ui.getByLabel("Draft").inputValue(), "kept");
});

test("text stays text, __proto__ changes nothing, and only web links open", async () => {
  const markup = '</script><img src=x onerror="window.ran=1"><!--';
  const open = (url) => ({ functionCall: { call: "openUrl", args: { url } } });
  const source = v09(
    stacked(
      text("markup", markup),
      text("ranges", "5~10 or 20~30, ~~not 40~~"),
      text("links", "**Bold** [web](https://example.com/a) [script](javascript:alert(1)) [mail](mailto:a@example.com)"),
      { id: "field", component: "TextField", label: "Odd", value: at("/__proto__/typed") },
      button("Docs", open("https://example.com/b")),
      button("Script", open("javascript:alert(1)")),
    ),
  );
  const update = { version: "v0.9", updateDataModel: { surfaceId: "s", path: "/__proto__/sent", value: 1 } };
  const { ui, name } = await show(`${source}\n${jsonl(update)}`);
  await ui.getByText(markup).waitFor();
  assert.equal(await ui.locator("strong").innerText(), "Bold");
  assert.deepEqual(await ui.locator("del").allInnerTexts(), ["not 40"]);
  await ui.getByLabel("Odd").fill("x");
  assert(await ui.getByRole("button", { name: "Script" }).isDisabled());
  const seen = await (await widgetFrame(page, name)).evaluate(() => ({
    escaped: [window.ran, {}.typed, {}.sent].filter(Boolean),
    links: [...document.links].map((link) => link.href),
  }));
  assert.deepEqual(seen, { escaped: [], links: ["https://example.com/a", "https://example.com/b"] });
});

test("data that multiplies components or formats itself is cut short, and the rest is drawn", async () => {
  const list = (id, componentId) => column(id, { componentId, path: "/many" });
  const components = stacked(text("first", "Still here"), text("loop", format(at("/self"))), [
    list("a", "b"),
    list("b", "c"),
    list("c", "d"),
    { id: "d", component: "Divider" },
  ]);
  const self = "${formatString(value: ${/self})}".repeat(2);
  const { ui } = await show(v09(components, { many: Array(1000).fill(0), self }));
  await ui.locator(".a2-error").waitFor({ state: "attached" });
  assert.match(await ui.locator("#a2ui").textContent(), /^Still hereOnly the first 10,000 components/);
});

test("icons and data images are drawn, and media from an origin with no grant is a placeholder", async () => {
  const dot = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='4' height='4'/%3E";
  const { ui } = await show(
    v09(
      stacked(
        { id: "i", component: "Icon", name: "mail" },
        { id: "own", component: "Image", url: dot },
        { id: "far", component: "Image", url: "https://pictures.invalid/a.png", description: "A harbour" },
        { id: "v", component: "Video", url: "https://pictures.invalid/a.mp4" },
      ),
    ),
  );
  assert(
    await ui
      .getByRole("img", { name: "mail" })
      .locator("path")
      .evaluate((path) => path.getBBox().width > 10),
  );
  assert.deepEqual(await ui.locator("[data-placeholder]").allInnerTexts(), ["A harbour", "Video"]);
  assert.deepEqual(await ui.locator("#a2ui [src]").evaluateAll((all) => all.map((one) => one.getAttribute("src"))), [
    dot,
  ]);
});

test("it follows the page from light to dark", async () => {
  const { ui } = await show(v09([text("root", "Title", { variant: "h1" })]));
  const red = () => ui.getByRole("heading").evaluate((title) => Number(/\d+/.exec(getComputedStyle(title).color)));
  assert((await red()) < 80);
  await page.emulateMedia({ colorScheme: "dark" });
  await until(async () => (await red()) > 180);
});

const form = (data, ...more) =>
  v09(
    stacked(
      { id: "n", component: "TextField", label: "Name", value: at("/name") },
      { id: "c", component: "TextField", label: "City", value: at("/city") },
      { id: "u", component: "TextField", label: "Unbound" },
      { id: "p", component: "TextField", label: "Password", variant: "obscured", value: at("/secret") },
      button("Save", { event: { name: "save", context: { name: at("/name") } } }),
      ...more,
    ),
    data,
  );
const LABELS = ["Name", "City", "Unbound", "Password"];
const valuesIn = (ui) => Promise.all(LABELS.map((label) => ui.getByLabel(label).inputValue()));

test("input survives a reload, except a password, and an update wins where it changes the data", async () => {
  const { ui, name } = await show(form({ name: "", city: "Oslo" }));
  for (const label of LABELS) await ui.getByLabel(label).fill(`my ${label}`);
  await page.reload();
  assert.deepEqual(await valuesIn(ui), ["my Name", "my City", "my Unbound", ""]);
  await putA2ui(gateway, sessionKey, name, form({ name: "", city: "Bergen" }, text("t", "Updated")));
  await ui.getByText("Updated").waitFor();
  assert.deepEqual(await valuesIn(ui), ["my Name", "Bergen", "my Unbound", ""]);
});

test("a submit is acknowledged until the next edit, and the agent's next form starts afresh", async () => {
  const { ui, name, notice } = await show(form({ name: "" }));
  const sent = ui.getByRole("status").filter({ hasText: "Sent" });
  await ui.getByLabel("Name").fill("Ada");
  await ui.getByRole("button", { name: "Save" }).click();
  await Promise.all([sent.waitFor(), notice("Ada")]);
  await ui.getByLabel("City").fill("Draft");
  await sent.waitFor({ state: "detached" });
  await putA2ui(gateway, sessionKey, name, form({ name: "" }, text("t", "Thanks")));
  await ui.getByText("Thanks").waitFor();
  assert.deepEqual(await valuesIn(ui), ["", "Draft", "", ""]);
});

test("the card grows and shrinks to fit what is drawn", async () => {
  const lines = Array.from({ length: 20 }, (_, index) => text(`l${index}`, `Line ${index}`));
  const tabs = [
    { title: "Short", child: "short" },
    { title: "Long", child: "long" },
  ];
  const { ui, name } = await show(
    v09(
      stacked(
        { id: "tabs", component: "Tabs", tabs },
        text("short", "Brief"),
        column(
          "long",
          lines.map(({ id }) => id),
        ),
        lines,
      ),
    ),
  );
  const frame = await widgetFrame(page, name);
  const fits = (isTall) =>
    until(() =>
      frame.evaluate((tall) => {
        const spare = innerHeight - document.body.getBoundingClientRect().height;
        return spare >= 0 && spare < 9 && innerHeight > 400 === tall;
      }, isTall),
    );
  for (const tab of ["Short", "Long", "Short"]) {
    await ui.getByRole("tab", { name: tab }).click();
    await fits(tab === "Long");
  }
});
