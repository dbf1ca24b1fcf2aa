// What opening a board costs on the wire.
import assert from "node:assert/strict";
import { test } from "node:test";
import { blankPage, inside, signInLink } from "../support/browser.mjs";
import { composer, setChatStage } from "./chat-stage.mjs";

const stage = setChatStage();
const BUDGET = 100_000;

test("a board of 12 HTML widgets, with the chat beside it, opens on at most 100 KB of JavaScript and CSS", async (t) => {
  const { gateway, browser } = stage;
  const sessionKey = await gateway.session();
  const names = Array.from({ length: 12 }, (_, index) => `w${index}`);
  for (const name of names) {
    await gateway.call("board.widget.put", {
      sessionKey,
      name,
      content: { kind: "html", html: `<p>I am ${name}</p>` },
    });
  }
  const page = await blankPage(browser);
  const requested = [];
  page.on("request", (request) => requested.push(request));
  await page.goto(await signInLink(gateway, sessionKey));
  for (const name of names) await inside(page, name).getByText(`I am ${name}`).waitFor();
  await composer(page).waitFor();
  await page.waitForLoadState("networkidle");

  const sizes = {};
  for (const request of requested) {
    const type = request.resourceType();
    if (!["script", "stylesheet", "document"].includes(type)) continue;
    const response = await fetch(request.url());
    const text = await response.text();
    // Scripts and styles that are inline in a document count as well.
    const inline = text.match(/<(script|style)\b[^>]*>.*?<\/\1>/gs)?.join("") ?? "";
    const bytes = type === "document" ? Buffer.byteLength(inline) : Number(response.headers.get("content-length"));
    assert.ok(bytes > 0, request.url());
    const label = new URL(request.url()).pathname.split("/").at(-1);
    sizes[label] = (sizes[label] ?? 0) + bytes;
  }
  const total = Object.values(sizes).reduce((sum, bytes) => sum + bytes);
  t.diagnostic(`${total} bytes: ${JSON.stringify(sizes)}`);
  assert.ok(total <= BUDGET, `${total} bytes`);
});
