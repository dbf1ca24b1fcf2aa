// The a2ui kind on the wire.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";
import { column, jsonl, putA2ui, text, v09 } from "./a2ui.mjs";

const gateway = await Gateway.start();
after(() => gateway.stop());
const sessionKey = await gateway.session();
const put = (source) => putA2ui(gateway, sessionKey, "w", source);
const hello = v09([text("root", "Hello there")]);

async function documentOf(source) {
  const { notes = [] } = await put(source);
  const response = await gateway.fetch((await gateway.widget(sessionKey, "w")).frameUrl);
  return { html: await response.text(), notes: notes.join("\n") };
}

test("a source is stored as canvas:a2ui, needs no grant, and its document names a served renderer", async () => {
  const { html, notes } = await documentOf(hello);
  const { pluginKind, grantState } = await gateway.widget(sessionKey, "w");
  assert.deepEqual([pluginKind, grantState, notes], ["canvas:a2ui", "none", ""]);
  assert.match(html, /Hello there/);
  const renderer = await gateway.fetch(/"[./]*(\/__openclaw__\/a2ui\/[^"]+)"/.exec(html)[1]);
  assert.match(renderer.headers.get("content-type"), /javascript/);
});

test("a file as people save it gives the same document", async () => {
  const saved = `\ufeff${hello.replaceAll("\n", "\r\n\r\n")}\r\n`;
  assert.deepEqual(await documentOf(saved), await documentOf(hello));
});

for (const [slip, source, note] of [
  ["a trailing comma", hello.replace("}]", "},]"), /trailing comma/],
  ["a version without its v", hello.replaceAll('"v0.9"', '"0.9"'), /to "v0.9"/],
  ["no version", hello.replaceAll('"version":"v0.9",', ""), /missing "version"/],
  ["a props wrapper", v09([{ id: "root", component: "Text", props: { text: "Hello there" } }]), /"props"/],
]) {
  test(`${slip} is repaired, and the repair is reported`, async () => {
    const repaired = await documentOf(source);
    assert.match(repaired.notes, note);
    assert.equal(repaired.html, (await documentOf(hello)).html);
  });
}

test("what the specification calls an error in a stream is drawn where it can be, and reported", async () => {
  const createSurface = { surfaceId: "s", components: [text("root", "One"), text("root", "Two")] };
  const callFunction = { "@call": "openUrl", catalogId: "basic", args: { url: "https://example.com" } };
  const messages = [
    { createSurface },
    { createSurface },
    { callRendererFunction: { functionCallId: "c1", callFunction } },
  ];
  const { notes } = await documentOf(jsonl(...messages.map((message) => ({ version: "1.0", ...message }))));
  for (const note of [/id "root" twice/, /"s" is created twice/, /"c1" .* INVALID_FUNCTION_CALL/])
    assert.match(notes, note);
});

test("a draft of 1.0 is read with the calls of 0.9", async () => {
  const call = { call: "formatString", args: { value: "Hello there" }, returnType: "string" };
  const { html, notes } = await documentOf(v09([text("root", call)]).replaceAll('"v0.9"', '"v1.0"'));
  assert.match(notes, /returnType/);
  assert.match(html, /"@call":"formatString"/);
});

const chain = Array.from({ length: 2000 }, (_, n) => column(n ? `c${n}` : "root", [`c${n + 1}`]));
const nestedCalls = `${'{"call":"formatString","args":{"value":'.repeat(2000)}"x"${"}}".repeat(2000)}`;

for (const [fault, source, message] of [
  [
    "a nested tree",
    v09([column("root", [text("a", "b")])]),
    /Line 2: component "root", field "children\[0\]".*do not nest/,
  ],
  [
    "a binding in a literal field",
    v09([text("t", "a", { variant: { path: "/v" } })]),
    /"t", field "variant".*no binding/,
  ],
  ["a cycle", v09([column("root", ["a"]), column("a", ["root"])]), /"root" contains itself/],
  ["extreme nesting of components", v09(chain), /more than 64 levels/],
  ["extreme nesting of arguments", hello.replace('"Hello there"', nestedCalls), /nest more than/],
]) {
  test(`${fault} is refused by name, and the widget stays as it was`, async () => {
    await put(hello);
    const { revision } = await gateway.widget(sessionKey, "w");
    await assert.rejects(put(source), { code: "INVALID_REQUEST", message });
    assert.equal((await gateway.widget(sessionKey, "w")).revision, revision);
  });
}
