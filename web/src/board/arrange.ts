// Moving and resizing widgets, by pointer and by keyboard.
import { signal } from "@preact/signals";
import { attempt } from "../ui/toast";
import type { Op, Widget } from "../wire/types";
import { type Box, COLUMNS, clamp, GAP, landings, MOST_ROWS, moved, type Placed, pack, ROW_PITCH } from "./layout";
import { type BoardStore, quotedTitle } from "./store";

/** A change that is shown before the gateway has it. */
type Draft = Extract<Op, { kind: "widget_move" | "widget_resize" }>;

const SLOP = 4;
const SCROLL_EDGE = 56;
const SCROLL_STEP = 14;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Arranger {
  readonly draft = signal<Draft>();
  /** The widget under the pointer. While it is being moved, `at` is its corner in pixels. */
  readonly held = signal<{ name: string; at?: [number, number] }>();
  /** The shown tab's boxes in their saved order, where they lie now, and the grid's shape. */
  #grid = { boxes: [] as Box[], placed: [] as Placed[], width: 0, stacked: false };
  #board: BoardStore;

  constructor(board: BoardStore) {
    this.#board = board;
  }

  /** Where the boxes lie, with the draft applied. */
  place(boxes: Box[], width: number, stacked: boolean) {
    const placed = pack(this.#preview(boxes, stacked));
    this.#grid = { boxes, placed, width, stacked };
    return placed;
  }

  #preview(boxes: Box[], stacked: boolean) {
    const draft = this.draft.value;
    if (!draft) return boxes;
    if (draft.kind === "widget_move") return moved(boxes, draft.name, draft.position ?? 0);
    const resized = (box: Box) => ({
      ...box,
      w: stacked ? box.w : draft.sizeW,
      h: draft.sizeH * ROW_PITCH,
      elastic: false,
    });
    return boxes.map((box) => (box.name === draft.name ? resized(box) : box));
  }

  startMove(event: PointerEvent, widget: Widget) {
    const { name, position: from } = widget;
    const box = this.#boxOf(widget);
    const pitch = this.#columnPitch;
    const spots = landings(this.#grid.boxes, this.#grid.boxes[from] ?? box);
    this.#track(event, widget, (dx, dy) => {
      const [left, top] = [box.x * pitch + dx, box.y + dy];
      // Many positions give one spot. The fraction prefers the one that disturbs the order least.
      const costs = spots.map(({ x, y }, at) => Math.hypot(x * pitch - left, y - top) + Math.abs(at - from) / 100);
      const position = costs.indexOf(Math.min(...costs));
      this.held.value = { name, at: [left, top] };
      this.draft.value = position === from ? undefined : { kind: "widget_move", name, position };
    });
  }

  startResize(event: PointerEvent, widget: Widget) {
    const box = this.#boxOf(widget);
    this.#track(event, widget, (dx, dy) => {
      this.#propose(this.#resized(widget, box, Math.round(dx / this.#columnPitch), dy / ROW_PITCH));
    });
  }

  moveByKey(event: KeyboardEvent, widget: Widget) {
    this.#onArrow(event, widget, (dx, dy) => {
      // Counted from where it is shown, which may be ahead of what is saved.
      const { placed } = this.#grid;
      const position = placed.indexOf(this.#boxOf(widget)) + dx + dy;
      return placed[position] && { kind: "widget_move", name: widget.name, position };
    });
  }

  resizeByKey(event: KeyboardEvent, widget: Widget) {
    this.#onArrow(event, widget, (dx, dy) => this.#resized(widget, this.#boxOf(widget), dx, dy));
  }

  /** Most moves of the pointer stay within one step of the grid, and need no new layout. */
  #propose(draft: Draft) {
    if (JSON.stringify(draft) !== JSON.stringify(this.draft.peek())) this.draft.value = draft;
  }

  #boxOf({ name }: Widget) {
    return this.#grid.placed.find((box) => box.name === name) as Placed;
  }

  get #columnPitch() {
    return (this.#grid.width + GAP) / COLUMNS;
  }

  #resized({ name, sizeW }: Widget, box: Placed, columns: number, rows: number): Draft {
    return {
      kind: "widget_resize",
      name,
      sizeW: this.#grid.stacked ? sizeW : clamp(box.w + columns, 1, COLUMNS),
      sizeH: clamp(Math.round(box.h / ROW_PITCH + rows), 1, MOST_ROWS),
      heightMode: "fixed",
    };
  }

  async #onArrow(event: KeyboardEvent, widget: Widget, change: (dx: number, dy: number) => Draft | undefined) {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    const draft = change(...arrow);
    if (!draft) return;
    this.draft.value = draft;
    await this.#save(widget);
    (event.target as Element).scrollIntoView({ block: "nearest" });
  }

  async #save(widget: Widget) {
    const draft = this.draft.value;
    const deed = `${draft?.kind === "widget_move" ? "Moved" : "Resized"} ${quotedTitle(widget)}`;
    if (draft) await attempt(this.#board.update(deed, draft));
    if (this.draft.value === draft) this.draft.value = undefined;
  }

  /** Follows a drag, scrolling near the board's edges. Letting go saves the draft, and Escape drops it. */
  #track(start: PointerEvent, widget: Widget, onMove: (dx: number, dy: number) => void) {
    if (start.button !== 0) return;
    const handle = start.currentTarget as HTMLElement;
    const scroller = handle.closest(".board") as HTMLElement;
    const scrolledAtStart = scroller.scrollTop;
    const tracking = new AbortController();
    const options = { signal: tracking.signal };
    let pointer = start;

    const follow = () => {
      const dx = pointer.clientX - start.clientX;
      const dy = pointer.clientY - start.clientY + scroller.scrollTop - scrolledAtStart;
      if (!this.held.value && Math.hypot(dx, dy) < SLOP) return;
      this.held.value ??= { name: widget.name };
      onMove(dx, dy);
    };
    const scrolling = setInterval(() => {
      if (!this.held.value) return;
      const { top, bottom } = scroller.getBoundingClientRect();
      if (pointer.clientY < top + SCROLL_EDGE / 2) scroller.scrollTop -= SCROLL_STEP;
      if (pointer.clientY > bottom - SCROLL_EDGE) scroller.scrollTop += SCROLL_STEP;
    }, 16);
    const finish = (keep: boolean) => {
      tracking.abort();
      clearInterval(scrolling);
      this.held.value = undefined;
      if (keep) this.#save(widget);
      else this.draft.value = undefined;
    };

    // Keeps the focus, and so the caret, inside the widget.
    start.preventDefault();
    // A field of the page would take Ctrl+Z for itself.
    if (document.activeElement?.matches("input, textarea")) (document.activeElement as HTMLElement).blur();
    handle.setPointerCapture(start.pointerId);
    addEventListener(
      "pointermove",
      (event) => {
        pointer = event;
        follow();
      },
      options,
    );
    scroller.addEventListener("scroll", follow, options);
    addEventListener("pointerup", () => finish(true), options);
    addEventListener("pointercancel", () => finish(false), options);
    addEventListener("keydown", ({ key }) => key === "Escape" && finish(false), options);
  }
}
