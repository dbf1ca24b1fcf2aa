// OpenClaw, started from a shell command that is given PORT, TOKEN and STATE_DIR.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Gateway } from "../support/gateway.mjs";
import { freePort } from "../support/ports.mjs";

const START_MS = 300_000;
const PATIENCE_MS = 60_000;
const HALT_MS = 10_000;

/** Its defaults, except that nothing leaves the machine or the state folder. */
const settings = (stateDir) => ({
  gateway: { mode: "local", bind: "loopback", auth: { mode: "token" } },
  update: { checkOnStart: false, auto: { enabled: false } },
  telemetry: { enabled: false },
  discovery: { mdns: { mode: "off" } },
  logging: { file: join(stateDir, "openclaw.log") },
  models: { catalogRefresh: { enabled: false } },
});

const modelSettings = (model) => ({
  agents: { defaults: { model: { primary: "mock/mock-model" } } },
  models: {
    catalogRefresh: { enabled: false },
    providers: {
      mock: {
        baseUrl: model.baseUrl("openai"),
        apiKey: "mock",
        api: "openai-completions",
        models: [{ id: "mock-model", name: "Mock", contextWindow: 200_000, maxTokens: 8192 }],
      },
    },
  },
});

/** Repeats `attempt` until it resolves truthy. OpenClaw is busy, or hangs up, as it starts and as it reloads plugins. */
export async function persist(pauseMs, attempt) {
  const isPassing = (error) => ["UNAVAILABLE", "CLOSED", "ECONNREFUSED"].includes(error.code);
  for (const deadline = performance.now() + PATIENCE_MS; performance.now() < deadline; await sleep(pauseMs)) {
    const result = await attempt().catch((error) => (isPassing(error) ? false : Promise.reject(error)));
    if (result) return result;
  }
  throw new Error(`never succeeded: ${attempt}`);
}

// In a process group of its own, it would outlive a benchmark that fails or is interrupted.
const running = new Set();
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
process.on("exit", () => {
  for (const child of running) process.kill(-child.pid, "SIGKILL");
});

export class Peer extends Gateway {
  /** `model`, if given, is a scripted model for its agent. */
  constructor(command, model) {
    super();
    this.command = command;
    const config = { ...settings(this.stateDir), ...(model && modelSettings(model)) };
    writeFileSync(join(this.stateDir, "openclaw.json"), JSON.stringify(config));
  }

  static async start(command, model) {
    const peer = new Peer(command, model);
    await peer.serve();
    return peer;
  }

  async serve() {
    this.port = await freePort();
    const env = { ...process.env, PORT: String(this.port), TOKEN: this.token, STATE_DIR: this.stateDir };
    this.process = spawn(this.command, { shell: true, detached: true, env, stdio: ["ignore", "ignore", "inherit"] });
    running.add(this.process);
    this.exited = once(this.process, "exit").then(() => running.delete(this.process));
    // It is asked after each further 1% of the time so far, which is precise and costs it little.
    for (const began = Date.now(); Date.now() - began < START_MS; await sleep((Date.now() - began) / 100)) {
      if (!running.has(this.process)) throw new Error("PEGBOARD_PEER ended before it served");
      this.admin = await this.connect().catch(() => undefined);
      if (this.admin) return;
    }
    await this.stop();
    throw new Error("PEGBOARD_PEER did not answer");
  }

  /** Signals its whole process group. */
  async halt(signal = "SIGTERM") {
    if (!running.has(this.process)) return;
    process.kill(-this.process.pid, signal);
    const timer = setTimeout(() => this.halt("SIGKILL"), HALT_MS);
    await this.exited;
    clearTimeout(timer);
  }

  async stop() {
    await this.halt("SIGKILL");
    rmSync(this.stateDir, { recursive: true, force: true, maxRetries: 5 });
  }
}
