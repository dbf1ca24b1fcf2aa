// Each thing that the browser tool does to a page.
import assert from "node:assert/strict";
import { test } from "node:test";
import { contentOf, setUp } from "./browser-support.mjs";

const stage = await setUp();
const { call, run, snapshot, act, visit } = await stage.pinned("/jar");

/** Its `log` collects what the page hears, and a made-up event says so. */
const LOGGING = `<pre id=out></pre><script>
  const log = (event, ...more) => out.append([event.isTrusted ? event.type : "made-up " + event.type, ...more].join(" ") + ";")</script>`;
const heard = async () => contentOf(await run("text", { selector: "#out" }));

test("a covered, disabled or read-only element says so and gets nothing", async () => {
  const { ref } =
    await visit(`${LOGGING}<button onclick="log(event)">Under</button><button disabled>Off</button><input readonly aria-label=Fixed>
    <div onclick="log(event)" style="position:fixed;inset:0">We use cookies</div>`);
  await assert.rejects(act("click", { ref: ref("Under"), timeoutMs: 1 }), /covered by a <div> .*"We use cookies"/);
  await assert.rejects(act("click", { ref: ref("Off"), timeoutMs: 1 }), /is disabled/);
  await assert.rejects(act("type", { ref: ref("Fixed"), text: "x", timeoutMs: 1 }), /read-only/);
  assert.match(await act("evaluate", { fn: "() => out.textContent" }), /\n""\n/);
});

test("the pointer and the keys are real", async () => {
  const { ref } =
    await visit(`<button style="position:fixed;right:0;top:0;width:90px;height:40px" ondblclick="log(event)" oncontextmenu="log(event); return false"
      onclick="event.detail == 1 && log(event, event.shiftKey)">Hit</button>
    <button onmouseenter="log(event)">Near</button>
    <form onsubmit="log(event, field.value); return false"><input id=field aria-label=Field value=old onkeydown="log(event, event.key)"></form>${LOGGING}`);
  const actions = [
    { kind: "click", ref: ref("Hit"), doubleClick: true },
    { kind: "click", ref: ref("Hit"), button: "right" },
    { kind: "clickCoords", x: 1250, y: 20, modifiers: ["Shift"] },
    { kind: "hover", ref: ref("Near") },
    { kind: "type", ref: ref("Field"), text: "né 😀", submit: true },
    { kind: "type", ref: ref("Field"), text: "A.", slowly: true },
    { kind: "press", key: "Ctrl+a" },
    { kind: "press", key: "z" },
    { kind: "press", key: "Return" },
  ];
  await act("batch", { actions });
  assert.equal(
    await heard(),
    "click false;dblclick;contextmenu;click true;mouseenter;keydown Enter;submit né 😀;keydown A;keydown .;keydown a;keydown z;keydown Enter;submit z;",
  );
  await assert.rejects(
    act("batch", { actions: [actions[3], { kind: "press", key: "Bang" }] }),
    /pointer is over.*\nStep 2 of 2 failed/,
  );
});

test("fill and select set every sort of control", async () => {
  const { ref } =
    await visit(`<input aria-label=Name value=old><textarea aria-label=Notes></textarea><input type=date aria-label=Day>
    <label><input type=checkbox style="opacity:0;position:absolute;width:1px;height:1px">Agree</label>
    <div contenteditable aria-label=Body>draft</div><select aria-label=Size><option>S<option value=m>Medium</select>
    <select multiple aria-label=Tags><option>a<option>b<option>c</select>`);
  const values = { Name: "", Notes: "a\nb", Day: "2031-02-03", Agree: true, Body: "final", Size: "Medium" };
  await act("fill", { fields: Object.entries(values).map(([name, value]) => ({ ref: ref(name), value })) });
  await act("select", { ref: ref("Tags"), values: ["a", "c"] });
  const seen = await snapshot();
  for (const line of [/"Name" \[e\d+\]\n/, /= "a\\nb"/, /= "2031-02-03"/, /"Agree" .*checked/, /"Body".*\n +"final"/])
    assert.match(seen, line);
  assert.deepEqual(seen.match(/\w+(?=" \[selected)/g), ["Medium", "a", "c"]);
  await assert.rejects(act("select", { ref: ref("Size"), values: ["XL"], timeoutMs: 1 }), /no option "XL"/);
  await assert.rejects(act("fill", { fields: [{ ref: ref("Day"), value: "soon" }] }), /0 of 1 fields.*type="date"/);
});

test("drag, scroll and wait", async () => {
  const { ref } = await visit(`<div draggable=true ondragstart="event.dataTransfer.setData('text', 'tea')">Card</div>
    <section aria-label=Done style="height:90px" ondragover="return false" ondrop="log(event, event.dataTransfer.getData('text'))"></section>${LOGGING}
    <div style="height:3000px"></div><button>End</button><script>onscroll = () => setTimeout(() => out.append("moved;"), 200)</script>`);
  await act("drag", { startRef: ref("Card"), endRef: ref("Done") });
  assert.equal(await heard(), "drop tea;");
  await assert.rejects(act("wait", { text: "moved", timeoutMs: 1 }), /the text has not appeared/);
  assert.match(await act("scroll", { deltaY: 300 }), /pixels 300 to 1020/);
  await act("wait", { text: "moved", url: "http://*/", selector: "button" });
  await act("scrollIntoView", { ref: ref("End") });
  assert.match(
    await act("evaluate", { ref: ref("End"), fn: "(end) => end.getBoundingClientRect().top < innerHeight" }),
    /\ntrue\n/,
  );
  await assert.rejects(act("evaluate", { fn: "() => missing" }), /fn threw[\s\S]*missing is not defined/);
});

test("a dialog is reported, holds up other acts, and can be answered", async () => {
  const { ref } = await visit(
    `<pre id=out></pre><button onclick="out.append(prompt('Who?', 'me'), confirm('Sure?'))">Ask</button>`,
  );
  assert.match(await act("click", { ref: ref("Ask") }), /prompt dialog[\s\S]*Who\?/);
  assert.match(await snapshot(), /prompt dialog/);
  await assert.rejects(act("click", { ref: ref("Ask") }), /Answer it with action dialog/);
  assert.match(await run("dialog", { accept: true, promptText: "Ada" }), /confirm dialog/);
  await act("dialog", { accept: false });
  assert.equal(await heard(), "Adafalse");
  await assert.rejects(run("dialog", { accept: true }), /No dialog is open/);
});

test("a click that leads to another page waits for it and says so", async () => {
  const { ref } = await visit(`<a href="${stage.page("<title>Second</title>")}">On</a>`);
  assert.match(await act("click", { ref: ref("On") }), /another page now[\s\S]*title: "Second"/);
});

test("a screenshot is of the window, the whole page or an element", async () => {
  const { ref } = await visit(
    `<body style="margin:0;height:2000px"><button style="width:120px;height:40px">Small</button>`,
  );
  const size = async (args) => {
    const png = Buffer.from((await call({ action: "screenshot", ...args }))[1].data, "base64");
    return [png.readUInt32BE(16), png.readUInt32BE(20)];
  };
  assert.deepEqual(await size(), [1280, 720]);
  assert.equal((await size({ fullPage: true }))[1], 2000);
  assert.deepEqual(await size({ ref: ref("Small") }), [120, 40]);
  assert.equal((await call({ action: "screenshot", type: "jpeg" }))[1].mimeType, "image/jpeg");
});

test("punctuation and modifiers come with the codes of a real keyboard", async () => {
  await visit(`<body onkeydown="log(event, event.code + ' ' + event.keyCode)">${LOGGING}`);
  await act("batch", { actions: ["Control+/", "?", "@", "Shift"].map((key) => ({ kind: "press", key })) });
  assert.equal(await heard(), "keydown Slash 191;keydown Slash 191;keydown Digit2 50;keydown ShiftLeft 16;");
});

test("closed shadow roots are read and worked, one inside another too", async () => {
  const closed = (html) => `<template shadowrootmode=closed>${html}</template>`;
  const inner = `<div>${closed("<input aria-label=Note><input type=password aria-label=Secret value=hunter2>")}</div>`;
  const { seen, ref } = await visit(`<script>customElements.define("x-card", class extends HTMLElement {})</script>
    <x-card>${closed(`<button onclick="log(event)"><slot></slot></button>${inner}`)}<b>Slotted</b></x-card>${LOGGING}`);
  assert.doesNotMatch(seen, /hunter2/);
  await act("click", { ref: ref("Slotted") });
  await act("type", { ref: ref("Note"), text: "far in" });
  assert.equal(await heard(), "click;");
  assert.match(await run("snapshot"), /textbox "Note" .* = "far in"/);
});
