import type { TargetedPointerEvent } from "preact";
import { useRef } from "preact/hooks";
import { clamp } from "../board/layout";
import { type Arrangement, CHAT, type Dock } from "./arrangement";

const SMALLEST_PANE = { width: 320, height: 160 };
const KEY_STEP = 24;
/** The keys that make the panel smaller and larger. */
const KEYS = { left: ["ArrowLeft", "ArrowRight"], right: ["ArrowRight", "ArrowLeft"], below: ["ArrowDown", "ArrowUp"] };

function limits(side: "width" | "height", room: number) {
  const least = Math.min(SMALLEST_PANE[side], Math.round(room / 2));
  return [least, room - least] as const;
}

/** In pixels. Until the divider is dragged, a chat in the main area is the smaller pane, and otherwise the panel is. */
export function panelSize(layout: Arrangement, side: "width" | "height", room: number) {
  const smaller = side === "width" ? clamp(room * 0.36, 360, 520) : room * 0.48;
  const usual = layout.main === CHAT ? room - smaller : smaller;
  const share = layout[side];
  return Math.round(clamp(share ? share * room : usual, ...limits(side, room)));
}

interface Props {
  dock: Dock;
  size: number;
  room: number;
  /** Called without a size when the drag is over. */
  onDrag(size?: number): void;
  /** Called without a size for the usual one. */
  onResize(size?: number): void;
}

export function Divider({ dock, size, room, onDrag, onResize }: Props) {
  const drag = useRef<{ from: number; start: number; now: number }>(undefined);
  const [least, most] = limits(dock === "below" ? "height" : "width", room);
  const along = ({ clientX, clientY }: PointerEvent) => ({ left: clientX, right: -clientX, below: -clientY })[dock];

  const grab = (event: TargetedPointerEvent<HTMLElement>) => {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    drag.current = { from: along(event), start: size, now: size };
    onDrag(size);
  };
  const move = (event: PointerEvent) => {
    if (!drag.current) return;
    drag.current.now = Math.round(clamp(drag.current.start + along(event) - drag.current.from, least, most));
    onDrag(drag.current.now);
  };
  const release = () => {
    if (drag.current && drag.current.now !== drag.current.start) onResize(drag.current.now);
    drag.current = undefined;
    onDrag();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const [smaller = "", larger = ""] = KEYS[dock];
    const wanted = { [smaller]: size - KEY_STEP, [larger]: size + KEY_STEP, Home: least, End: most }[event.key];
    if (wanted === undefined) return;
    event.preventDefault();
    onResize(clamp(wanted, least, most));
  };
  return (
    <hr
      class="divider"
      tabIndex={0}
      aria-label="Size of the side panel"
      aria-orientation={dock === "below" ? "horizontal" : "vertical"}
      aria-valuenow={size}
      aria-valuemin={least}
      aria-valuemax={most}
      onPointerDown={grab}
      onPointerMove={move}
      onLostPointerCapture={release}
      onDblClick={() => onResize()}
      onKeyDown={onKeyDown}
    />
  );
}
