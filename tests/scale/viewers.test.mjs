import assert from "node:assert/strict";
import { on, once } from "node:events";
import { after, before, test } from "node:test";
import { Sender } from "ws";
import { heapKiB, startWithFileLimit } from "./support.mjs";

const VIEWERS = 64;
const LARGE = "x".repeat(256 * 1024);
let gateway;
before(async () => {
  gateway = await startWithFileLimit(48);
});
after(() => gateway.stop());

const request = (id) => JSON.stringify({ type: "req", id, method: "health" });

async function replyTo(client, id) {
  for await (const [data] of on(client.socket, "message")) if (JSON.parse(data).id === id) return;
}

/** A reply repeats its request's id, so both are large. */
function exchangeLargeFrames(client) {
  client.socket.send(request(LARGE));
  return replyTo(client, LARGE);
}

test("more viewers connect than the soft limit of open files, and none keeps its largest frame", {
  timeout: 60_000,
}, async () => {
  const viewers = [];
  while (viewers.length < VIEWERS) viewers.push(await gateway.connect());
  await exchangeLargeFrames(gateway.admin);
  const small = heapKiB(gateway);
  for (const viewer of viewers) await exchangeLargeFrames(viewer);
  const each = (heapKiB(gateway) - small) / VIEWERS;
  assert.ok(each < 100, `each grew by ${each} KiB`);
});

test("a message that is cut anywhere behind a large one arrives whole", async () => {
  const client = await gateway.connect();
  const frame = (text, options) =>
    Buffer.concat(Sender.frame(Buffer.from(text), { opcode: 1, fin: true, mask: true, ...options }));
  const [padded, ping] = [request("cut").padEnd(200), frame("", { opcode: 9 })];
  const first = frame(padded.slice(0, 10), { fin: false });
  const pieces = Buffer.concat([first, ping, frame(padded.slice(10), { opcode: 0 })]);
  const afterPing = first.length + ping.length;
  for (const cut of [0, 1, 2, 6, 9, first.length, afterPing, afterPing + 3, afterPing + 8, pieces.length - 1]) {
    const [large, ponged] = [replyTo(client, LARGE), once(client.socket, "pong")];
    client.socket._socket.write(Buffer.concat([frame(request(LARGE)), pieces.subarray(0, cut)]));
    await large;
    // By now the gateway has found nothing more to read.
    await gateway.call("health");
    client.socket._socket.write(pieces.subarray(cut));
    const outcome = await Promise.race([
      Promise.all([replyTo(client, "cut"), ponged]).then(() => "whole"),
      client.closed,
    ]);
    assert.equal(outcome, "whole", `cut at ${cut}`);
  }
});
