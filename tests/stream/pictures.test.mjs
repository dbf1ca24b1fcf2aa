// `dashboard` `screenshot`, and images in tools' results through every door.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { PNG } from "playwright-core/lib/utilsBundle";
import { putA2ui, stacked, text, v09 } from "../bundled/a2ui.mjs";
import { html, put, report } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { Model } from "../support/model.mjs";
import { APIS } from "../support/model-apis.mjs";
import { startWithPilot } from "./support.mjs";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const IMAGE = { type: "image", mimeType: "image/png", data: PIXEL };
const WITH_IMAGE = { answer: { $content: [{ type: "text", text: "Look." }, IMAGE] } };
/** Below a card's title. */
const BODY_TOP = 58;

let gateway, pilot, model;

before(async () => {
  model = await Model.start();
  const agents = Object.keys(APIS).map((api) => `${model.table(api, { api })}[agents.${api}]\nmodel = "${api}"`);
  ({ gateway, pilot } = await startWithPilot(agents.join("\n")));
});

after(() => Promise.all([gateway.stop(), model.stop()]));

/** How many pixels of a screenshot have each colour. */
async function look(sessionKey, args) {
  const { result, error } = await gateway.invoke("dashboard", { action: "screenshot", ...args }, { sessionKey });
  assert.ok(result, error?.message);
  const { data, width } = PNG.sync.read(Buffer.from(result.content[1].data, "base64"));
  const seen = { red: 0, green: 0, ink: 0, width };
  for (let at = BODY_TOP * width * 4; at < data.length; at += 4) {
    const [red, green, blue] = data.subarray(at);
    if (blue < 100) seen[red > 200 ? "red" : green > 200 ? "green" : "ink"]++;
  }
  return seen;
}

test("a screenshot shows a tab, with the data that its widgets were granted, or one widget of any kind", async () => {
  const sessionKey = await gateway.session("full");
  await assert.rejects(look(sessionKey), /no widgets/);
  const box = (colour) => `<div id="box" style="height: 80px; background: ${colour}"></div>`;
  const reading = `${box("white")}<script>openclaw.data.read("health").then(() => box.style.background = "lime")</script>`;
  await put(gateway, sessionKey, "red", html(box("red")));
  await put(gateway, sessionKey, "fed", html(reading), { declared: { tools: ["health"] } });
  await put(gateway, sessionKey, "report", report({ type: "metrics", items: [{ label: "Builds", value: "888" }] }));
  await putA2ui(gateway, sessionKey, "form", v09(stacked(text("title", "Deploy now", { variant: "h1" }))));

  const whole = await look(sessionKey);
  assert.ok(whole.red > 10_000 && whole.green > 10_000, JSON.stringify(whole));
  for (const seen of await Promise.all(["report", "form"].map((name) => look(sessionKey, { name })))) {
    assert.ok(seen.ink > 100 && seen.red + seen.green === 0 && seen.width < whole.width, JSON.stringify(seen));
  }
});

test("the page of a screenshot changes nothing and opens no stream", async () => {
  const { sessionKey } = await pilot.pin("live");
  const emitting = `<div id="box" style="height: 80px"></div><script>
    openclaw.state.emit({ seen: true }).catch(() => box.style.background = "lime")</script>`;
  await put(gateway, sessionKey, "emitter", html(emitting));
  assert.ok((await look(sessionKey)).green > 10_000);
  assert.deepEqual((await gateway.call("sessions.notices", { key: sessionKey })).notices, []);
  assert.deepEqual(await pilot.tabs(), []);
});

test("a plugin's image comes through /tools/invoke and MCP, and an unusable one becomes words", async (t) => {
  const { result } = await gateway.invoke(pilot.tool, WITH_IMAGE);
  assert.deepEqual(result, { content: WITH_IMAGE.answer.$content, details: { text: "Look." } });

  const client = new Client({ name: "test", version: "1" });
  const requestInit = { headers: { authorization: `Bearer ${gateway.token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", gateway.origin), { requestInit }));
  t.after(() => client.close());
  assert.deepEqual((await client.callTool({ name: pilot.tool, arguments: WITH_IMAGE })).content, result.content);

  const $content = [{ ...IMAGE, mimeType: "image/svg+xml" }, { ...IMAGE, data: "not base64" }, { type: "audio" }];
  const { content } = (await gateway.invoke(pilot.tool, { answer: { $content } })).result;
  assert.deepEqual(
    content.map((part) => /was left out/.test(part.text)),
    [true, true, true],
  );
});

async function askWithTwoCalls(api, respond) {
  const { key } = await gateway.call("sessions.create", { agentId: api });
  const chat = new Conversation(gateway, key);
  const call = { name: pilot.tool, args: WITH_IMAGE };
  model.script({ tools: [call, call] });
  model.respond = respond;
  assert.equal((await chat.ask("Look twice")).error, null);
  return chat;
}

for (const api of Object.keys(APIS)) {
  test(`${api}: a model gets the images after all of the results`, async () => {
    const chat = await askWithTwoCalls(api, () => "Seen.");
    const { messages } = model.requests.at(-1);
    assert.deepEqual(
      messages.slice(-3).map(({ role }) => role),
      ["tool", "tool", "user"],
    );
    assert.deepEqual(messages.at(-1).images, [PIXEL, PIXEL]);
    assert.ok((await chat.lines()).includes("toolResult: Look. <image>"));
  });
}

test("a model that takes no images goes on without them", async () => {
  const chat = await askWithTwoCalls("openai", ({ last }) =>
    last.images.length ? { status: 400, error: "No." } : "Blind.",
  );
  assert.equal((await chat.lines()).at(-1), "assistant: Blind.");
});
