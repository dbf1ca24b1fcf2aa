import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { Gateway } from "../support/gateway.mjs";

let gateway;
before(async () => {
  gateway = await Gateway.start();
});
after(() => gateway.stop());

test("a protocol range without 4 closes with 1002", async () => {
  const client = await gateway.open();
  await assert.rejects(client.call("connect", gateway.connectParams({ maxProtocol: 3, minProtocol: 3 })), /speaks 4/);
  assert.equal(await client.closed, 1002);
});

test("junk is ignored, a malformed request is refused, and the socket lives on", async () => {
  const client = await gateway.connect();
  for (const junk of ["not json", "[]", "{}", Buffer.from([1, 2])]) client.socket.send(junk);
  await assert.rejects(client.call(7), /a request is/);
  await assert.rejects(
    client.call("board.get", { sessionKey: "a", colour: 1 }),
    /invalid board.get params: colour: unknown field/,
  );
  const nested = JSON.parse(`${"[".repeat(500)}${"]".repeat(500)}`);
  await assert.rejects(client.call("board.event", { ticket: "x", payload: nested }), /at most 127 levels/);
  assert.equal((await client.call("health", null)).ok, true);
});

test("a frame over the limit closes with 1009, and the limit is lower before the hello", async () => {
  const [stranger, client] = [await gateway.open(), await gateway.connect()];
  stranger.socket.send("x".repeat(65 * 1024));
  assert.equal(await stranger.closed, 1009);
  await assert.rejects(client.call("board.get", { sessionKey: "x".repeat(1 << 20) }), /1 to 512 characters/);
  client.socket.send("x".repeat(client.hello.policy.maxPayload + 1));
  assert([1009, 1006].includes(await client.closed));
});

test("hundreds of requests at once are all answered", async () => {
  const replies = await Promise.all(
    Array.from({ length: 300 }, (_, i) => gateway.call("sessions.create", { key: `burst-${i}` })),
  );
  assert.equal(new Set(replies.map(({ key }) => key)).size, 300);
});

test("a client that stops reading holds up nobody else", async () => {
  const deaf = await gateway.connect();
  deaf.socket.pause();
  // Far more than a socket's buffers hold, in replies that each need a turn at the database.
  const unread = Array.from({ length: 400 }, () => deaf.call("sessions.list", { limit: 1000 }));
  for (let i = 0; i < 300; i++) assert.equal((await gateway.call("sessions.list", { limit: 100 })).count, 100);
  deaf.socket.resume();
  assert.equal((await Promise.all(unread)).length, 400);
});

test("a stop is announced, and closes with 1012", async () => {
  const client = await gateway.connect();
  gateway.process.kill();
  await client.event("shutdown");
  assert.equal(await client.closed, 1012);
  assert.deepEqual(await gateway.exited, [0, null]);
});
