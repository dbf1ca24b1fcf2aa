// Tabs in a Chromium that the gateway owns. Needs `browser = true` in plugin.toml; wit/browser.wit has the rules.
import host from "pegboard:plugin/browser@0.1.0";
import { ask, Failure } from "./failure.ts";

const PATIENCE_MS = 10_000;

export interface Tab {
  name: string;
  profile: string | null;
  url: string;
  title: string;
  loading: boolean;
  /** Changes when a pop-up comes to the front or closes. */
  page: number;
  /** The number of the newest event. */
  cursor: number;
  /** The out-of-process frames. */
  frames: { session: string; frameId: string; url: string }[];
  dialog: { type: string; message: string; defaultPrompt: string } | null;
  /** Why the page did not load. */
  failure: string | null;
  /** Private origins that the page asked for, which an administrator can allow. */
  blocked: string[];
  viewers: number;
}

export interface Command {
  method: string;
  params?: object;
  /** One of the tab's `frames`. */
  session?: string;
}

export interface Event {
  cursor: number;
  method: string;
  params: unknown;
  session: string | null;
}

/** The tab of this name, opened first if need be. Without a profile it has an empty context of its own. */
export function open(tab: string, options: { url?: string; profile?: string } = {}): Tab {
  return JSON.parse(ask(() => host.open(tab, JSON.stringify(options))));
}

export function close(tab: string): void {
  ask(() => host.close(tab));
}

/** Starts nothing. */
export function tabs(): Tab[] {
  return JSON.parse(ask(() => host.tabs()));
}

/** Sends DevTools commands without waiting between them. */
export function send(
  tab: string,
  commands: Command[],
  timeoutMs = PATIENCE_MS,
): { result?: unknown; error?: string }[] {
  const sent = commands.map(({ method, params = {}, session = null }) => ({
    method,
    params: JSON.stringify(params),
    session,
  }));
  const answers = ask(() => host.send(tab, sent, timeoutMs));
  return answers.map(({ tag, val }) => (tag === "ok" ? { result: JSON.parse(val) } : { error: val }));
}

/** Sends one command, and throws its error. */
export function call<T = unknown>(tab: string, method: string, params?: object): T {
  const [answer] = send(tab, [{ method, params }]);
  if (answer?.error !== undefined) throw new Failure("failed", answer.error);
  return answer?.result as T;
}

/** Waits until the page has loaded or shows a dialog, or the time is up. */
export function settle(tab: string, timeoutMs = PATIENCE_MS): Tab {
  return JSON.parse(ask(() => host.settle(tab, timeoutMs)));
}

/** Waits for events of these methods after a tab's `cursor`. There are none if the time is up. */
export function events(tab: string, after: number, methods: string[], timeoutMs = PATIENCE_MS): Event[] {
  return JSON.parse(ask(() => host.events(tab, BigInt(after), methods, timeoutMs)));
}

/** Has the viewers of a widget, or of the whole session, ask again once the call has succeeded. */
export function viewChanged(sessionKey: string, widget?: string): void {
  ask(() => host.viewChanged(sessionKey, widget ?? null));
}
