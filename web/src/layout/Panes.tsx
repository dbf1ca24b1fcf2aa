import "./layout.css";
import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "../ui/Button";
import { useExtent, useStableSlots } from "../ui/hooks";
import { type Arrangement, CHAT, DASHBOARD, isVisible, reveal, showsPanel } from "./arrangement";
import { Divider, panelSize } from "./Divider";
import { PanelHeader } from "./PanelHeader";
import { NARROWEST_SPLIT, type Task } from "./task";
import { type View, type ViewProps, views, viewsOutside } from "./views";

interface Props {
  task: Task;
  /** Unset while the session is being read. */
  layout: Arrangement | undefined;
  shown: boolean;
  toolbar(isNarrow: boolean): ComponentChildren;
}

/** Every loaded view is a child of this one grid, and only CSS says where each appears, so no frame loads again. */
export function Panes({ task, layout, shown, toolbar }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const width = useExtent(element, "offsetWidth");
  const height = useExtent(element, "offsetHeight");
  const draggedSize = useSignal<number>();
  const loaded = useRef<string[]>([]);

  const isNarrow = width < NARROWEST_SPLIT;
  const dock = isNarrow ? "below" : layout?.dock;
  const hasPanel = layout && showsPanel(layout);
  const isSplit = hasPanel && !layout.fill;
  const side = dock === "below" ? "height" : "width";
  const room = side === "height" ? height : width;
  const size = draggedSize.value ?? (layout ? panelSize(layout, side, room) : 0);

  // The chat and the board hold what a person has typed, so even a closed tab keeps those loaded.
  const kept = [CHAT, DASHBOARD, layout?.main, ...(layout?.tabs ?? [])];
  loaded.current = views.value
    .map(({ id }) => id)
    .filter(
      (id) => (layout && width > 0 && isVisible(layout, id)) || (loaded.current.includes(id) && kept.includes(id)),
    );
  const slots = useStableSlots(loaded.current);

  // A control that removes itself hands the focus to the one that undoes it.
  const focused = document.activeElement;
  const hadFocus = element.current?.contains(focused);
  useLayoutEffect(() => {
    if (!hadFocus || focused?.isConnected) return;
    element.current?.querySelector<HTMLElement>("[data-takes-focus='true']")?.focus();
  });

  return (
    <div
      ref={element}
      class="panes"
      data-shape={isSplit ? dock : hasPanel ? (isNarrow ? "panel-stacked" : "panel") : "main"}
      data-dragging={draggedSize.value !== undefined}
      style={{ "--panel": `${size}px` }}
    >
      {toolbar(isNarrow)}
      {hasPanel && <PanelHeader task={task} layout={layout} />}
      {isSplit && (
        <Divider
          dock={dock ?? "right"}
          size={size}
          room={room}
          onDrag={(pixels) => (draggedSize.value = pixels)}
          onResize={(pixels) => task.arrange((layout) => ({ ...layout, [side]: pixels && pixels / room }))}
        />
      )}
      {hasPanel && !layout.active && (
        <div class="view launcher" data-area="panel">
          <p class="muted">Choose what to show here</p>
          {viewsOutside(layout).map(({ id, icon, label }) => (
            <Button key={id} icon={icon} onClick={() => task.arrange((layout) => reveal(layout, id))}>
              {label}
            </Button>
          ))}
        </div>
      )}
      {slots.map((slot) => {
        const view = views.value.find(({ id }) => id === slot);
        if (!view || !layout) return null;
        const area = isVisible(layout, view.id) ? (view.id === layout.main ? "main" : "panel") : undefined;
        return <Pane key={view.id} view={view} area={area} sessionKey={task.sessionKey} shown={shown} />;
      })}
    </div>
  );
}

/** Out of sight, a view keeps its size, and so its reading position. Coming back, it takes back a focus that it lost. */
function Pane({ view, area, sessionKey, shown }: ViewProps & { view: View; area: "main" | "panel" | undefined }) {
  const element = useRef<HTMLDivElement>(null);
  const left = useRef<{ width: string; height: string; focused?: HTMLElement }>(undefined);
  if (!area && !left.current && element.current) {
    const { width, height } = getComputedStyle(element.current);
    const focused = document.activeElement as HTMLElement;
    left.current = { width, height, focused: element.current.contains(focused) ? focused : undefined };
  }
  useLayoutEffect(() => {
    if (!area) return;
    if (document.activeElement === document.body) left.current?.focused?.focus({ preventScroll: true });
    left.current = undefined;
  }, [area]);
  const frozen = area ? undefined : { width: left.current?.width, height: left.current?.height };
  return (
    <div ref={element} class="view" data-view={view.id} data-area={area} inert={!area} style={frozen}>
      <view.Component sessionKey={sessionKey} shown={shown && area !== undefined} />
    </div>
  );
}
