// A gateway's contents, first small and then large. Every feature and page is timed on both.
import { randomUUID } from "node:crypto";
import { probe, tables } from "../../mcp/support.mjs";
import { temporaryFolder } from "../../plugins/support.mjs";
import { html, put, tool } from "../../support/content.mjs";
import { Conversation } from "../../support/conversation.mjs";
import { Node } from "../../support/device.mjs";
import { Gateway } from "../../support/gateway.mjs";
import { Model } from "../../support/model.mjs";
import { writeFiles, writeHistory } from "../../support/openclaw-state.mjs";
import { KB, table } from "../documents.mjs";
import { persist } from "../peer.mjs";
import { inParallel } from "../timing.mjs";

/** For each count: small, then large. None is a round figure of another benchmark or of a limit. */
export const SIZES = {
  bytes: [700, 230 * KB],
  lines: [3, 900],
  rows: [2, 270],
  widgets: [2, 45],
  sessions: [6, 650],
  turns: [1, 14],
  messages: [8, 30_000],
  page: [8, 900],
  files: [3, 1900],
  fileBytes: [900, 950 * KB],
  requests: [1, 90],
  // OpenClaw takes 30 new jobs a minute.
  jobs: [2, 27],
  cards: [3, 450],
  nodes: [1, 35],
  assets: [1, 250],
};

const AT_ONCE = 8;
const REPLY = "## Figures\n\nRevenue in the **north** rose by `4%`, and churn fell.\n\n".repeat(90);

const ASKS = { declared: { netOrigins: ["https://api.example.com"] } };

export async function startModel() {
  const model = await Model.start();
  model.respond = () => {
    model.requests.length = 0;
    return { text: [REPLY] };
  };
  return model;
}

/** Pegboard, with that model and an MCP server. */
export function startGateway(model) {
  return Gateway.start({ config: model.config + tables({ probe: probe().spec }) });
}

export class Stage {
  nodes = [];
  #made = {};

  constructor(gateway) {
    this.gateway = gateway;
  }

  call(method, params) {
    return this.gateway.call(method, params);
  }

  async session(fields) {
    const key = `agent:main:${randomUUID()}`;
    await this.call("sessions.create", { key, ...fields });
    return key;
  }

  /** A session whose board has as many widgets as this size has, named from `w0` on. */
  async board() {
    const sessionKey = await this.session();
    for (let n = 0; n < this.size.widgets; n++) await put(this.gateway, sessionKey, `w${n}`, html(table(3 * KB)));
    return sessionKey;
  }

  async turn(sessionKey) {
    const runId = randomUUID();
    await this.call("chat.send", { sessionKey, message: "How are the figures?", idempotencyKey: runId });
    const isOver = (chat) => chat.runId === runId && ["final", "error"].includes(chat.state);
    const { errorMessage } = await this.gateway.admin.event("chat", isOver);
    if (errorMessage) throw new Error(errorMessage);
  }

  /** What both gateways can hold. `step` is 0 for the small sizes and 1 for the large. */
  async furnish(step) {
    this.size = Object.fromEntries(Object.entries(SIZES).map(([name, sizes]) => [name, sizes[step]]));
    this.regions = await this.#upTo("sessions", (n) => this.session({ label: `Region ${n}` }));
    await this.#upTo("jobs", async (n) => {
      const schedule = { kind: "cron", expr: `${n % 60} 3 29 2 *` };
      const payload = { kind: "agentTurn", message: "Refresh the figures" };
      const job = { name: `Job ${n}`, schedule, sessionTarget: "isolated", wakeMode: "now", payload };
      this.jobId = (await this.call("cron.add", job)).id;
    });
    this.full = await this.board();
    this.chat = await this.session();
    for (let turn = 0; turn < this.size.turns; turn++) await this.turn(this.chat);
    await this.#upTo("nodes", async () => this.nodes.push(await this.#node()), 1);
    await persist(1000, () => this.call("sessions.list"));
  }

  /** What only Pegboard can. */
  async furnishRest() {
    const { gateway, size } = this;
    await inParallel(this.regions.length, AT_ONCE, async (n) => {
      await put(gateway, this.regions[n], "revenue", undefined, { title: `Revenue ${n}` });
      await new Conversation(gateway, this.regions[n]).ask("How are the figures?");
    });
    await this.#upTo("requests", async (n) => put(gateway, await this.session(), `asks-${n}`, undefined, ASKS));
    await this.#upTo("page", (n) => this.call("tokens.create", { name: `script-${n}`, scopes: ["operator.read"] }));
    const notes = Array.from({ length: size.files }, (_, n) => [`notes/note-${n}.md`, REPLY.slice(0, 300)]);
    const files = { ...Object.fromEntries(notes), "figures.md": "".padEnd(size.fileBytes, REPLY) };
    writeFiles(`${gateway.stateDir}/workspaces/main`, files);
    this.tasks = await this.session({ permissionMode: "full" });
    for (let n = 0; n < size.cards; n += 50) {
      const card = (_, more) => ({ title: `Card ${n + more}`, note: REPLY.slice(0, 200) });
      const cards = Array.from({ length: Math.min(50, size.cards - n) }, card);
      await tool(gateway, this.tasks, "taskboard_add", { cards });
    }
    await this.#importHistory();
  }

  /** Makes as many more as this size needs, and resolves with those. */
  #upTo(what, make, atOnce = AT_ONCE) {
    const made = this.#made[what] ?? 0;
    this.#made[what] = this.size[what];
    return inParallel(this.size[what] - made, atOnce, (n) => make(made + n));
  }

  /** It answers every command with that command's parameters. */
  async #node() {
    const node = new Node(this.gateway);
    const client = await node.connect({ platform: "macos", deviceFamily: "Mac" });
    await node.approve();
    client.socket.on("message", () => {
      const { event, payload } = client.events.pop() ?? {};
      if (event !== "node.invoke.request") return;
      const result = { id: payload.id, nodeId: node.id, ok: true, payload: JSON.parse(payload.paramsJSON) };
      client.call("node.invoke.result", result);
    });
    return node;
  }

  async #importHistory() {
    const folder = temporaryFolder();
    writeHistory(folder, { sessions: 1, messages: this.size.messages });
    const { code, stderr } = await this.gateway.cli(["import", "openclaw", folder]);
    if (code !== 0) throw new Error(stderr);
    const { sessions } = await this.call("events.sessions", { limit: 5000 });
    const keys = sessions.map(({ session }) => session.key);
    this.history = keys.find((key) => key.endsWith("work-0") && key !== this.history);
    await persist(100, async () => !(await this.call("events.list", { search: "exec" })).unindexed);
  }
}
