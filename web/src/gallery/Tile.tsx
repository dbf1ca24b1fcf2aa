import { useSignal } from "@preact/signals";
import { Activity, AppWindow, Globe, type IconNode, Puzzle, ShieldQuestionMark } from "lucide";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { theme } from "../app/theme";
import { GAP, type Placed } from "../board/layout";
import { titleOf } from "../board/store";
import { Report } from "../report/Report";
import { useExtent } from "../ui/hooks";
import { Icon } from "../ui/Icon";
import type { Report as ReportData, Widget } from "../wire/types";
import { heightOfPicture, pictureOf } from "./picture";
import { TITLE_HEIGHT } from "./sheets";

interface Props {
  widget: Widget;
  place: Placed;
  columnPitch: number;
  html: string | undefined;
  /** Tells the height that its content needs. */
  onHeight(pixels: number): void;
}

/** One widget of a miniature: a report, a still picture of its markup, or a stand-in. */
export function Tile({ widget, place, columnPitch, html, onHeight }: Props) {
  const [width, height] = [Math.round(place.w * columnPitch - GAP), place.h - GAP];
  const frame = widget.presentation ?? "card";
  const inside = height - (frame === "frameless" ? 0 : TITLE_HEIGHT);
  const picture = useMemo(
    () => html && pictureOf(html, width, inside, theme.value, frame),
    [html, width, inside, theme.value, frame],
  );
  useEffect(() => {
    if (html && widget.heightMode !== "fixed") heightOfPicture(html, width, frame).then(onHeight, () => {});
  }, [html, width, frame, widget.heightMode]);
  const broken = useSignal<string>();
  const { view } = widget;
  return (
    <div
      class="tile"
      data-name={widget.name}
      style={{ left: `${place.x * columnPitch}px`, top: `${place.y}px`, width: `${width}px`, height: `${height}px` }}
    >
      {frame !== "frameless" && <strong class="truncate">{titleOf(widget)}</strong>}
      {view?.type === "report" ? (
        <MeasuredReport report={view.report ?? (widget.props as ReportData)} onHeight={onHeight} />
      ) : picture && picture !== broken.value ? (
        <img src={picture} alt="" onError={() => (broken.value = picture)} />
      ) : (
        <StandIn widget={widget} />
      )}
    </div>
  );
}

function MeasuredReport({ report, onHeight }: { report: ReportData } & Pick<Props, "onHeight">) {
  const element = useRef<HTMLDivElement>(null);
  const height = useExtent(element, "offsetHeight");
  useLayoutEffect(() => void onHeight(height), [height]);
  return (
    <div ref={element}>
      <Report report={report} />
    </div>
  );
}

function standInFor({ view, grantState, kindLabel }: Widget): [IconNode, string] {
  if ((view?.type === "site" || view?.type === "stream") && view.url) return [Globe, new URL(view.url).host];
  if (view?.type === "unavailable") return [Puzzle, "Unavailable"];
  if (grantState === "pending") return [ShieldQuestionMark, "Waits for approval"];
  if (grantState === "rejected") return [ShieldQuestionMark, "Not allowed"];
  return kindLabel ? [AppWindow, kindLabel] : [Activity, "Live widget"];
}

function StandIn({ widget }: { widget: Widget }) {
  const [icon, label] = standInFor(widget);
  return (
    <div class="stand-in">
      <Icon of={icon} />
      <span class="truncate">{label}</span>
    </div>
  );
}
