// What the gateway lends. storage, scratch, timers and boards each need their line in plugin.toml.
import hostBoards from "pegboard:plugin/boards@0.1.0";
import hostChanges from "pegboard:plugin/changes@0.1.0";
import hostClock from "pegboard:plugin/clock@0.1.0";
import hostRandom from "pegboard:plugin/random@0.1.0";
import hostScratch from "pegboard:plugin/scratch@0.1.0";
import hostSettings from "pegboard:plugin/settings@0.1.0";
import hostStorage from "pegboard:plugin/storage@0.1.0";
import hostTimers from "pegboard:plugin/timers@0.1.0";
import hostTurns from "pegboard:plugin/turns@0.1.0";
import { ask } from "./failure.ts";
import type { ListedTool, Widget } from "./types.ts";

/** The operator's values for the manifest's `[settings]`, without the secrets. */
export const settings = {
  get: <T = unknown>(key: string): T => JSON.parse(hostSettings.get())[key],
};

export const clock = {
  /** Milliseconds since the Unix epoch. */
  now: (): number => Number(hostClock.now()),
};

/** Secure, and at most 64 KiB a call. */
export const random = {
  bytes: (count: number): Uint8Array => hostRandom.bytes(count),
};

/** These take effect once the call has succeeded. */
export const changes = {
  /** Drops a feed's cached reads and wakes the widgets that subscribe to it. */
  feed: (name: string, subject?: string): void => hostChanges.feedChanged(name, subject ?? null),
  offerTool: (name: string, offered: boolean): void => hostChanges.offerTool(name, offered),
  /** Replaces the tools that a `template` tool answers for. It gets `{name, data, arguments}`. */
  setTools: (template: string, tools: ListedTool[]): void =>
    ask(() => hostChanges.setTools(template, JSON.stringify(tools))),
};

/** Calls that take the same key run in order. A turn lasts until the call ends, or gives it back. */
export const turns = {
  take: (key: string): void => ask(() => hostTurns.take(key)),
  giveBack: (key: string): void => hostTurns.giveBack(key),
};

function keyed(host: typeof hostScratch) {
  return {
    get<T = unknown>(key: string): T | undefined {
      const bytes = ask(() => host.get(key));
      return bytes ? JSON.parse(new TextDecoder().decode(bytes)) : undefined;
    },
    set: (key: string, value: unknown): void =>
      ask(() => host.set(key, new TextEncoder().encode(JSON.stringify(value ?? null)))),
    delete: (key: string): void => ask(() => host.delete(key)),
  };
}

/** Lasting JSON values. A call's writes all land or none does. */
export const storage = {
  ...keyed(hostStorage),
  keys: (prefix = ""): string[] => ask(() => hostStorage.keys(prefix)),
};

/** JSON values that outlive a call, until a restart or the plugin is disabled. */
export const scratch = keyed(hostScratch);

/** Heard by `on("timer", …)`. */
export const timers = {
  after: (name: string, ms: number): void => ask(() => hostTimers.set(name, BigInt(Math.ceil(ms)), false)),
  every: (name: string, ms: number): void => ask(() => hostTimers.set(name, BigInt(Math.ceil(ms)), true)),
  cancel: (name: string): void => ask(() => hostTimers.cancel(name)),
};

/** The widgets of this plugin's own kinds. */
export const boards = {
  widgets: (): Widget[] => JSON.parse(ask(() => hostBoards.widgets())),
  session: (sessionKey: string): { id: string; resets: number; widgets: Widget[] } | null =>
    JSON.parse(ask(() => hostBoards.session(sessionKey))),
  /** Leaves a notice for the session's agent. */
  notify: (sessionKey: string, widget: string, payload: unknown): void =>
    ask(() => hostBoards.notify(sessionKey, widget, JSON.stringify(payload))),
};
