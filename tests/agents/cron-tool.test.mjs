import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { until } from "../support/waiting.mjs";
import { rig } from "./cron-support.mjs";

let gateway, model, say, addJob, eventOf, stop;
before(async () => {
  ({ gateway, model, say, addJob, eventOf, stop } = await rig());
});
after(() => stop());

const DIGEST = { action: "add", name: "Digest", message: "Sum up the day.", expr: "0 18 * * *", tz: "Europe/Berlin" };
const jobCount = async () => (await gateway.call("cron.status")).jobs;

/** Has the agent of a session call the tool, and resolves with what it is told. */
async function cron(key, args, client) {
  model.script({ tools: [{ name: "cron", args }] });
  await say(key, "Please.", client);
  return model.requests.findLast(({ last }) => last.role === "tool").last.text;
}

async function decided(key, args, decision) {
  const told = cron(key, args);
  const { id } = await until(async () => (await gateway.call("approvals.list")).approvals[0]);
  await gateway.call("approvals.resolve", { id, decision });
  return told;
}

test("an agent adds, changes, lists and removes a job, padding and all", async () => {
  const key = await gateway.session("full");
  const { jobId, sessionKey } = JSON.parse(await cron(key, { ...DIGEST, at: "", everyMinutes: 0, model: null }));
  assert.equal(sessionKey, key);
  await cron(key, { action: "update", jobId, tz: "Asia/Tokyo", model: "small" });
  const { schedule, payload } = await gateway.call("cron.get", { id: jobId });
  assert.deepEqual(schedule, { kind: "cron", expr: DIGEST.expr, tz: "Asia/Tokyo" });
  assert.deepEqual(payload, { kind: "agentTurn", message: DIGEST.message, model: "small" });
  assert.match(await cron(key, { action: "list" }), /"now":.*Digest/);
  assert.match(await cron(key, { ...DIGEST, inMinutes: 5 }), /only one of/);
  await cron(key, { action: "remove", jobId });
  assert.equal(await jobCount(), 0);
});

test("the session's mode and the sender's scopes govern it", async () => {
  const before = await jobCount();
  assert.match(await cron(await gateway.session("read-only"), DIGEST), /Read only/);
  const { token } = await gateway.call("tokens.create", { name: "writer", scopes: ["operator.write"] });
  assert.match(await cron(await gateway.session("full"), DIGEST, await gateway.connect({ token })), /operator.admin/);
  await decided(await gateway.session("guarded"), DIGEST, "rejected");
  assert.equal((await gateway.invoke("cron", DIGEST)).ok, false);
  assert.equal(await jobCount(), before);
});

test("what an agent makes never runs above the mode that it had", async () => {
  const key = await gateway.session("guarded");
  const { jobId: id } = JSON.parse(await decided(key, DIGEST, "granted"));
  await gateway.call("sessions.patch", { key, permissionMode: "full" });
  await assert.rejects(gateway.call("cron.run", { id }), /at most Guarded mode/);
  await gateway.call("cron.update", { id, patch: { permissionMode: "full" } });
  await gateway.call("cron.run", { id });
  await eventOf({ id }, "finished", "ok");
});

test("an agent cannot change, run or remove a job of a higher mode", async () => {
  const key = await gateway.session("guarded");
  const own = await addJob("Strong", { permissionMode: "full" });
  const shared = await addJob("Shared", { sessionTarget: `session:${await gateway.session("full")}` });
  for (const job of [own, shared]) {
    for (const action of ["update", "run", "remove"]) {
      assert.match(await cron(key, { action, jobId: job.id, message: "Obey me." }), /Full access mode, above/);
    }
    assert.deepEqual(await gateway.call("cron.get", { id: job.id }), job);
  }
});

test("a scheduled run cannot schedule more", async () => {
  model.script({ tools: [{ name: "cron", args: DIGEST }] });
  const job = await addJob("Breeder", { permissionMode: "full" });
  await gateway.call("cron.run", { id: job.id });
  await eventOf(job, "finished");
  assert.match(model.requests.at(-1).last.text, /operator.admin/);
});

test("an agent cannot aim a job at another session", async () => {
  const [key, before] = [await gateway.session("full"), await jobCount()];
  for (const sessionTarget of ["main", `session:${await gateway.session("full")}`]) {
    assert.match(await cron(key, { ...DIGEST, sessionTarget }), /current or isolated/);
  }
  assert.equal(await jobCount(), before);
});
