// What the tests of schedules and of usage share.
import { randomUUID } from "node:crypto";
import { Gateway } from "../support/gateway.mjs";
import { Model } from "../support/model.mjs";

const HOURLY = { kind: "every", everyMs: 3_600_000 };
export const soon = (ms = 0) => ({ kind: "at", at: new Date(Date.now() + ms).toISOString() });

/** A gateway on a scripted server. `mock` costs $3 in and $15 out, `small` a tenth of that, and `local` has no price. */
export async function rig(settings = "") {
  const model = await Model.start({ settings: "price = { input = 3, output = 15, cache_read = 0.3 }" });
  const small = model.table("small", { settings: "price = { input = 0.3, output = 1.5 }" });
  const config = `${model.config}${small}${model.table("local", { settings: "" })}${settings}`;
  const gateway = await Gateway.start({ config });
  return {
    model,
    gateway,
    stop: () => Promise.all([gateway.stop(), model.stop()]),
    /** Resolves with how the run ended. */
    async say(sessionKey, message = "Hello", client = gateway) {
      const { runId } = await client.call("chat.send", { sessionKey, message, idempotencyKey: randomUUID() });
      return client.call("agent.wait", { runId });
    },
    addJob: (name, { message = name, model, ...fields } = {}) =>
      gateway.call("cron.add", { name, schedule: HOURLY, payload: { kind: "agentTurn", message, model }, ...fields }),
    async runJob({ id }) {
      return gateway.call("agent.wait", { runId: (await gateway.call("cron.run", { id })).runId });
    },
    runsOf: async ({ id }) => (await gateway.call("cron.runs", { id })).entries,
    eventOf: ({ id }, action, status) =>
      gateway.admin.event("cron", (e) => e.jobId === id && e.action === action && (!status || e.status === status)),
  };
}

/** A rig that lasts for one test. */
export async function rigFor(t, settings) {
  const made = await rig(settings);
  t.after(made.stop);
  return made;
}

/** A reply that stops after its first word, until `release` is called. */
export function held(fields) {
  const reply = { text: "Working on it.", ...fields };
  reply.hold = new Promise((resolve) => {
    reply.release = resolve;
  });
  return reply;
}
