// Gateways whose agents are the scripted ACP agent, and chats that tell it what to do.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Conversation } from "../support/conversation.mjs";
import { Gateway, ROOT } from "../support/gateway.mjs";

export const PROVIDER_KEY = "sk-only-for-this-test";

export const agent = (id, ...flags) =>
  `[agents.${id}]\nacp = ${JSON.stringify([process.execPath, join(ROOT, "tests/support/acp-agent.mjs"), ...flags])}\n`;

export function startGateway(more = "") {
  const missing = '[agents.missing]\nacp = ["pegboard-no-such-agent"]\n';
  const config = [agent("main"), agent("plain", "--plain"), agent("out", "--signed-out"), missing, more].join("");
  return Gateway.start({ config, env: { SOME_API_KEY: PROVIDER_KEY } });
}

export class Puppet extends Conversation {
  static async start(gateway, { mode = "guarded", agentId } = {}) {
    return new Puppet(gateway, (await gateway.call("sessions.create", { permissionMode: mode, agentId })).key);
  }

  play(...steps) {
    return this.ask(JSON.stringify(steps));
  }

  /** Resolves with what the child has been given so far, and its process ids. */
  async report(extra) {
    const file = join(this.gateway.stateDir, randomUUID());
    await this.ask(JSON.stringify([["report", file]]), extra);
    return JSON.parse(readFileSync(file, "utf8"));
  }

  async lastWords() {
    return (await this.lines()).at(-1).replace("assistant: ", "");
  }
}

export const tokenOf = ({ session }) => session.mcpServers[0].headers[0].value.replace("Bearer ", "");
