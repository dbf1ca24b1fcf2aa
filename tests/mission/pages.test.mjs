import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertAccessible } from "../support/axe.mjs";
import { inside, launch, openBoard, until } from "../support/browser.mjs";
import { FOREVER, gate } from "../support/conversation.mjs";
import { setStage, spawning, using } from "./stage.mjs";

const stage = setStage("[runs]\nmax_children = 50\n");
const hang = stage.play("Hang", { text: "Working on it", hold: FOREVER });
let browser;
let page;

before(async () => {
  browser = await launch(["--no-proxy-server"]);
});
after(() => browser?.close());

async function open(path) {
  page ??= await openBoard(browser, stage.gateway);
  await page.goto(stage.gateway.origin + path);
}
const openFeed = ({ key }) => open(`/activity?${new URLSearchParams({ session: key })}`);
const button = (name, scope = page) => scope.getByRole("button", { name, exact: true });
const timeline = () => page.getByRole("region", { name: "Events" });
const rows = (type) => timeline().locator(type ? `[data-type="${type}"]` : "[data-event]");
const drawnIds = () => rows().evaluateAll((all) => all.map((row) => Number(row.dataset.event)));
const cardIn = (column, title) => page.getByRole("region", { name: column }).getByRole("listitem", { name: title });

test("the feed streams a run, and filters, searches, stops and clears it", async () => {
  const [chat, hold] = [await stage.chat("Notes"), gate()];
  const write = { thinking: "Hmm, a file", ...using("write", { path: "a.txt", content: "quokka" }) };
  stage.play("Take notes", write, using("read", { path: "absent" }), { text: "**Done** at last", hold });
  await openFeed(chat);
  await timeline().getByText("No activity yet").waitFor();
  const say = async (text) => {
    await page.getByRole("textbox", { name: "Message" }).fill(text);
    await page.keyboard.press("Enter");
  };
  await say("Take notes");
  await rows("live").locator(".markdown strong", { hasText: "Done" }).waitFor();
  hold.open();
  await rows("assistant_text").getByText("at last").waitFor();
  await page.getByRole("link", { name: "Notes 10 events · 6 messages" }).waitFor();
  await rows("run_start").first().getByText("mock-model · 10 in · 5 out · $0.0001").waitFor();
  await assertAccessible(page);

  await button("Errors").click();
  await until(async () => (await rows().count()) === 1);
  await rows().getByText("read failed").waitFor();
  await button("All").click();
  await page.getByRole("searchbox", { name: "Search the events" }).fill("QUOKKA");
  await rows("tool_start").getByText("quokka").waitFor();
  assert.equal(await rows().count(), 1);
  await page.getByRole("searchbox", { name: "Search the events" }).fill("");

  await say(hang);
  await rows("live").getByText("Working").first().waitFor();
  await button("Stop").click();
  await rows("run_error").getByText("Stopped").waitFor();
  await button("Session options").click();
  await page.getByRole("menuitem", { name: "Clear events" }).click();
  await button("Clear").click();
  await until(async () => (await rows("tool_start").count()) === 0);
  await rows("assistant_text").getByText("at last").waitFor();
});

test("tools are drawn in their own way, in either gateway's shapes, and what they hold stays text", async () => {
  const chat = await stage.chat(undefined, "read-only");
  const calls = [
    ["edit", { path: "a.rs", edits: [{ oldText: "before", newText: "after" }] }, "ins >> text=after"],
    ["edit", { file_path: "b.rs", old_string: "gone", new_string: "" }, "del >> text=gone"],
    ["write", { path: "a.py", content: "import os" }, ".hljs-keyword >> text=import"],
    ["exec", { command: "true", workdir: "/srv", pty: true }, "text=Command in /srv"],
    ["read", { path: "a.md", offset: 3, limit: 5 }, "text=a.md · lines 3–7"],
    ["process", { action: "poll", sessionId: "calm-otter" }, "text=poll · calm-otter"],
    ["image", { image: "https://example.invalid/a.png", prompt: "What" }, "text=What · https://example.invalid/a.png"],
    ["image_generate", { prompt: "A heron", size: "64x64" }, "dd >> text=64x64"],
    ["web_fetch", { url: "javascript:alert(1)" }, "p >> text=javascript:alert(1)"],
    ["web_search", { query: { odd: "<img src=x>" } }, "text=<img src=x>"],
    ["constructor", { list: [1, 2] }, "figcaption >> text=list"],
  ];
  await openFeed(chat);
  await button("Tools").click();
  await button("Expand tool calls").click();
  for (const [index, [name, args, expected]] of calls.entries()) {
    await chat.ask(stage.play(`Call ${index}`, using(name, args)));
    await rows("tool_start").last().locator(expected).waitFor();
    assert.equal(await timeline().locator("img, a").count(), 0);
  }
  await assertAccessible(page);
  await button("Expand tool calls").click();
});

test("a long feed draws few rows, holds the reader's place, and misses nothing across a restart", async () => {
  const chat = await stage.chat();
  const many = stage.play("Many", { tools: Array(150).fill({ name: "read", args: { path: "." } }) });
  for (let run = 0; run < 5; run++) await chat.ask(many);
  await openFeed(chat);
  await rows("assistant_text").waitFor();
  const scrollTo = (top) => timeline().evaluate((element, top) => element.scrollTo(0, top), top);
  const [first] = (await stage.call("events.list", { sessionKey: chat.key, after: 0, limit: 1 })).events;
  await until(async () => {
    await scrollTo(0);
    return (await drawnIds())[0] === first.id;
  });
  assert.ok((await rows().count()) < 80);

  await chat.ask("While you were away");
  await button("3 new messages").waitFor();
  assert.equal((await drawnIds())[0], first.id);
  await button("3 new messages").click();
  await timeline().getByText("While you were away").waitFor();

  await stage.gateway.halt();
  await page.getByRole("status").getByText("Disconnected").waitFor();
  await stage.gateway.serve();
  await chat.ask("After the restart");
  const { events } = await stage.call("events.list", { sessionKey: chat.key });
  await timeline()
    .locator(`[data-event="${events.at(-1).id}"]`)
    .waitFor();
  const drawn = await drawnIds();
  assert.deepEqual(
    drawn,
    events.slice(-drawn.length).map(({ id }) => id),
  );
});

test("a card moves between the columns as it is steered, stopped and run again", async () => {
  const [chat, hold] = [await stage.chat("Scout"), gate()];
  await open("/agents");
  await chat.begin(stage.play("Scout ahead", { text: "On my way", ...using("read", { path: "." }), hold }));
  await button("Steer Scout", cardIn("Running", "Scout")).click();
  await page.getByRole("dialog").getByLabel("Message").fill(hang);
  await button("Send").click();
  await chat.until((row) => row.queuedRuns === 1);
  hold.open();
  await until(async () => (await chat.lines()).includes("user: Hang"));

  await button("Stalled after 30 min").click();
  await page.getByLabel("Minutes without activity").fill("0.001");
  await button("Save").click();
  await cardIn("Stalled", "Scout").getByText("No activity for").waitFor();
  await assertAccessible(page);
  await button("Stop Scout").click();
  await cardIn("Failed", "Scout").getByText("Stopped").waitFor();
  await stage.call("agents.stall.set");
  await button("Run Scout again").click();
  await cardIn("Completed", "Scout").getByText("Scout ahead").waitFor();
  await page.getByRole("link", { name: "Scout" }).last().click();
  await page.getByRole("log").getByText("Scout ahead").first().waitFor();
});

test("a tree of 50 children shows the one that failed first, and counts the rest", async () => {
  const parent = await stage.chat("Crowd");
  const failing = stage.play("Fail", { status: 400 });
  const tasks = Array.from({ length: 50 }, (_, index) => ({
    label: `Child ${index}`,
    task: index === 40 ? failing : "Go",
  }));
  await parent.ask(stage.play("Fan out", spawning(...tasks)));
  await parent.rest();
  await open("/agents");
  await button("Tree").click();
  const branch = page.getByRole("listitem", { name: "Crowd" });
  await branch.getByText("49 completed").waitFor();
  const children = branch.getByRole("listitem", { name: "Child" });
  assert.deepEqual([await children.count(), await children.first().getAttribute("aria-label")], [8, "Child 40"]);
  await button("Show all 50").click();
  await children.nth(49).waitFor();
  await page.setViewportSize({ width: 390, height: 844 });
  await assertAccessible(page);
  await page.setViewportSize({ width: 1360, height: 900 });
});

test("the button pins a widget that follows the agents", async () => {
  const chat = await stage.chat("Pinned");
  await open("/agents");
  await button("Pin to a dashboard").click();
  await page.getByRole("dialog").getByRole("combobox").selectOption({ label: "Pinned" });
  await button("Pin").click();
  await button("Open").click();
  const running = inside(page, "agents-at-work").locator("section", { hasText: "Running" });
  await running.waitFor();
  await chat.begin(hang);
  await running.getByText("Pinned").waitFor();
});

test("the side panel has the session's feed, and a chat that is open follows a clearing", async () => {
  const chat = await stage.chat();
  await chat.ask(stage.play("Look around", { text: "One moment", ...using("read", { path: "." }) }, "All clear"));
  await open(`/s/${encodeURIComponent(chat.key)}`);
  await page.getByRole("log").getByText("One moment").waitFor();
  await button("Open the side panel").click();
  await button("Activity").click();
  await rows("tool_start").waitFor();
  await stage.call("events.clear", { key: chat.key });
  await rows("tool_start").waitFor({ state: "detached" });
  await page.getByRole("log").getByText("One moment").waitFor({ state: "detached" });
  await page.getByRole("log").getByText("All clear").waitFor();
});

test("an imported session is marked in both pages, stalls by its own times, and shows its tools' results", async (t) => {
  const dir = mkdtempSync(join(tmpdir(), "pegboard-openclaw-"));
  t.after(() => rmSync(dir, { recursive: true }));
  const updatedAt = Date.now() - 3_600_000;
  const fenced = (text) =>
    `\n<<<EXTERNAL_UNTRUSTED_CONTENT id="1">>>\nSource: Web Search\n---\n${text}\n<<<END_EXTERNAL_UNTRUSTED_CONTENT id="1">>>`;
  const hits = {
    results: [{ title: fenced("Herons"), url: "https://example.invalid/herons", snippet: fenced("Waders") }],
  };
  const results = {
    web_search: { type: "text", text: JSON.stringify(hits) },
    image_generate: {
      type: "image",
      mimeType: "image/gif",
      data: "R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==",
    },
  };
  const messages = Object.entries(results).flatMap(([name, result]) => [
    { role: "assistant", content: [{ type: "toolCall", id: name, name, arguments: {} }] },
    { role: "toolResult", toolCallId: name, toolName: name, content: [result] },
  ]);
  const lines = [{ role: "user", content: "Find birds" }, ...messages].map((message, n) => {
    const timestamp = new Date(updatedAt).toISOString();
    return `${JSON.stringify({ type: "message", id: `m${n}`, parentId: n > 0 ? `m${n - 1}` : null, timestamp, message })}\n`;
  });
  const folder = join(dir, "agents/main/sessions");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "birds.jsonl"), lines.join(""));
  const entry = { sessionId: "birds", label: "Birds", status: "running", updatedAt };
  writeFileSync(join(folder, "sessions.json"), JSON.stringify({ "agent:main:birds": entry }));
  const { code, stderr } = await stage.gateway.cli(["import", "openclaw", dir]);
  assert.equal(code, 0, stderr);

  await open("/agents");
  await button("Columns").click();
  const card = cardIn("Stalled", "Birds");
  await card.getByText("No activity for 1h").waitFor();
  await card.getByText("openclaw").waitFor();
  await button("Activity of Birds").click();
  await rows("user_text").getByText("openclaw").waitFor();
  await rows("tool_result").getByRole("img", { name: "Attachment 1" }).waitFor();
  await rows("tool_result").getByRole("button", { name: "web_search result" }).click();
  await rows().getByRole("link", { name: "Herons", exact: true }).waitFor();
  await rows().getByText("Waders", { exact: true }).waitFor();
});
