// A widget that hangs is stopped and named. Each case has to wait the hang out.
import assert from "node:assert/strict";
import { test } from "node:test";
import { card, inside, isFirefox, until } from "../support/browser.mjs";
import { button, setStage } from "./stage.mjs";

const stage = setStage();

test("an endless loop stops only its own widget, and is named by its line", async () => {
  const { page, notices } = await stage.show({
    stuck: `<button onclick="setTimeout(spin, 50)">Spin</button><script>
      function spin() {
        while (true) try { JSON.parse("{") } catch {}
      }</script>`,
    neighbour: '<input aria-label="Note">',
  });
  await inside(page, "neighbour").getByLabel("Note").fill("unsaved");
  await button(inside(page, "stuck"), "Spin").click();
  await card(page, "stuck").getByText("Line 3: A loop ran for 3 seconds").waitFor();
  assert.equal(await inside(page, "neighbour").getByLabel("Note").inputValue(), "unsaved");
  const { fault } = JSON.parse((await until(async () => (await notices())[0])).text);
  assert.deepEqual([fault.kind, fault.line], ["hung", 3]);
  await button(card(page, "stuck"), "Reload").click();
  await button(inside(page, "stuck"), "Spin").waitFor();
});

test("a loop that pauses may run for longer than one that does not", async () => {
  const { page } = await stage.show({
    patient: `<body><script type="module">
      for (let part = 0; part < 8; part++) {
        for (const end = Date.now() + 500; Date.now() < end; );
        await new Promise((resolve) => setTimeout(resolve));
      }
      document.body.append("Done")</script>`,
  });
  await inside(page, "patient").getByText("Done").waitFor();
});

// Firefox runs widgets on the page's own thread, so there only a loop can be ended.
test("a hang that is no loop is pinned on its widget, and the others come back", { skip: isFirefox }, async () => {
  const { page, notices } = await stage.show({
    ticking: "<button>Fine</button><script>setInterval(() => {}, 1)</script>",
    stuck: `<button onclick="setTimeout(function again() { queueMicrotask(again) }, 200)">Spin</button>`,
  });
  await button(inside(page, "stuck"), "Spin").click();
  await card(page, "stuck").getByText("This widget stopped responding").waitFor();
  await button(inside(page, "ticking"), "Fine").click();
  assert.deepEqual(
    (await notices()).map(({ widget }) => widget),
    ["stuck"],
  );
});
