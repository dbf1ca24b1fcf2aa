// OpenClaw's own CLI. PEGBOARD_PEER_CLI is a shell command that runs it, given PORT, TOKEN and STATE_DIR.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";

export const PEER_CLI = process.env.PEGBOARD_PEER_CLI;

/** Runs it against a gateway of either kind, and resolves with what it printed. */
export async function openclaw({ port, token, stateDir }, args, ownStateDir = join(stateDir, "openclaw")) {
  const env = { ...process.env, PORT: String(port), TOKEN: token, STATE_DIR: ownStateDir };
  return (await promisify(execFile)("sh", ["-c", `exec ${PEER_CLI} "$@"`, "sh", ...args], { env })).stdout;
}
