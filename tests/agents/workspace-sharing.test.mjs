// A person's view of a workspace: its files, links to them, and what a session changed.
import assert from "node:assert/strict";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { setBench } from "./workspace-support.mjs";

const bench = setBench();

function save(name, content) {
  mkdirSync(bench.folder, { recursive: true });
  writeFileSync(join(bench.folder, name), content);
}

async function share(body, token = bench.gateway.token) {
  const init = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  return (await bench.gateway.fetch("/api/files/share", init)).json();
}

test("a link gives the file's bytes once, to one of those who race for it", async () => {
  const bytes = Buffer.from(Array.from({ length: 600_000 }, (_, index) => index % 251));
  save('résumé "1".bin', bytes);
  const { url, viewUrl, filename } = await share({ filePath: join(bench.folder, 'résumé "1".bin') });
  assert.equal(filename, 'résumé "1".bin');
  await fetch(url, { method: "HEAD" });
  assert.match(await (await fetch(viewUrl)).text(), /Download it/);
  const responses = await Promise.all([fetch(url), fetch(url), fetch(url)]);
  assert.deepEqual(responses.map(({ status }) => status).toSorted(), [200, 404, 404]);
  const won = responses.find(({ ok }) => ok);
  assert.deepEqual(Buffer.from(await won.arrayBuffer()), bytes);
  assert.equal(decodeURIComponent(won.headers.get("content-disposition").split("UTF-8''")[1]), filename);
  assert.equal((await fetch(viewUrl)).status, 404);
});

test("the viewer shows markup as text, the same however it was saved", async () => {
  const source = "# Título\n<script>alert(1)</script>\n";
  const pages = [];
  for (const saved of [source, `\ufeff${source.replaceAll("\n", "\r\n")}`, Buffer.from(`\ufeff${source}`, "utf16le")]) {
    save("<b>.md", saved);
    const { url, viewUrl } = await share({ path: "<b>.md" });
    pages.push(await (await fetch(viewUrl)).text());
    assert.equal((await fetch(url)).status, 404);
  }
  assert.match(pages[0], /# Título\n.*&lt;script&gt;/);
  assert.doesNotMatch(pages[0], /<script|<b>/);
  assert.equal(new Set(pages).size, 1);
});

test("a link ends when it expires, and with its maker's token", async () => {
  save("a.txt", "a");
  const { token } = await bench.gateway.call("tokens.create", { name: "sharer", scopes: ["operator.write"] });
  const [brief, orphan] = [await share({ path: "a.txt", expiresInSeconds: 1 }), await share({ path: "a.txt" }, token)];
  await bench.gateway.call("tokens.revoke", { name: "sharer" });
  await setTimeout(brief.expiresAt - Date.now() + 10);
  for (const { url } of [brief, orphan]) assert.equal((await fetch(url)).status, 404);
});

test("nothing outside a workspace is reached, even by a file that is swapped after it was shared", async () => {
  const secret = join(bench.outside, "secret.txt");
  writeFileSync(secret, "secret");
  save("swapped.txt", "harmless");
  const { url } = await share({ path: "swapped.txt" });
  rmSync(join(bench.folder, "swapped.txt"));
  symlinkSync(secret, join(bench.folder, "swapped.txt"));
  assert.equal((await fetch(url)).status, 400);
  for (const path of [secret, "../secret.txt", `${bench.folder}/../secret.txt`, "swapped.txt"]) {
    assert.match((await share({ path })).error.message, /outside the workspace/);
    await assert.rejects(bench.gateway.call("files.read", { sessionKey: "main", path }), /outside the workspace/);
  }
  assert.match((await share({ path: "a.txt", agentId: ".." })).error.message, /no agent/);
  assert.match((await share({ path: "." })).error.message, /not an ordinary file/);
});

test("a session's edits to a file are one change, until someone else changes it in between", async () => {
  const chat = await bench.chat();
  const edits = async () =>
    (await bench.gateway.call("files.edits", { key: chat.key })).edits.map(({ path, isNew, before, after }) => [
      path,
      isNew,
      before,
      after,
    ]);
  await bench.use("write", { path: "plan.txt", content: "one\n" }, chat);
  await bench.use("edit", { path: "./plan.txt", oldText: "one", newText: "two" }, chat);
  await bench.use("edit", { path: "plan.txt", oldText: "absent", newText: "x" }, chat);
  assert.deepEqual(await edits(), [["plan.txt", true, "", "two\n"]]);
  save("plan.txt", "theirs\n");
  await bench.use("write", { path: "plan.txt", content: "three\n" }, chat);
  assert.deepEqual((await edits())[0], ["plan.txt", false, "theirs\n", "three\n"]);
  await bench.use("edit", { path: "plan.txt", oldText: "three", newText: "theirs" }, chat);
  assert.equal((await edits()).length, 1);
  assert.deepEqual(await bench.gateway.call("files.edits", { key: await bench.gateway.session() }), { edits: [] });
});

test("a folder lists what its links lead to, but nothing of what lies outside", async () => {
  mkdirSync(join(bench.folder, "listed/inner"), { recursive: true });
  save("listed/a.txt", "12345");
  writeFileSync(join(bench.outside, "large.txt"), "secret");
  const links = { b: "a.txt", c: join(bench.outside, "large.txt"), d: "inner", e: bench.outside };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(bench.folder, "listed", name));
  const { entries } = await bench.gateway.call("files.read", { sessionKey: (await bench.chat()).key, path: "listed" });
  assert.deepEqual(
    entries.map(({ name, isFolder, bytes }) => (isFolder ? `${name}/` : `${name} ${bytes}`)),
    ["d/", "inner/", "a.txt 5", "b 5", "c 0", "e 0"],
  );
});
