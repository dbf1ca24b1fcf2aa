import { useSignal } from "@preact/signals";
import { LayoutDashboard } from "lucide";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { useExtent } from "../ui/hooks";
import { Icon } from "../ui/Icon";
import { call, on } from "../wire/connection";
import { Live } from "../wire/live";
import { spread } from "./sheets";
import { Tile } from "./Tile";

/** The whole board, in small. It is read when it comes near the screen. */
export function Miniature({ sessionKey, revision }: { sessionKey: string; revision: number }) {
  const element = useRef<HTMLDivElement>(null);
  const room = [useExtent(element, "offsetWidth"), useExtent(element, "offsetHeight")] as const;
  const isNear = useSignal(false);
  const contentHeights = useSignal(new Map<string, number>());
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
  const { sheets, width, height } = spread(board, contentHeights.value);
  const scale = Math.min(room[0] / width, room[1] / height);
  const measured = (name: string) => (pixels: number) =>
    (contentHeights.value = new Map(contentHeights.peek()).set(name, pixels));
  return (
    <div class="miniature" inert>
      <div ref={element}>
        {sheets.length > 0 && (
          <div class="miniature-board" style={{ width: `${width}px`, height: `${height}px`, scale: `${scale}` }}>
            {sheets.map(({ tab, left, top, width, columnPitch, tiles }) => (
              <div key={tab.tabId} class="sheet" style={{ left: `${left}px`, top: `${top}px`, width: `${width}px` }}>
                {sheets.length > 1 && <strong class="truncate">{tab.title}</strong>}
                {tiles.map(({ widget, place }) => (
                  <Tile
                    key={widget.name}
                    widget={widget}
                    place={place}
                    columnPitch={columnPitch}
                    onHeight={measured(widget.name)}
                    html={documents && Object.hasOwn(documents, widget.name) ? documents[widget.name] : undefined}
                  />
                ))}
              </div>
            ))}
          </div>
        )}
        {(board || preview.error.value) && sheets.length === 0 && <Icon of={LayoutDashboard} />}
      </div>
    </div>
  );
}
