// Waiting for a condition, for what asks for a decision, and for processes to go.
import { spawnSync } from "node:child_process";

// Bounds failures only: nothing waits this out when the product is right.
export const PATIENCE_MS = 30_000;

/** Resolves with the first truthy value of `probe`. */
export async function until(probe, patienceMs = PATIENCE_MS) {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`never became true: ${probe}`);
    await new Promise((resolve) => setTimeout(resolve, 40));
  }
}

export async function inboxOf(gateway, sessionKey) {
  return (await gateway.call("inbox.list")).items.filter((item) => item.sessionKey === sessionKey);
}

/** Resolves with the first call that waits in the session. */
export async function nextApproval(gateway, sessionKey) {
  const isCall = ({ matter }) => matter.type === "call";
  return (await until(async () => (await inboxOf(gateway, sessionKey)).find(isCall))).matter.approval;
}

/** Decides the next call that waits in the session, and resolves with what it was. */
export async function answer(gateway, sessionKey, decision) {
  const approval = await nextApproval(gateway, sessionKey);
  await gateway.call("inbox.decide", { id: approval.id, decision });
  return approval;
}

/** A zombie has ended, though a container's first process may never reap it. */
export const isRunning = (pid) => /^\s*[^Z\s]/.test(spawnSync("ps", ["-o", "stat=", "-p", String(pid)]).stdout);

export const ended = (...pids) => until(() => !pids.some(isRunning));
