// Passes on what the mouse, the wheel and fingers do on a stream's picture.
import type { Phase } from "../wire/types";
import type { Stream } from "./stream";

const PIXELS_PER_LINE = 40;
const HISTORY_BUTTONS: Record<number, "back" | "forward"> = { 3: "back", 4: "forward" };

export const modifiersOf = (event: MouseEvent | KeyboardEvent) =>
  +event.altKey | (+event.ctrlKey << 1) | (+event.metaKey << 2) | (+event.shiftKey << 3);

/** Returns a function that stops. `onClick` is for a mouse only: a tap must not bring up a phone's keyboard. */
export function followPointer({ canvas, send }: Stream, onClick: () => void) {
  const listening = new AbortController();
  const on = <K extends keyof HTMLElementEventMap>(name: K, listener: (event: HTMLElementEventMap[K]) => void) =>
    canvas.addEventListener(name, listener, { signal: listening.signal, passive: false });

  // The picture is shrunk when another viewer has made the page larger.
  const pointOf = ({ clientX, clientY }: MouseEvent) => {
    const { left, top, width } = canvas.getBoundingClientRect();
    const scale = canvas.width / width || 1;
    return { x: (clientX - left) * scale, y: (clientY - top) * scale };
  };
  const mouse = (phase: Phase) => (event: MouseEvent) => {
    event.preventDefault();
    const { button, buttons, detail: clicks } = event;
    const step = phase === "move" ? undefined : HISTORY_BUTTONS[button];
    if (step) return phase === "up" && send({ type: step });
    if (phase === "down") onClick();
    send({ type: "mouse", phase, ...pointOf(event), button, buttons, clicks, modifiers: modifiersOf(event) });
  };
  const touch = (phase: Phase) => (event: PointerEvent) => {
    if (event.pointerType !== "touch") return;
    // Or the tap would come again as a click.
    event.preventDefault();
    send({ type: "touch", phase, points: [{ id: event.pointerId >>> 0, ...pointOf(event) }] });
  };

  on("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
  on("mousedown", mouse("down"));
  on("mousemove", mouse("move"));
  on("mouseup", mouse("up"));
  on("pointerdown", touch("down"));
  on("pointermove", touch("move"));
  on("pointerup", touch("up"));
  on("pointercancel", touch("up"));
  on("contextmenu", (event) => event.preventDefault());
  on("wheel", (event) => {
    event.preventDefault();
    const unit = [1, PIXELS_PER_LINE, canvas.height][event.deltaMode] ?? 1;
    const [deltaX, deltaY] = [event.deltaX * unit, event.deltaY * unit];
    send({ type: "wheel", ...pointOf(event), deltaX, deltaY, modifiers: modifiersOf(event) });
  });
  return () => listening.abort();
}
