import { useMemo, useRef } from "preact/hooks";
import { useExtent, useStableSlots } from "../ui/hooks";
import type { Widget } from "../wire/types";
import { Arranger } from "./arrange";
import {
  type Box,
  bottomOf,
  COLUMNS,
  GAP,
  heightFor,
  mayWiden,
  NARROWEST_GRID,
  type Placed,
  ROW_PITCH,
} from "./layout";
import type { BoardStore } from "./store";
import { isGated } from "./WidgetBody";
import { chromeHeight, WidgetCard } from "./WidgetCard";

function boxOf(widget: Widget, contentHeight: number | undefined, stacked: boolean, isLone: boolean): Box {
  const saved = widget.sizeH * ROW_PITCH;
  const needed = contentHeight === undefined ? saved : heightFor(contentHeight + chromeHeight(widget, isLone));
  const elastic = widget.heightMode !== "fixed";
  let h = elastic && widget.view?.type !== "site" && widget.view?.type !== "stream" ? needed : saved;
  // A question must show its buttons, however small the widget.
  if (isGated(widget)) h = elastic ? needed : Math.max(saved, needed);
  return { name: widget.name, w: stacked ? COLUMNS : widget.sizeW, h, elastic, widens: mayWiden(widget) };
}

/** Every loaded widget of every tab is a child of this one element, and only CSS says where each appears. */
export function Grid({ board }: { board: BoardStore }) {
  const element = useRef<HTMLDivElement>(null);
  const width = useExtent(element, "offsetWidth");
  const arranger = useMemo(() => new Arranger(board), [board]);
  const lastPlaces = useRef(new Map<string, Placed>());

  const lastWidth = useRef(0);
  lastWidth.current = width || lastWidth.current;

  const stacked = width < NARROWEST_GRID;
  const widgets = board.widgets.value;
  const shown = width === 0 ? [] : widgets.filter(({ tabId }) => tabId === board.tab.value?.tabId);
  const lone = shown.length === 1 && shown[0]?.sizeW === COLUMNS ? shown[0] : undefined;
  const boxes = shown.map((widget) =>
    boxOf(widget, board.contentHeights.value.get(widget.name), stacked, widget === lone),
  );
  const placed = arranger.place(boxes, width, stacked);

  // A widget loads when its tab is first shown, and then keeps its place while out of sight.
  const places = lastPlaces.current;
  for (const box of placed) {
    if (places.has(box.name) || board.loadable.value) places.set(box.name, box);
  }
  for (const name of places.keys()) {
    if (!widgets.some((widget) => widget.name === name)) places.delete(name);
  }
  const slots = useStableSlots([...places.keys()]);

  const held = arranger.held.value;
  const landing = held?.at && places.get(held.name);
  return (
    <div
      ref={element}
      class="grid"
      data-arranging={held !== undefined}
      data-single={lone !== undefined}
      style={{ "--height": `${Math.max(0, bottomOf(placed) - GAP)}px` }}
    >
      {slots.map((name) => {
        const widget = widgets.find((widget) => widget.name === name);
        const box = widget && places.get(widget.name);
        if (!box) return null;
        const at = held?.name === name ? held?.at : undefined;
        return (
          <div
            key={name}
            class="cell"
            data-widget={name}
            data-held={at !== undefined}
            inert={!shown.includes(widget)}
            style={{
              ...cellStyle(box, lastWidth.current, at),
              "reading-order": box.y * COLUMNS + box.x,
            }}
          >
            <WidgetCard board={board} widget={widget} arranger={arranger} isLone={widget === lone} />
          </div>
        );
      })}
      {landing && <div class="cell landing" style={cellStyle(landing, width)} />}
    </div>
  );
}

/** On whole pixels, or the text of a frame blurs. */
function cellStyle({ x, y, w, h }: Placed, width: number, at?: [number, number]) {
  const edge = (column: number) => Math.round((column * (width + GAP)) / COLUMNS);
  const [left, top] = at ?? [edge(x), y];
  return { width: `${edge(w) - GAP}px`, "--height": `${h - GAP}px`, translate: `${left}px ${top}px` };
}
