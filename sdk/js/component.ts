// The component's entry: the exports of wit/, answered by what the plugin defined.
import "pegboard:entry";
import log from "pegboard:plugin/log@0.1.0";
import { type Offer, offers } from "./define.ts";
import { Failure } from "./failure.ts";
import { beginCall } from "./globals.ts";
import type { Prepared } from "./types.ts";

type List = Parameters<typeof offers.get>[0];

/** For each line of the bundle, the author's file and line. bundle.config.mjs writes it. */
declare const PEGBOARD_LINES: (string | null)[];

function enter<T>(list: List, name: string, call: (offer: Offer) => T): T {
  beginCall();
  try {
    const offer = offers.get(list)?.get(name);
    if (!offer) throw new Failure("not-found", `This plugin's ${list} do not include \`${name}\`.`);
    return call(offer);
  } catch (error) {
    if (error instanceof Failure) throw { code: error.code, message: error.message };
    log.crash(describe(error));
    throw error;
  }
}

function describe(error: unknown): string {
  const lines = [...String((error as Error | undefined)?.stack).matchAll(/:(\d+):\d+\)?$/gm)];
  const places = lines.flatMap(([, line]) => PEGBOARD_LINES[Number(line) - 1] ?? []);
  return [String(error), ...places].join("\n  at ");
}

function settled<T>(answer: T): T {
  if (answer instanceof Promise) throw new TypeError("a handler cannot be async: capabilities are plain calls");
  return answer;
}

function handle(offer: Offer, input: string, context = "{}"): unknown {
  return settled(offer.handler?.(content(offer, input), JSON.parse(context)));
}

function content(offer: Offer, input: string): never {
  return (offer.source ? input : JSON.parse(input)) as never;
}

function show(offer: Offer, input: string, context: string): Prepared {
  const shown = handle(offer, input, context) as string | Prepared;
  return typeof shown === "string" ? { html: shown } : shown;
}

function view(shown: Prepared): unknown {
  if ("tool" in shown) return { type: "tool", name: shown.tool, arguments: shown.arguments };
  if ("stream" in shown) return { type: "stream", ...shown.stream };
  if ("site" in shown) return { type: "site", url: shown.site };
  return "report" in shown ? { type: "report", report: shown.report } : { type: "document" };
}

function answering(list: List) {
  return (name: string, input: string, context: string) =>
    enter(list, name, (offer) => JSON.stringify(handle(offer, input, context) ?? null));
}

export const registration = {
  register() {
    const lists = [...offers].map(([list, named]) => [list, [...named.values()].map((offer) => offer.entry)]);
    return JSON.stringify(Object.fromEntries(lists));
  },
};

export const kinds = {
  prepare: (name: string, input: string, context: string) =>
    enter("kinds", name, (offer) => {
      const shown = show(offer, input, context);
      const { content, notes, reach, embed } = shown;
      return JSON.stringify({ content, notes, reach, embed, view: view(shown) });
    }),
  render: (name: string, input: string, context: string) =>
    enter("kinds", name, (offer) => {
      const shown = show(offer, input, context);
      if (!("html" in shown)) throw new Failure("failed", `The kind \`${name}\` gave no HTML.`);
      return shown.html;
    }),
  message: (name: string, input: string, message: string, context: string) =>
    enter("kinds", name, (offer) => {
      if (!offer.onMessage) throw new Failure("not-found", `The kind \`${name}\` has no onMessage.`);
      const reply = offer.onMessage(JSON.parse(message), content(offer, input), JSON.parse(context));
      return JSON.stringify(settled(reply) ?? null);
    }),
};

export const feeds = { read: answering("feeds") };
export const actions = { run: answering("actions") };
export const tools = { call: answering("tools") };
export const plans = {
  plan: (name: string, args: string, context: string) =>
    enter("tools", name, (offer) => JSON.stringify(handle({ ...offer, handler: offer.plan }, args, context))),
};
export const presenters = { present: answering("presenters") };
export const routes = { handle: answering("routes") };
export const methods = { answer: answering("methods") };

export const events = {
  hear(event: string): void {
    enter("events", JSON.parse(event).type, (offer) => handle(offer, event));
  },
};
