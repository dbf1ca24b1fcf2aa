// The interfaces that users call. Each is given a feature, and returns how to ask for it there, if it can be.
// A feature offers any of `rpc`, `tool`, `http`, `cli` and `peerCli`: functions that make one request's parts.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { BINARY } from "../../support/gateway.mjs";
import { openclaw, PEER_CLI } from "../../support/openclaw-cli.mjs";

const MCP_REVISION = "2025-11-25";
const agent = new Agent({ keepAlive: true });

/** Resolves with the answer's text. Node's `fetch` would take longer than most answers do. */
export async function http({ port, token }, path, body) {
  const headers = {
    authorization: `Bearer ${token}`,
    accept: "application/json, text/event-stream",
    "content-type": "application/json",
    "mcp-protocol-version": MCP_REVISION,
  };
  const sent = request({ host: "127.0.0.1", port, path, agent, headers, method: body ? "POST" : "GET" });
  const [response] = await once(sent.end(body && JSON.stringify(body)), "response");
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(`${response.statusCode} ${answer}`);
  return answer;
}

function mcpMessage({ tool }) {
  const [name, args] = tool();
  const [method, params] = name ? ["tools/call", { name, arguments: args }] : ["tools/list", {}];
  return { jsonrpc: "2.0", id: 1, method, params };
}

function mcpResult(answer) {
  if (/"isError":true|^\{"jsonrpc":"2.0","id":1,"error"/.test(answer)) throw new Error(answer);
  return answer;
}

function webSocket(gateway, { rpc, tool, sessionKey }) {
  if (rpc) return { ask: () => gateway.call(...rpc()) };
  const invoke = ([name, args]) => gateway.call("tools.invoke", { name, args, sessionKey });
  return tool && { ask: () => invoke(tool()) };
}

function mcpOverHttp(gateway, feature) {
  const ask = async () => mcpResult(await http(gateway, `/mcp?session=${feature.sessionKey}`, mcpMessage(feature)));
  return feature.tool && { ask };
}

async function mcpOverStdio(gateway, feature) {
  if (!feature.tool) return;
  const options = { env: { ...process.env, ...gateway.env }, stdio: ["pipe", "pipe", "inherit"] };
  const child = spawn(BINARY, ["mcp", "--session", feature.sessionKey], options);
  const lines = createInterface(child.stdout)[Symbol.asyncIterator]();
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function exchange(message) {
    send(message);
    return mcpResult((await lines.next()).value);
  }
  const params = { protocolVersion: MCP_REVISION, capabilities: {}, clientInfo: { name: "bench", version: "1" } };
  await exchange({ id: 1, method: "initialize", params });
  send({ method: "notifications/initialized" });
  return { ask: () => exchange(mcpMessage(feature)), close: () => child.kill() };
}

function toolsInvoke(gateway, { tool, sessionKey }) {
  const invoke = ([name, args]) => http(gateway, "/tools/invoke", { tool: name, args, sessionKey });
  return tool?.()[0] && { ask: () => invoke(tool()) };
}

function plainHttp(gateway, feature) {
  return feature.http && { ask: () => http(gateway, ...feature.http()) };
}

/** A whole process: the feature's own command, or else `pegboard call`. */
function commandLine(gateway, { cli, rpc }) {
  const call = ([method, params = {}]) => [["call", method, "-"], JSON.stringify(params)];
  async function ask() {
    const [args, input] = cli?.() ?? call(rpc());
    const { code, stdout, stderr } = await gateway.cli(args, { input });
    if (code !== 0) throw new Error(stderr);
    return stdout;
  }
  return (cli || rpc) && { ask };
}

function peerCommandLine(peer, { peerCli }) {
  return PEER_CLI && peerCli && { ask: () => openclaw(peer, peerCli(), peer.stateDir), isSlow: true };
}

export const DOORS = {
  WebSocket: webSocket,
  "MCP, HTTP": mcpOverHttp,
  "MCP, stdio": mcpOverStdio,
  "/tools/invoke": toolsInvoke,
  "REST or HTTP": plainHttp,
  CLI: commandLine,
};

/** OpenClaw serves its tools over no MCP, and has no REST API. */
export const PEER_DOORS = {
  WebSocket: webSocket,
  "/tools/invoke": (peer, feature) => !feature.lacksPeerTool && toolsInvoke(peer, feature),
  "REST or HTTP": (peer, feature) => feature.hasPeerHttp && plainHttp(peer, feature),
  CLI: peerCommandLine,
};
