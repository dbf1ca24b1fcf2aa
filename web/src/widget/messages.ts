// What the page and the script inside a widget say to each other.
import type { Fault } from "../wire/types";

export type ThemeMode = "light" | "dark";

/**
 * The one window message, sent before any of the widget's own code runs. It carries two ports, one for each direction:
 * a port that receives is exposed to that code as `window.event.target`, so the page listens only to the other.
 * It also names the document's shelf and that shelf's revision.
 */
export const PORT_OFFER = "openclaw:widget-bridge-port-offer";

export const isPaletteKey = ({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent) =>
  key?.toLowerCase() === "k" && (ctrlKey || metaKey) && !altKey && !shiftKey;

/** Only text crosses: a small object that refers to its own parts many times could take the page for ever to write out. */
export interface Request {
  method: "prompt.send" | "state.emit" | "data.read" | "action.run" | "cron.trigger" | "plugin.send";
  /** The feed, the action, the job or the words of the prompt. */
  subject: string;
  /** The parameters, payload or message. */
  json: string | undefined;
}

export type FromWidget =
  | { type: "request"; id: number; request: Request }
  | { type: "subscribe"; id: number; request: Request }
  | { type: "unsubscribe"; id: number }
  | { type: "size"; height: number }
  | { type: "open"; url: string }
  /** The palette's keys were pressed, and the widget had no use for them. */
  | { type: "palette" }
  | { type: "fault"; fault: Fault }
  /** It has loaded, and has had a moment to fail. */
  | { type: "settled" }
  /** It has had the widgets' thread since then, or has let go of it. */
  | { type: "busy"; since?: number }
  /** All that is not known to be saved, as JSON. */
  | { type: "store"; seq: number; changes: string }
  | { type: "pong" }
  | { type: "leaving" };

export type ToWidget =
  /** A request gets one answer, and a subscription any number. */
  | { type: "answer"; id: number; result?: unknown; error?: string }
  | { type: "host"; theme: ThemeMode; baseUrl: string }
  | { type: "stored"; seq: number; items?: Record<string, string> }
  | { type: "ping" };
