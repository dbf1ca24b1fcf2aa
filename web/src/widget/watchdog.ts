// Widgets share a thread. This ends a loop that keeps it, and tells the page whose turn it is in case something else does.
// biome-ignore-all lint/suspicious/noShadowRestrictedNames: read once, before a widget can declare its own
import { send } from "./channel";

const { Error, Math, Reflect } = window;
const { now } = Date;
const LONGEST_LOOP_MS = 3000;
/** A longer gap between two looks at the clock may be a neighbour's doing, or a debugger's. */
const LONGEST_GAP_MS = 500;
const WIDEST_STRIDE = 256;

const turnEnd = new MessageChannel();
const endTurnSoon = turnEnd.port2.postMessage.bind(turnEnd.port2, 0);
/** Where there is one, it runs ahead of a neighbour's timer, which could hang while this still looked busy. */
const { scheduler } = window as { scheduler?: { postTask(task: () => void, options: object): void } };
let hasTurn = false;
let looped = 0;
let lastLook = 0;
let stride = 1;
let untilLook = 1;

function takeTurn() {
  lastLook = now();
  send({ type: "busy", since: lastLook });
  if (hasTurn) return;
  hasTurn = true;
  endTurnSoon();
  scheduler?.postTask(endTurn, { priority: "user-blocking" });
}

function endTurn() {
  if (!hasTurn) return;
  hasTurn = false;
  if (looped < LONGEST_LOOP_MS) looped = 0;
  stride = untilLook = 1;
  send({ type: "busy" });
}
turnEnd.port1.onmessage = endTurn;

/** The gateway puts a call of this at the start of every loop's body. Once it has thrown, it always does. */
function onLoop(line: number) {
  if (--untilLook > 0) return;
  if (looped < LONGEST_LOOP_MS) {
    if (!hasTurn) takeTurn();
    const gap = now() - lastLook;
    lastLook += gap;
    looped += Math.min(gap, LONGEST_GAP_MS);
    untilLook = stride = gap > 1 ? 1 : Math.min(stride * 2, WIDEST_STRIDE);
    if (looped < LONGEST_LOOP_MS) return;
    untilLook = 0;
    const message = `A loop ran for ${LONGEST_LOOP_MS / 1000} seconds without a pause. Split long work with setTimeout.`;
    send({ type: "fault", fault: { kind: "hung", message, line } });
  }
  throw new Error("The widget was stopped.");
}
Reflect.defineProperty(window, "__pegboardLoop", { value: onLoop });

// Observers run just before each of the document's scripts does.
const parsing = new MutationObserver(takeTurn);
parsing.observe(document, { childList: true, subtree: true });
addEventListener("load", () => parsing.disconnect());
for (const type of ["DOMContentLoaded", "load", "pointerdown", "click", "keydown", "input", "change"]) {
  addEventListener(type, takeTurn, true);
}
for (const name of ["setTimeout", "setInterval"] as const) {
  const schedule = window[name];
  const inTurn = (callback: TimerHandler) =>
    typeof callback === "function"
      ? (...values: unknown[]) => {
          takeTurn();
          Reflect.apply(callback, window, values);
        }
      : callback;
  window[name] = (callback: TimerHandler, ...rest: [number?]) => schedule(inTurn(callback), ...rest);
}
