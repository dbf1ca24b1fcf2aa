// The built binary, serving on a free port from a state folder of its own.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { BACKEND, Client, SCOPES } from "./client.mjs";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BINARY = process.env.PEGBOARD_BINARY ?? join(ROOT, "target/release/pegboard");

// No test may find the developer's own models. An Ollama at this "address" cannot be connected to: it is no URL.
const INHERITED = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/_(API_KEY|BASE_URL)$/.test(name))),
  OLLAMA_HOST: "no address",
};

/** Runs the binary to its end, and resolves with `{code, stdout, stderr}`. */
export async function pegboard(args, { input = "", env, cwd } = {}) {
  const child = spawn(BINARY, args, { cwd, env: { ...INHERITED, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  return { code, stdout, stderr };
}

export class Gateway {
  token = randomUUID();
  stateDir = mkdtempSync(join(tmpdir(), "pegboard-"));
  port = 0;
  /** What it has printed. */
  output = "";
  #clients = [];

  /** `config` is the text of config.toml, and `env` is added to the gateway's environment. */
  static async start({ config, env } = {}) {
    const gateway = new Gateway();
    gateway.extraEnv = env;
    if (config) writeFileSync(join(gateway.stateDir, "config.toml"), config);
    await gateway.serve();
    return gateway;
  }

  get origin() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** The variables that point a command at this gateway. */
  get env() {
    return { PEGBOARD_PORT: String(this.port), PEGBOARD_TOKEN: this.token, PEGBOARD_STATE_DIR: this.stateDir };
  }

  /** Starts it, on the port that it had if it has run before. `admin` is then a client with every scope. */
  async serve(...flags) {
    this.process = spawn(BINARY, ["serve", ...flags], { env: { ...INHERITED, ...this.env, ...this.extraEnv } });
    this.exited = once(this.process, "exit");
    this.port = await new Promise((resolve, reject) => {
      for (const stream of [this.process.stdout, this.process.stderr]) {
        stream.on("data", (data) => {
          this.output += data;
          const port = /listening on https?:\/\/[^\s]+:(\d+)/.exec(data)?.[1];
          if (port) resolve(Number(port));
        });
      }
      this.process.on("close", () => reject(new Error(`the gateway did not start: ${this.output}`)));
    });
    this.admin = await this.connect();
  }

  async halt(signal = "SIGTERM") {
    this.process.kill(signal);
    await this.exited;
    for (const client of this.#clients.splice(0)) client.close();
  }

  async restart(signal) {
    await this.halt(signal);
    await this.serve();
  }

  async stop() {
    await this.halt();
    rmSync(this.stateDir, { recursive: true, force: true });
  }

  async open(options) {
    const client = await Client.open(this.port, options);
    this.#clients.push(client);
    return client;
  }

  connectParams({ token = this.token, ...rest } = {}) {
    return {
      minProtocol: 4,
      maxProtocol: 4,
      client: BACKEND,
      role: "operator",
      scopes: SCOPES,
      auth: { token },
      ...rest,
    };
  }

  /** A client that has had its `hello`. */
  async connect(overrides, options) {
    const client = await this.open(options);
    client.hello = await client.call("connect", this.connectParams(overrides));
    return client;
  }

  call(method, params) {
    return this.admin.call(method, params);
  }

  /** Resolves with the key of a new session. */
  async session(permissionMode = "guarded") {
    return (await this.call("sessions.create", { permissionMode })).key;
  }

  /** Resolves with a widget as `board.get` gives it, ticket and all. */
  async widget(sessionKey, name) {
    return (await this.call("board.get", { sessionKey })).widgets.find((widget) => widget.name === name);
  }

  /** `POST /tools/invoke`. Resolves with `{status, ok, result, error}`. */
  async invoke(tool, args, { sessionKey, token = this.token } = {}) {
    const response = await this.fetch("/tools/invoke", {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: JSON.stringify({ tool, args, sessionKey }),
    });
    return { status: response.status, ...(await response.json()) };
  }

  fetch(path, init) {
    return fetch(this.origin + path, init);
  }

  /** Runs a command against this gateway. */
  cli(args, options = {}) {
    return pegboard(args, { ...options, env: { ...this.env, ...options.env } });
  }
}
