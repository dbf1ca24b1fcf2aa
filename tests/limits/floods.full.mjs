// Input that is huge, endless, or made to take far more memory or time than its size.
import assert from "node:assert/strict";
import { once } from "node:events";
import { rmSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { afterEach, beforeEach, test } from "node:test";
import { gzipSync } from "node:zlib";
import { gistsOf, importFrom, keyAt, scratch } from "../openclaw/support.mjs";
import { build, inspect, installAs } from "../plugins/support.mjs";
import { html, put, tool } from "../support/content.mjs";
import { Conversation } from "../support/conversation.mjs";
import { chain, jsonl, SESSIONS, user } from "../support/openclaw-state.mjs";
import { cappedCommand, KIB, MIB, many, startCapped, within } from "./support.mjs";

const QUICKLY = { timeout: 90_000 };
const ZSTD_HEADER = [0x28, 0xb5, 0x2f, 0xfd, 0, 0x38];

let gateway;
beforeEach(async () => {
  gateway = await startCapped();
});
afterEach(() => gateway.stop());

const refusalOf = (args, options) => cappedCommand(gateway, args, options).stderr;

test("a frame of 25 MiB is read, and a longer one ends only its own socket", QUICKLY, async () => {
  const client = await gateway.connect();
  const frame = JSON.stringify({ type: "req", id: "large", method: "health" });
  await within(gateway, 128, async () => {
    client.socket.send(frame.padEnd(25 * MIB));
    assert.equal((await client.call("health")).ok, true);
    client.socket.send(frame.padEnd(100 * MIB));
    const [code, reason] = await once(client.socket, "close");
    assert.equal(code, 1009);
    assert.match(String(reason), /25 MiB/);
  });
});

test("millions of tiny values are refused before they are parsed", QUICKLY, async () => {
  const sessionKey = await gateway.session();
  const props = (count) => ({ kind: "plugin", pluginKind: "session:report", props: { blocks: Array(count).fill(0) } });
  const tooMany = /limit of 1000000 values/;
  await within(gateway, 128, () => assert.rejects(put(gateway, sessionKey, "w", props(12e6)), tooMany));
  await within(gateway, 256, () => assert.rejects(put(gateway, sessionKey, "w", props(999_000)), /limit is 8192/));
  await assert.rejects(put(gateway, sessionKey, "w", html(`"\\${",[{".repeat(1e6)}`)), /limit is 262144/);
  assert.match(refusalOf(["board", "import"], { input: `[${"0,".repeat(24e6)}0]` }), tooMany);
});

for (const path of ["/tools/invoke", "/mcp", "/auth/sign-in"]) {
  test(`a body without end is cut off at ${path}`, QUICKLY, async () => {
    const accept = "application/json, text/event-stream";
    const headers = { authorization: `Bearer ${gateway.token}`, "content-type": "application/json", accept };
    await within(gateway, 32, async () => {
      const post = request(gateway.origin + path, { method: "POST", headers }).on("error", () => {});
      // It goes past the limit and then stays open, so that no reset overtakes the answer.
      Readable.from(many(33, () => " ".repeat(64 * KIB))).pipe(post, { end: false });
      const [response] = await once(post, "response");
      assert.equal(response.statusCode, 413);
      assert.match(await text(response), /2097152/);
      post.destroy();
    });
  });
}

test("a file without end is refused by every command that reads one", QUICKLY, (t) => {
  const folder = scratch(t);
  for (const [name, args, limit] of [
    ["page.html", ["widget", "put", join(folder, "page.html")], 50],
    ["board.json", ["board", "import", join(folder, "board.json")], 50],
    ["config.toml", ["serve", "--state-dir", folder], 1],
    ["token", ["call", "health", "--state-dir", folder], 1],
    ["openclaw.json", ["attach", "--from", folder], 4],
  ]) {
    symlinkSync("/dev/zero", join(folder, name));
    const env = { ...process.env, ...gateway.env, PEGBOARD_TOKEN: "" };
    assert.match(refusalOf(args, { env }), new RegExp(`${name}: it is larger than the limit of ${limit} MiB`));
    rmSync(join(folder, name));
  }
  assert.match(refusalOf(["call", "health", "-"], { input: `"${"a".repeat(30 * MIB)}"` }), /at most 25 MiB/);
});

test("a board of 20 MiB goes through the command line and back", QUICKLY, async () => {
  const [from, to] = [await gateway.session(), await gateway.session()];
  for (let n = 0; n < 41; n++) await put(gateway, from, `w${n}`, html('"'.repeat(256 * KIB)));
  const { stdout, stderr } = cappedCommand(gateway, ["board", "export", "--session", from]);
  assert.ok(stdout.length > 20 * MIB, stderr);
  assert.match(cappedCommand(gateway, ["board", "import", "--session", to], { input: stdout }).stdout, /Imported 41/);
});

test("an agent that never ends its line is stopped", QUICKLY, async (t) => {
  const endless =
    'process.stdout.on("error", () => process.exit()); (function more() { process.stdout.write("x".repeat(65536), more); })()';
  const own = await startCapped({
    config: `[agents.main]\nacp = ${JSON.stringify([process.execPath, "-e", endless])}`,
  });
  t.after(() => own.stop());
  const chat = await Conversation.start(own);
  await within(own, 96, async () => assert.match((await chat.ask("Hello")).error, /line over the limit of 16 MiB/));
});

const CHART = "https://esm.sh/d3 ";
for (const [what, source] of [
  ["repeated attributes", `<script ${"src=a integrity ".repeat(16_000)}></script>//`],
  ["repeated links", `<link ${"href=a ".repeat(36_000)}>//`],
  ["addresses in one attribute", `<script src="${CHART.repeat(7000)}" ${"integrity ".repeat(13_000)}></script>`],
  ["open elements, then stray end tags", `${"<b>".repeat(43_000)}${"</i>".repeat(32_000)}//`],
  ["quotes before addresses", `<script>/*import${`${"'".repeat(100)}${CHART}`.repeat(2000)}*/</script>`],
]) {
  test(`a document full of ${what} is shown and served`, QUICKLY, async () => {
    const sessionKey = await gateway.session();
    await within(gateway, 64, async () => {
      await tool(gateway, sessionKey, "show_widget", { name: "w", title: "W", widget_code: source, pin: true });
      const served = await (await gateway.fetch((await gateway.widget(sessionKey, "w")).frameUrl)).text();
      assert.ok(served.length > source.length && served.length < 4 * source.length, `${served.length} bytes`);
    });
  });
}

/** One block of 32,512 matches of 65,539 bytes each: 2 GiB, where a block may hold 128 KiB (RFC 8878, 3.1.1.2.4). */
function swellingBlock() {
  const block = (type, isLast, bytes) => {
    const header = Buffer.alloc(3);
    header.writeUIntLE((bytes.length << 3) | (type << 1) | isLast, 0, 3);
    return Buffer.concat([header, bytes]);
  };
  // No literals; the count; one repeated symbol each for literal length, offset and match length; their extra bits.
  const sequences = Buffer.concat([
    Buffer.from([0, 255, 0, 0, 0x54, 0, 0, 52]),
    Buffer.alloc(2 * 32_512),
    Buffer.of(1),
  ]);
  return Buffer.concat([Buffer.from(ZSTD_HEADER), block(0, 0, Buffer.from("12345678")), block(2, 1, sequences)]);
}

test("an import reports what swells, and brings in the rest", QUICKLY, async (t) => {
  const [before, after] = chain([user("Before"), user("After")]);
  const newlines = many(800, (n) => [n === 799 ? 3 : 2, 0, 0x10, 0x0a]).flat();
  const folder = scratch(t, {
    [`${SESSIONS}/block.jsonl.reset.1.zst`]: swellingBlock(),
    [`${SESSIONS}/blank.jsonl.reset.1.zst`]: Buffer.from([...ZSTD_HEADER, ...newlines]),
    [`${SESSIONS}/values.jsonl`]: `${jsonl([before])}[${"0,".repeat(8e6)}0]\n${jsonl([after])}`,
  });
  await within(gateway, 128, async () => {
    const problems = (await importFrom(gateway, folder, ["--name", "swollen"])).problems.join("\n");
    assert.match(problems, /block\.jsonl.*cannot be decompressed.*max: 131072/);
    assert.match(problems, /blank\.jsonl.*limit of 1000 times its size/);
    assert.match(problems, /values\.jsonl:2: .*limit of 1000000 values/);
  });
  assert.deepEqual(await gistsOf(gateway, keyAt("swollen", "transcript:values")), ["Before", "After"]);
});

test("a package that unpacks to gigabytes is refused", QUICKLY, async (t) => {
  const header = Buffer.alloc(512);
  header.write("plugin.wasm");
  header.write((4 * 1024 * MIB).toString(8), 124);
  header.fill(" ", 148, 156).write(`${header.reduce((sum, byte) => sum + byte).toString(8)}\0`, 148);
  const folder = scratch(t, { "large.tar.gz": gzipSync(Buffer.concat([header, Buffer.alloc(100 * MIB)])) });
  await within(gateway, 32, () => assert.rejects(inspect(gateway, join(folder, "large.tar.gz")), /at most 64 MiB/));
});

test("large input is checked against a plugin's schema within bounds", { timeout: 400_000 }, async () => {
  const puppet = await installAs(gateway, await build("puppet"), "puppet");
  const run = (steps) => gateway.call(`${puppet.id}.run`, { steps });
  const log = { do: "log", text: "a".repeat(MIB), times: 0 };
  assert.equal((await run([log])).length, 1);
  await assert.rejects(run([log, { do: "fly" }]), /^Error: .*steps\.1: /);
  await within(gateway, 64, () =>
    assert.rejects(run(many(30_000, () => ({ do: "fly" }))), /within the limits of 2 s and 256 MiB/),
  );
});
