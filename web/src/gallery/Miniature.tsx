import { useSignal } from "@preact/signals";
import { LayoutDashboard } from "lucide";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { bottomOf, COLUMNS, clamp, GAP, heightFor, type Placed, pack, ROW_PITCH } from "../board/layout";
import { useExtent } from "../ui/hooks";
import { Icon } from "../ui/Icon";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import { TITLE_HEIGHT, Tile } from "./Tile";

/** A board is laid out at a width between these, the wider the longer it is, and then shrunk to fit its card. */
const NARROWEST = 840;
const WIDEST = 2000;

/** The whole first tab of a board, in small. It is read when it comes near the screen. */
export function Miniature({ sessionKey, revision }: { sessionKey: string; revision: number }) {
  const element = useRef<HTMLDivElement>(null);
  const room = [useExtent(element, "offsetWidth"), useExtent(element, "offsetHeight")] as const;
  const isNear = useSignal(false);
  const reportHeights = useSignal(new Map<string, number>());
  const preview = useMemo(() => new Live(() => call("board.preview", { sessionKey })), []);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => (isNear.value = !!entries.at(-1)?.isIntersecting));
    observer.observe(element.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  const isDue = isNear.value && (preview.data.value?.board.revision ?? -1) < revision;
  useEffect(() => (isDue ? preview.follow() : undefined), [isDue, revision]);
  useEffect(() => on("plugins.changed", () => preview.data.peek() && preview.refresh()), []);

  const { board, documents } = preview.data.value ?? {};
  const widgets = board?.widgets.filter(({ tabId }) => tabId === board.tabs[0]?.tabId) ?? [];
  const places = pack(
    widgets.map(({ name, sizeW, sizeH, heightMode }) => {
      const needed = heightMode !== "fixed" && reportHeights.value.get(name);
      return { name, w: sizeW, h: needed ? heightFor(needed + TITLE_HEIGHT) : sizeH * ROW_PITCH, elastic: true };
    }),
  );
  // By the saved sizes, since a report's height depends on this width.
  const savedHeight = widgets.reduce((sum, { sizeW, sizeH }) => sum + (sizeW / COLUMNS) * sizeH * ROW_PITCH, 0);
  const columnPitch = clamp(savedHeight * 1.6, NARROWEST, WIDEST) / COLUMNS;
  const width = Math.max(NARROWEST / 2, ...places.map(({ x, w }) => (x + w) * columnPitch - GAP));
  const height = bottomOf(places) - GAP;
  const scale = Math.min(room[0] / width, room[1] / height);
  return (
    <div class="miniature" inert>
      <div ref={element}>
        {widgets.length > 0 && (
          <div class="miniature-board" style={{ width: `${width}px`, height: `${height}px`, scale: `${scale}` }}>
            {widgets.map((widget, index) => (
              <Tile
                key={widget.name}
                widget={widget}
                place={places[index] as Placed}
                columnPitch={columnPitch}
                onHeight={(pixels) => (reportHeights.value = new Map(reportHeights.peek()).set(widget.name, pixels))}
                html={documents && Object.hasOwn(documents, widget.name) ? documents[widget.name] : undefined}
              />
            ))}
          </div>
        )}
        {(board || preview.error.value) && widgets.length === 0 && <Icon of={LayoutDashboard} />}
      </div>
    </div>
  );
}
