// JSON-RPC with an app, over window messages.
import type { Fields } from "./types";

export type Handlers = Record<string, (params: never) => unknown>;

const NOT_FOUND = -32601;
const REFUSED = -32000;

export class Peer {
  #frame: HTMLIFrameElement;
  #handlers: Handlers;
  #answers = new Map<unknown, () => void>();

  constructor(frame: HTMLIFrameElement, handlers: Handlers) {
    this.#frame = frame;
    this.#handlers = handlers;
  }

  notify(method: string, params: Fields) {
    this.#post({ method, params });
  }

  /** Resolves on any answer. */
  request(method: string) {
    const id = `host-${this.#answers.size}`;
    this.#post({ id, method, params: {} });
    return new Promise<void>((resolve) => this.#answers.set(id, resolve));
  }

  async hear({ id, method, params }: Fields) {
    if (typeof method !== "string") return this.#answers.get(id)?.();
    const reply = (outcome: Fields) => id !== undefined && this.#post({ id, ...outcome });
    const handler = Object.hasOwn(this.#handlers, method) && this.#handlers[method];
    if (!handler) return reply({ error: { code: NOT_FOUND, message: `This host does not offer ${method}.` } });
    try {
      reply({ result: (await handler((params ?? {}) as never)) ?? {} });
    } catch (error) {
      reply({ error: { code: REFUSED, message: (error as Error).message } });
    }
  }

  #post(message: Fields) {
    // Its origin is opaque, and so cannot be named.
    this.#frame.contentWindow?.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }
}
