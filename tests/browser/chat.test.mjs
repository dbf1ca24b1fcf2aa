// Writing messages and reading replies.
import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { inside, until } from "../support/browser.mjs";
import {
  chat,
  composer,
  framed,
  gate,
  heard,
  liveReply,
  preview,
  say,
  setChatStage,
  transcript,
  using,
} from "./chat-stage.mjs";
import { answerDialog, button, choose, listen } from "./stage.mjs";

const stage = setChatStage((model) => ({ config: model.table("small") + model.config }));
const lastWords = () => stage.model.requests.map(({ last }) => last.text);

test("Enter sends, but not with Shift or while composing, and a draft survives", async () => {
  const { page } = await stage.open();
  await composer(page).pressSequentially("one");
  await composer(page).press("Shift+Enter");
  await composer(page).pressSequentially("two");
  await composer(page).dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await page.getByRole("link", { name: "Main" }).click();
  assert.equal(await composer(page).inputValue(), "");
  await page.goBack();
  await page.reload();
  assert.equal(await composer(page).inputValue(), "one\ntwo");

  await composer(page).press("Enter");
  await heard(page, "OK.");
  assert.deepEqual(lastWords(), ["one\ntwo"]);
  await page.reload();
  assert.equal(await composer(page).inputValue(), "");

  await say(page, "/new");
  await answerDialog(page, "Cancel");
  await transcript(page).getByText("OK.").waitFor();
  await say(page, "/new");
  await answerDialog(page, "Reset");
  await transcript(page).getByText("Started afresh").waitFor();
  assert.equal(await transcript(page).getByText("OK.").count(), 0);
  assert.equal(stage.model.requests.length, 1);
});

test("a session can be given another model", async () => {
  const { page } = await stage.open();
  await choose(page, "Model: Default model", "small");
  await button(page, "Model: small").waitFor();
  await say(page, "Hello");
  assert.equal((await stage.model.request()).model, "small-model");
  await heard(page, "OK.");
});

test("a reply streams as Markdown, with folded thinking and code to copy", async () => {
  const { page } = await stage.open({ permissions: ["clipboard-read", "clipboard-write"] });
  const { hold, release } = gate();
  const code = 'fn main() { let ok = 1 < 2 && "<b>" != ""; }';
  const rest = `\n\n| a | b |\n|---|--:|\n| x<br>y | 2 &amp; 3 |\n\n3. 5~10 or 20~30, ~~not 40~~\n\n\`\`\`rust\n${code}\n\`\`\``;
  stage.model.script({ text: ["Quite **bold**", rest], hold }, { thinking: "Let me weigh it.", text: "Weighed." });
  await say(page, "Go");
  assert.equal(await liveReply(page).locator("strong").textContent(), "bold");
  release();
  await transcript(page).locator(".hljs-keyword", { hasText: "fn" }).waitFor();
  assert.deepEqual(await transcript(page).getByRole("cell").allInnerTexts(), ["x\ny", "2 & 3"]);
  assert.equal(await transcript(page).locator("ol").getAttribute("start"), "3");
  assert.deepEqual(await transcript(page).locator("del").allInnerTexts(), ["not 40"]);
  assert.equal(await transcript(page).locator("pre").textContent(), code);
  await button(page, "Copy the code").click();
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), code);

  await say(page, "Think");
  await heard(page, "Weighed.");
  assert.equal(await page.getByText("Let me weigh it.").count(), 0);
  await transcript(page).getByText("Thinking").click();
  await page.getByText("Let me weigh it.").waitFor();
});

test("what a model writes stays text", async (t) => {
  let fetched = 0;
  const port = await listen(
    t,
    createServer((_, response) => response.end(String(++fetched))),
  );
  const { page } = await stage.open();
  const html = [
    "<script>document.title = 'ran'</script>",
    `<img src="http://127.0.0.1:${port}/a" onerror="document.title = 'ran'">`,
    '<div class="panel"><button class="button primary">Allow</button></div>',
  ];
  const links = `![chart](http://127.0.0.1:${port}/b) [run](javascript:alert(1)) [inside](/settings) [docs](https://docs.test/)`;
  stage.model.script(
    [...html, links, "- [x] ticked", "The end."].join("\n\n"),
    `${">".repeat(20_000)} deep\n\nStill here.`,
  );
  await say(page, "<i>mine</i>");
  await heard(page, "The end.");

  const reply = transcript(page).locator(".markdown");
  for (const line of ["<i>mine</i>", ...html]) await transcript(page).getByText(line).waitFor();
  assert.equal(await reply.locator("script, img, button, input, .panel, [style]").count(), 0);
  const addresses = await reply.locator("a").evaluateAll((all) => all.map(({ href, target }) => [href, target]));
  assert.deepEqual(addresses, [
    [`http://127.0.0.1:${port}/a`, "_blank"],
    [`http://127.0.0.1:${port}/b`, "_blank"],
    ["https://docs.test/", "_blank"],
  ]);
  assert.equal(fetched, 0);
  await say(page, "Nest");
  await heard(page, "Still here.");
});

test("images are attached, pasted and dropped, and other files are refused", async () => {
  const { page } = await stage.open();
  const buffer = await page.screenshot({ clip: { x: 0, y: 0, width: 40, height: 40 } });
  const give = (type, name) =>
    composer(page).evaluate(
      (field, [type, name, bytes]) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name, { type: "image/png" }));
        const init = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
        if (type === "paste") field.dispatchEvent(new ClipboardEvent(type, init));
        else for (const step of ["dragover", "drop"]) field.dispatchEvent(new DragEvent(step, init));
      },
      [type, name, [...buffer]],
    );
  // Bytes after its end make it a valid picture that is too large to send as it is.
  const huge = Buffer.concat([buffer, Buffer.alloc(4 * 2 ** 20)]);
  await chat(page)
    .locator("input[type=file]")
    .setInputFiles([
      { name: "huge.png", mimeType: "image/png", buffer: huge },
      { name: "notes.txt", mimeType: "text/plain", buffer: Buffer.from("words") },
      { name: "small.png", mimeType: "image/png", buffer },
    ]);
  await page.getByText("notes.txt is not a PNG").waitFor();
  await give("paste", "pasted.png");
  await give("drop", "dropped.png");
  await button(page, "Remove image 4").waitFor();
  await give("drop", "fifth.png");
  await page.getByText("A message can carry 4 images").waitFor();
  await button(page, "Remove image 4").click();
  await button(page, "Send").click();
  await heard(page, "OK.");
  assert.equal(stage.model.requests[0].last.images.length, 3);
  await page.reload();
  const widths = () =>
    transcript(page)
      .locator("img")
      .evaluateAll((all) => all.map((image) => image.naturalWidth));
  await until(async () => (await widths()).join() === "40,40,40");
});

test("messages wait behind a run, where they can be withdrawn, and Stop keeps what was said", async () => {
  const { page } = await stage.open();
  const queue = chat(page).getByRole("list", { name: "Queued messages" }).getByRole("listitem");
  stage.model.script({ text: "Halfway there", hold: gate().hold }, "Second done.");
  await say(page, "first");
  await liveReply(page).getByText("Halfway").waitFor();
  await say(page, "second");
  await say(page, "third");
  await queue.nth(1).waitFor();
  await page.reload();
  await button(queue.filter({ hasText: "third" }), "Withdraw").click();
  await until(async () => (await composer(page).inputValue()) === "third" && (await queue.count()) === 1);
  await liveReply(page).getByText("Halfway").waitFor();

  await button(page, "Stop").click();
  await heard(page, "Second done.");
  assert.match(await transcript(page).innerText(), /first\s+Halfway.*Stopped\.\s+second\s+Second done/s);
  assert.equal(stage.model.requests.length, 2);
  assert.equal((await queue.count()) + (await button(page, "Stop").count()), 0);
});

test("a message can steer the run in progress", async () => {
  const { page, key } = await stage.open();
  const { hold, release } = gate();
  stage.model.script({ text: "Looking first", ...using("dashboard", { action: "read" }), hold }, "Blue it is.");
  await say(page, "Make a chart");
  await liveReply(page).getByText("Looking").waitFor();
  await composer(page).fill("in blue");
  await button(page, "Steer").click();
  await button(page, "Withdraw").waitFor();
  release();
  await heard(page, "Blue it is.");
  assert.deepEqual(lastWords(), ["Make a chart", "in blue"]);
  const { messages } = await stage.gateway.call("chat.history", { sessionKey: key });
  assert.equal(new Set(messages.map(({ __openclaw }) => __openclaw.runId)).size, 1);
  assert.equal(await button(page, "Withdraw").count(), 0);
});

test("a command waits for its card in the chat, and failures say what happened", async () => {
  const { page } = await stage.open();
  const tools = transcript(page).locator("details", { hasText: "exec" });
  const command = using("exec", { command: "echo $((6 * 7))" });
  stage.model.script(command, command, { status: 401, error: "Incorrect API key" });
  await say(page, "Work it out");
  await tools.getByRole("img", { name: "Running" }).waitFor();
  await liveReply(page).getByText("Waiting for your decision").waitFor();
  assert.equal(await button(page, "Allow").count(), 1);
  await button(chat(page), "Allow").click();
  await tools.nth(1).waitFor();
  await button(chat(page), "Reject").click();
  await tools.nth(1).getByRole("img", { name: "Failed" }).waitFor();
  await tools.getByRole("img", { name: "Done" }).click();
  await tools
    .first()
    .getByText(/\b42\b/)
    .waitFor();
  assert.match(await transcript(page).locator(".outcome").textContent(), /^Failed\..*key/s);
});

test("a preview has the theme and its own height but no capabilities, and a pinned widget may speak", async () => {
  const { page } = await stage.open({ mode: "full", colorScheme: "dark" });
  const widget_code = `<button onclick="openclaw.prompt.send('More, please').catch((error) => out.append(error.message))">Ask</button>
<button onclick="openclaw.state.emit({ picked: 'teal' })">Pick</button><p id="out" style="height: 300px"></p>`;
  const args = { title: "Asker", name: "asker", pin: true, widget_code, capabilities: { tools: ["prompt"] } };
  stage.model.script(using("show_widget", args), "Shown.", "Here is more.");
  await say(page, "Show it");
  await heard(page, "Shown.");
  const shown = preview(page, "Asker");
  await button(shown, "Show anyway").click();
  await until(async () => (await shown.locator("iframe").boundingBox()).height > 320);
  assert.equal(await framed(shown).locator("html").getAttribute("data-theme"), "dark");
  await button(framed(shown), "Ask").click();
  await framed(shown).getByText("A preview has no access").waitFor();

  await button(inside(page, "asker"), "Pick").click();
  await stage.gateway.admin.event("session.notice", ({ text }) => text.includes("teal"));
  await button(inside(page, "asker"), "Ask").click();
  await heard(page, "Here is more.");
  assert.match(await transcript(page).locator(".relayed").innerText(), /Sent by the widget asker\s+More, please/);
  await transcript(page).getByText("Widgets reported to the agent").click();
  await transcript(page).locator(".aside").getByText("teal").waitFor();
  assert.deepEqual(await transcript(page).locator(".bubble").allInnerTexts(), ["Show it"]);
});

test("scrolling follows only at the end, and older messages come on demand without moving anything", async () => {
  const { page, key } = await stage.open();
  for (let count = 0; count < 40; count++) await stage.run(key, `Question ${count}.`);
  stage.model.script(using("show_widget", { title: "Field", widget_code: "<input>" }), "Type away.");
  await stage.run(key, "A field");
  await page.reload();
  const field = framed(preview(page, "Field")).getByRole("textbox");
  await field.fill("kept");
  const scroller = chat(page).locator(".chat-scroll");
  const gap = () => scroller.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
  const { hold, release } = gate();
  stage.model.script({ text: ["Line.\n\n".repeat(40), "More.\n\n".repeat(40), "Last."], hold });
  await say(page, "Long");
  await liveReply(page).getByText("Line.").first().waitFor();
  await until(async () => (await gap()) < 2);

  await scroller.evaluate((box) => box.scrollTo(0, 0));
  await button(page, "Go to the latest message").waitFor();
  release();
  await heard(page, "Last.");
  assert.equal(await scroller.evaluate((box) => box.scrollTop), 0);

  const oldest = transcript(page).getByText("Question 13.");
  const { y } = await oldest.boundingBox();
  assert.equal(await transcript(page).getByText("Question 0.").count(), 0);
  await button(page, "Show older messages").click();
  await transcript(page).getByText("Question 0.").waitFor();
  await until(async () => Math.abs((await oldest.boundingBox()).y - y) < 2);
  assert.equal(await button(page, "Show older messages").count(), 0);
  assert.equal(await field.inputValue(), "kept");
  await button(page, "Go to the latest message").click();
  await until(async () => (await gap()) < 2);
});
