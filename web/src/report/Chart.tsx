import { useSignal } from "@preact/signals";
import { useRef } from "preact/hooks";
import { clamp } from "../board/layout";
import { useExtent } from "../ui/hooks";
import type { ChartStyle, Point } from "../wire/types";
import { tickLabels, ticksFor } from "./scale";

const HEIGHT = 204;
const TOP = 10;
const BOTTOM = HEIGHT - 24;
/** A generous width for one character of a label. */
const CHARACTER = 6.4;
const WIDEST_BAR = 44;
const MOST_DOTS = 16;

const exact = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 16 }).format;

function shortened(label: string, room: number) {
  const characters = [...label];
  const fitting = Math.max(2, Math.floor(room / CHARACTER));
  return characters.length <= fitting
    ? label
    : `${characters
        .slice(0, fitting - 1)
        .join("")
        .trimEnd()}…`;
}

interface Props {
  /** A point's `text` is shown in place of its bare value. */
  points: (Point & { text?: string })[];
  style?: ChartStyle;
  title?: string;
}

export function Chart({ points, style = "bar", title }: Props) {
  const element = useRef<HTMLDivElement>(null);
  const width = useExtent(element, "offsetWidth", true);
  const hovered = useSignal<number>();

  const ticks = ticksFor(
    points.map(({ value }) => value),
    style === "bar",
  );
  const labels = tickLabels(ticks);
  const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
  const left = Math.max(...labels.map((label) => label.length)) * CHARACTER + 10;
  const band = Math.max(width - left, 1) / points.length;
  const yOf = (value: number) => BOTTOM - ((value - low) / (high - low)) * (BOTTOM - TOP);
  const base = yOf(clamp(0, low, high));
  const marks = points.map((point, index) => ({ ...point, x: left + band * (index + 0.5), y: yOf(point.value) }));

  // Labels stay under their own points. When they are crowded, some are left out before any is cut very short.
  const wanted = Math.min(10, Math.max(...points.map(({ label }) => label.length))) * CHARACTER + 8;
  const stride = Math.ceil(wanted / band);
  const roomAt = (x: number) => Math.min(band * stride - 8, 2 * x, 2 * (width - x));

  const bar = Math.min(band * 0.68, WIDEST_BAR);
  const line = marks.map(({ x, y }) => `${x},${y}`).join(" ");
  const active = marks[hovered.value ?? -1];
  const summary = points.map(({ label, value, text }) => `${label}: ${text ?? exact(value)}`).join(", ");

  return (
    <div ref={element} class="chart">
      <svg
        height={HEIGHT}
        role="img"
        aria-label={`${title ?? "Chart"}. ${summary}`}
        onPointerMove={({ clientX, currentTarget }) => {
          hovered.value = Math.floor((clientX - currentTarget.getBoundingClientRect().left - left) / band);
        }}
        onPointerLeave={() => (hovered.value = undefined)}
      >
        {active && <rect class="band" x={active.x - band / 2} y={TOP} width={band} height={BOTTOM - TOP} />}
        {ticks.map((tick, index) => (
          <g transform={`translate(0 ${yOf(tick)})`}>
            <line class={tick === 0 ? "zero" : "rule"} x1={left} x2={width} />
            <text x={left - 8} dy="0.32em" text-anchor="end">
              {labels[index]}
            </text>
          </g>
        ))}
        {style === "bar" ? (
          marks.map(({ x, y, value }) => (
            <rect
              class={value < 0 ? "bar negative" : "bar"}
              x={x - bar / 2}
              y={Math.min(y, base)}
              width={bar}
              height={Math.max(Math.abs(y - base), value ? 1 : 0)}
              rx={Math.min(3, bar / 4)}
            />
          ))
        ) : (
          <>
            <polygon class="area" points={`${left + band / 2},${base} ${line} ${width - band / 2},${base}`} />
            <polyline class="line" points={line} />
            {marks.map(
              (mark) => (marks.length <= MOST_DOTS || mark === active) && <circle cx={mark.x} cy={mark.y} r={3} />,
            )}
          </>
        )}
        {marks.map(
          ({ x, label }, index) =>
            index % stride === Math.min(stride, marks.length) >> 1 &&
            (stride === 1 || roomAt(x) >= wanted - 8) && (
              <text class="label" x={x} y={HEIGHT - 5} text-anchor="middle">
                {shortened(label, roomAt(x))}
              </text>
            ),
        )}
      </svg>
      {active && (
        <p
          class="chart-tip"
          style={active.x < width / 2 ? { left: `${active.x + 12}px` } : { right: `${width - active.x + 12}px` }}
        >
          <span class="muted">{active.label}</span> <strong>{active.text ?? exact(active.value)}</strong>
        </p>
      )}
    </div>
  );
}
