// A streamable HTTP server in the test's own process, which answers from a table of methods.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { listen } from "../browser/stage.mjs";
import { addServers } from "./support.mjs";

export const tool = (name, more) => ({ name, inputSchema: { type: "object" }, ...more });
export const text = (text) => ({ content: [{ type: "text", text }] });

/**
 * Adds it to the gateway as `remote`, for the length of the test. With `isModern` it has no handshake.
 * A method gets the params and `{id, response}`, and answers by itself if it returns nothing.
 */
export async function addRemote(t, gateway, methods, { isModern, capabilities = { tools: {} }, ...spec } = {}) {
  const remote = { heard: [], deleted: [], session: undefined, paramsOf: (name) => paramsOf(remote.heard, name) };
  const greeting = isModern
    ? {
        "server/discover": () => ({ supportedVersions: ["2026-07-28"], capabilities, ttlMs: 0, cacheScope: "private" }),
      }
    : {
        initialize(_, { response }) {
          remote.session = crypto.randomUUID();
          response.setHeader("mcp-session-id", remote.session);
          return { protocolVersion: "2025-06-18", capabilities, serverInfo: { name: "remote", version: "1" } };
        },
        ping: () => ({}),
      };
  const server = createServer(async (request, response) => {
    const session = request.headers["mcp-session-id"];
    if (request.method === "DELETE") remote.deleted.push(session);
    if (request.method !== "POST") return response.writeHead(405).end();
    if (session && session !== remote.session) return response.writeHead(404).end();
    const { id, method, params = {} } = await json(request);
    remote.heard.push({ id, method, params, headers: request.headers });
    if (id === undefined) return response.writeHead(202).end();
    const reply = (status, outcome) =>
      response
        .writeHead(status, { "content-type": "application/json" })
        .end(JSON.stringify({ jsonrpc: "2.0", id, ...outcome }));
    const answer = methods[method] ?? greeting[method];
    if (!answer) return reply(isModern ? 404 : 200, { error: { code: -32601, message: "no such method" } });
    const result = await answer(params, { id, response });
    if (result) reply(200, { result: { ...(isModern && { resultType: "complete" }), ...result } });
  });
  const url = `http://127.0.0.1:${await listen(t, server)}/mcp`;
  await addServers(gateway, { remote: { url, ...spec } });
  t.after(() => gateway.call("mcp.servers.remove", { name: "remote" }).catch(() => {}));
  return remote;
}

const paramsOf = (heard, name) => heard.filter(({ method }) => method === name).map(({ params }) => params);

/** Answers `subscriptions/listen`, and returns a function that announces a change of the tools. */
export function subscribe({ id, response }) {
  const _meta = { "io.modelcontextprotocol/subscriptionId": id };
  const send = (method, params) =>
    response.write(`data: ${JSON.stringify({ jsonrpc: "2.0", method, params: { ...params, _meta } })}\n\n`);
  response.writeHead(200, { "content-type": "text/event-stream" });
  send("notifications/subscriptions/acknowledged", { notifications: { toolsListChanged: true } });
  return () => send("notifications/tools/list_changed");
}
