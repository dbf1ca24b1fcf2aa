// A gateway that checks nothing and sets no policy, so that every refusal is the panel's own.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { WebSocketServer } from "ws";

export class StandIn {
  /** The params of each `connect`. */
  connects = [];
  /** The paths asked for over HTTP. */
  requests = [];
  /** Text by path; the hosted ones are served only under the newest scoped URL. */
  files = new Map();
  #results = new EventEmitter();

  static async start() {
    const gateway = new StandIn();
    gateway.server = createServer(({ url }, response) => {
      gateway.requests.push(url);
      const scoped = `/__openclaw__/cap/${gateway.capability}/`;
      const text = url.startsWith("/__openclaw__/canvas/") ? undefined : gateway.files.get(url.replace(scoped, "/"));
      const type = url.endsWith(".js") ? "text/javascript" : "text/html";
      response.writeHead(text ? 200 : 404, { "content-type": type }).end(text);
    }).listen(0, "127.0.0.1");
    new WebSocketServer({ server: gateway.server }).on("connection", (socket) => gateway.#serve(socket));
    await once(gateway.server, "listening");
    gateway.port = gateway.server.address().port;
    gateway.url = `ws://127.0.0.1:${gateway.port}`;
    return gateway;
  }

  #serve(socket) {
    this.socket = socket.on("error", () => {});
    this.#emit("connect.challenge", { nonce: randomUUID(), ts: Date.now() });
    socket.on("message", (data) => {
      const { id, method, params } = JSON.parse(data);
      if (method === "connect") this.connects.push(params);
      if (method === "node.pluginSurface.refresh") this.capability = randomUUID();
      const canvas = `http://127.0.0.1:${this.port}/__openclaw__/cap/${this.capability}`;
      socket.send(JSON.stringify({ type: "res", id, ok: true, payload: { pluginSurfaceUrls: { canvas } } }));
      if (method === "node.invoke.result") this.#results.emit(params.id, params);
    });
  }

  #emit(event, payload) {
    this.socket.send(JSON.stringify({ type: "event", event, payload }));
  }

  /** Resolves once the panel has done it, or rejects with the panel's error. */
  async invoke(command, params, sessionKey) {
    const id = randomUUID();
    const paramsJSON = params ? JSON.stringify(params) : null;
    this.#emit("node.invoke.request", { id, nodeId: "panel", command, paramsJSON, sessionKey });
    const [{ ok, error }] = await once(this.#results, id, { signal: AbortSignal.timeout(60_000) });
    if (!ok) throw Object.assign(new Error(), error);
  }

  /** Hosts a document, and returns its path. */
  host(html) {
    const path = `/__openclaw__/canvas/documents/${randomUUID()}/index.html`;
    this.files.set(path, html);
    return path;
  }

  stop() {
    this.socket?.terminate();
    this.server.close().closeAllConnections();
  }
}
