// A scripted ACP agent. The last text of each prompt is a JSON list of steps, each `[name, ...arguments]`.
import { spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const flags = new Set(process.argv.slice(2));
const answers = new Map();
const prompts = [];
let lastId = 0;
let session;
let cancelled;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (sessionUpdate, fields) =>
  send({ method: "session/update", params: { sessionId: "only", update: { sessionUpdate, ...fields } } });
const say = (text) => update("agent_message_chunk", { content: { type: "text", text } });

function request(method, params) {
  const id = ++lastId;
  send({ id, method, params: { sessionId: "only", ...params } });
  return new Promise((resolve) => answers.set(id, resolve));
}

async function connectMcp() {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { url, headers, command, args, env } = session.mcpServers[0];
  const asObject = (pairs) => Object.fromEntries(pairs.map(({ name, value }) => [name, value]));
  const client = new Client({ name: "scripted", version: "1.0.0" });
  if (url) {
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    await client.connect(
      new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: asObject(headers) } }),
    );
  } else {
    const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
    await client.connect(new StdioClientTransport({ command, args, env: asObject(env) }));
  }
  return client;
}

/** A step that returns an object ends the turn with it. */
const STEPS = {
  say,
  update,
  think: (text) => update("agent_thought_chunk", { content: { type: "text", text } }),
  flood(mebibytes) {
    for (let count = 0; count < mebibytes * 16; count++) say("x".repeat(65_536));
  },
  end: (response) => response,
  async ask(toolCall) {
    const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
    const { outcome } = (await request("session/request_permission", { toolCall, options })).result;
    say(outcome.optionId ?? outcome.outcome);
  },
  /** Asks, and takes the request back once the file exists. */
  async askUntil(toolCall, file) {
    const asking = STEPS.ask(toolCall);
    while (!existsSync(file)) await setTimeout(10);
    send({ method: "$/cancel_request", params: { requestId: lastId } });
    await asking;
  },
  request: async (method, params) => say(`${(await request(method, params)).error?.code}`),
  print: (line) => process.stdout.write(`${line}\n`),
  async mcp(name, args) {
    const result = await (await connectMcp()).callTool({ name, arguments: args });
    say(result.isError ? result.content[0].text : "called");
  },
  /** Saves all that it was given where the test can read it, with a process to clean up: on Linux, outside its group. */
  async report(file) {
    const helper = spawn("sleep", ["600"], { stdio: "ignore", detached: process.platform === "linux" }).pid;
    writeFileSync(file, JSON.stringify({ pid: process.pid, helper, env: process.env, session, prompts }));
  },
  untilCancelled: () =>
    new Promise((resolve) => {
      cancelled = () => resolve({ stopReason: "cancelled" });
    }),
  hang: () => new Promise(() => setInterval(() => {}, 1000)),
  crash: (words) =>
    new Promise(() => process.stderr.write(`${words} ${process.env.SOME_API_KEY}\n`, () => process.exit(3))),
};

const METHODS = {
  initialize: () => ({
    protocolVersion: flags.has("--newer") ? 2 : 1,
    agentInfo: { name: "scripted", version: "1.0.0" },
    agentCapabilities: {
      mcpCapabilities: { http: !flags.has("--plain") },
      promptCapabilities: { image: !flags.has("--plain") },
    },
    authMethods: [{ id: "login", name: "Log in", description: "Run `scripted login`" }],
  }),
  "session/new"(params) {
    if (flags.has("--signed-out")) {
      process.stderr.write("no credentials found\n");
      throw { code: -32000, message: "Authentication required" };
    }
    session = params;
    return { sessionId: "only" };
  },
  async "session/prompt"({ prompt }) {
    prompts.push(prompt);
    for (const [name, ...args] of JSON.parse(prompt.findLast(({ text }) => text?.startsWith("[[")).text)) {
      const response = await STEPS[name](...args);
      if (response?.stopReason) return response;
    }
    return { stopReason: "end_turn" };
  },
};

createInterface({ input: process.stdin }).on("line", async (line) => {
  const { id, method, params, ...answer } = JSON.parse(line);
  if (!method) return answers.get(id)?.(answer);
  if (method === "session/cancel") return cancelled?.();
  if (id === undefined) return;
  try {
    send({ id, result: await METHODS[method](params) });
  } catch ({ code, message }) {
    send({ id, error: { code: Number.isInteger(code) ? code : -32603, message } });
  }
});
