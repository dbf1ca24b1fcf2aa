// What a preview in the chat shares with a pinned widget.
import assert from "node:assert/strict";
import { test } from "node:test";
import { until } from "../support/waiting.mjs";
import { composer, framed, heard, preview, say, setChatStage, using } from "./chat-stage.mjs";
import { button } from "./stage.mjs";

const stage = setChatStage();

test("a preview has the chart libraries and a storage of its own, and its fault is in the tool's result", async () => {
  const { page } = await stage.open();
  const widget_code = `<body><script src="https://d3js.org/d3.v7.min.js"></script><script>
    localStorage.n = d3.sum([1, 2]); document.body.append("Stored " + localStorage.n);
    missing()</script>`;
  stage.model.script(using("show_widget", { title: "Sum", widget_code }), "Shown.", "Mending it.");
  await composer(page).waitFor();
  await say(page, "Add them up");
  await heard(page, "Shown.");
  await framed(preview(page, "Sum")).getByText("Stored 3").waitFor();
  assert.match(JSON.stringify(stage.model.requests.at(-1)), /faults.{0,120}missing is not defined\W+line\W+3/);

  await button(preview(page, "Sum"), "Ask the agent to fix it").click();
  await until(() => /The preview sum in this chat is not working/.test(JSON.stringify(stage.model.requests.at(-1))));
});
