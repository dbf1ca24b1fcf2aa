// What a plugin offers. Call these at the top level of its modules.
import { type Fields, object, type Values } from "./schema.ts";
import type { Context, Effect, Events, Plan, Prepared, PresentedWidget, RouteRequest, RouteResponse } from "./types.ts";

type Handler<Input, Answer = unknown> = (input: Input, context: Context) => Answer;
type Reply<Content> = (message: unknown, content: Content, context: Context) => unknown;
type List = "kinds" | "feeds" | "actions" | "tools" | "methods" | "presenters" | "routes" | "events" | "assets";

export interface Offer {
  /** Its entry in the registration. */
  entry: unknown;
  handler?: Handler<never>;
  onMessage?: Reply<never>;
  plan?: Handler<never>;
  source?: boolean;
}

export const offers = new Map<List, Map<string, Offer>>();

function offer(list: List, name: string, offered: Offer): void {
  const named = offers.get(list) ?? new Map<string, Offer>();
  if (named.has(name)) throw new Error(`${list}: "${name}" is defined twice`);
  offers.set(list, named.set(name, offered));
}

function callable<Options>(list: List) {
  return <F extends Fields>(name: string, options: Options & { params?: F }, handler: Handler<Values<F>>): void => {
    const { params = {}, ...rest } = options;
    offer(list, name, { entry: { name, ...rest, schema: object(params).json }, handler });
  };
}

interface ToolOptions<Args> {
  description: string;
  effect?: Effect;
  /** Agents see only the tools that `changes.setTools` lists for it. */
  template?: boolean;
  /** Says what one call would do, before the session's mode decides on it. */
  plan?: Handler<Args, Plan>;
}

/** Data for widgets, which know it as `<plugin>.<name>`. It may read storage but not write it. */
export const feed = callable<{ description: string; subject?: string; cacheMs?: number; perWidget?: boolean }>("feeds");
/** Something that widgets can do. */
export const action = callable<{ description: string; subject?: string }>("actions");
/** A tool for agents. A string answer is plain text. */
export function tool<F extends Fields>(
  name: string,
  { params, plan, ...rest }: ToolOptions<Values<F>> & { params?: F },
  handler: Handler<Values<F>>,
): void {
  offer("tools", name, { entry: { name, ...rest, planned: !!plan, schema: object(params ?? {}).json }, handler, plan });
}
/** An RPC, `<plugin>.<name>`, for clients that hold `scope`. */
export const method = callable<{ scope: string }>("methods");

interface KindOptions<Content> {
  description: string;
  label?: string;
  effect?: Effect;
  wireName?: string;
  /** The label of a side panel with its `stream` view. */
  panel?: string;
  /** Answers `openclaw.plugin.send(message)`, or says what a `stream` view shows. */
  onMessage?: Reply<Content>;
}

/** A widget kind, whose content is either source text or props. */
export function kind(
  name: string,
  options: KindOptions<string> & { source: true },
  show: Handler<string, string | Prepared>,
): void;
export function kind<F extends Fields>(
  name: string,
  options: KindOptions<Values<F>> & { props?: F },
  show: Handler<Values<F>, string | Prepared>,
): void;
export function kind(
  name: string,
  { source, props = {}, onMessage, ...rest }: KindOptions<never> & { source?: true; props?: Fields },
  handler: Handler<never>,
): void {
  const input = source ? { input: "source" } : { input: "props", schema: object(props).json };
  offer("kinds", name, { entry: { name, label: name, ...rest, ...input }, handler, onMessage, source });
}

/** A `show_widget` target. */
export function presenter(
  name: string,
  options: { description: string; effect?: Effect },
  handler: Handler<PresentedWidget>,
): void {
  offer("presenters", name, { entry: { name, ...options }, handler });
}

/** Answers at `/plugins/<plugin>/api/<path>` and below, to a bearer token with `scope`. */
export function route(path: string, options: { scope: string }, handler: Handler<RouteRequest, RouteResponse>): void {
  offer("routes", path, { entry: { path, ...options }, handler });
}

export function on<Type extends keyof Events>(type: Type, handler: (event: Events[Type]) => void): void {
  offer("events", type, { entry: type, handler });
}

/** Serves `assets/` at one more path, such as `/__openclaw__/name/`. */
export function assets(path: string): void {
  offer("assets", path, { entry: { path } });
}
