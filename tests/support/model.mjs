// A scripted model server on loopback, which speaks the providers' streaming APIs and refuses what they refuse.
import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { APIS } from "./model-apis.mjs";
import { objection } from "./model-rules.mjs";

// Bounds failures only.
const PATIENCE_MS = 60_000;

/**
 * A reply is a string, or an object with any of:
 * - `text`, `thinking`: a string, streamed a word at a time, or a list of chunks
 * - `signature`: signs the thinking
 * - `tools`: `[{name, args}]`; `args` that are a string are sent as they are
 * - `usage`: `{input, output, cacheRead, cacheWrite}`, or null to report none
 * - `finish`: "length", "filter", or the provider's own word
 * - `end`: frames to send in place of the usual last ones, or the promise of them
 * - `status`, `headers`, `error`: an HTTP error; `error` is its message, or the fields of its error object
 * - `hold`: a promise to wait for after the first chunk
 * - `cut`: drops the connection where the reply would end; "clean" ends the body there instead
 * - `streamError`: an error event where the reply would end
 * It may also be a function from the request to a reply or the promise of one.
 */
export class Model {
  /**
   * Each is `{api, path, headers, body, closed}` and, whatever the API, `{model, system, tools, messages, last}`.
   * `tools` are names, and a message is `{role: "user" | "assistant" | "tool", text, images, calls}`.
   */
  requests = [];
  /** The names that it lists as an Ollama. */
  installed = [];
  /** Answers once the script is used up. */
  respond = () => "OK.";
  #script = [];
  #activity = new EventEmitter();
  #server = createServer({ noDelay: true }, (incoming, response) =>
    this.#serve(incoming, response).catch((error) => response.destroy(error)),
  );

  /** `api` and `settings` (more lines for its table) only shape `config`: the server speaks every API. */
  static async start({ api = "openai", settings = "" } = {}) {
    const model = Object.assign(new Model(), { api, settings });
    await once(model.#server.listen({ port: 0, host: "127.0.0.1", backlog: 1024 }), "listening");
    return model;
  }

  get origin() {
    return `http://127.0.0.1:${this.#server.address().port}`;
  }

  baseUrl(api = this.api) {
    return this.origin + APIS[api].base;
  }

  /** A `[models.NAME]` table. Its model is called `NAME-model`. */
  table(name, { api = this.api, settings = this.settings } = {}) {
    return `[models.${name}]\napi = "${api}"\nbase_url = "${this.baseUrl(api)}"\nmodel = "${name}-model"\n${settings}\n`;
  }

  /** config.toml for a gateway whose main agent runs on this server, as the model `mock`. */
  get config() {
    return `${this.table("mock")}[agents.main]\nmodel = "mock"\n`;
  }

  /** Sets the next replies. */
  script(...replies) {
    this.#script = replies;
  }

  /** Resolves with the first such request, past or future. */
  async request(matches = () => true) {
    for (;;) {
      const found = this.requests.find(matches);
      if (found) return found;
      await once(this.#activity, "request", { signal: AbortSignal.timeout(PATIENCE_MS) });
    }
  }

  async stop() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(incoming, response) {
    const { url: path, headers } = incoming;
    if (path === "/api/tags") {
      const models = this.installed.map((name) => ({ name }));
      return response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ models }));
    }
    const api = Object.keys(APIS).find((name) => APIS[name].path.test(path));
    if (!api) return response.writeHead(404).end("404 page not found");
    const body = await json(incoming);
    const closed = new Promise((resolve) => response.on("close", resolve));
    const request = { api, path, headers, body, closed, ...APIS[api].read(body, path) };
    request.last = request.messages.at(-1);
    this.requests.push(request);
    this.#activity.emit("request");
    const refusal = objection(request);
    if (refusal) return send(APIS[api], { status: 400, error: refusal }, response);
    const next = this.#script.shift() ?? this.respond;
    const reply = await (typeof next === "function" ? next(request) : next);
    await send(APIS[api], typeof reply === "string" ? { text: reply } : reply, response);
  }
}

let callCount = 0;
const chunks = (text = []) => (Array.isArray(text) ? text : (text.match(/\s*\S+\s*|\s+/g) ?? []));
const fields = (error) => (typeof error === "string" ? { message: error } : error);

async function send(api, reply, response) {
  if (reply.status) {
    response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
    return response.end(JSON.stringify(api.error(fields(reply.error ?? "The request failed."), reply.status)));
  }
  const { start, parts, end } = api.frames({
    ...reply,
    text: chunks(reply.text),
    thinking: chunks(reply.thinking),
    tools: (reply.tools ?? []).map((tool) => ({ id: `call_${++callCount}`, args: {}, ...tool })),
    usage: reply.usage === null ? null : { input: 10, output: 5, cacheRead: 0, cacheWrite: 0, ...reply.usage },
  });
  const write = (frames) => new Promise((resolve) => response.write(frames.map(api.encode).join(""), resolve));
  response.writeHead(200, { "content-type": api.contentType, ...reply.headers });
  await write([...start, ...parts.slice(0, 1).flat()]);
  await reply.hold;
  await write(parts.slice(1).flat());
  if (reply.streamError) await write([api.error(fields(reply.streamError), 500)]);
  else if (reply.cut === true) return response.destroy();
  else if (!reply.cut) await write((await reply.end) ?? end);
  response.end();
}
