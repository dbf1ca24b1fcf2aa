import "./diff.css";
import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { Button } from "./Button";
import { compare, type Line, linesOf } from "./compare";
import type { DiffProps } from "./Diff";

const LINES_AT_ONCE = 500;

export function DiffLines({ before, after, label = "Changes" }: DiffProps) {
  const lines = useMemo(() => compare(before, after), [before, after]);
  if (lines.length > 0) return <Lines lines={lines} label={label} />;
  return <p class="muted">{before === after ? "There is no difference." : "Only the line endings differ."}</p>;
}

export function SourceLines({ text, label = "Source" }: { text: string; label?: string }) {
  const lines = useMemo(() => linesOf(text).map((text, index) => ({ text, number: index + 1 })), [text]);
  return <Lines lines={lines} label={label} />;
}

function Lines({ lines, label }: { lines: Line[]; label: string }) {
  const shown = useSignal(LINES_AT_ONCE);
  const hidden = lines.length - shown.value;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <figure class="lines" aria-label={label} tabIndex={0}>
      {lines.slice(0, shown.value).map(Row)}
      {hidden > 0 && (
        <Button class="quiet" onClick={() => (shown.value *= 2)}>
          Show more ({hidden.toLocaleString()} lines left)
        </Button>
      )}
    </figure>
  );
}

function Row({ change, number, text, focus }: Line) {
  const Text = change === "added" ? "ins" : change === "removed" ? "del" : "span";
  return (
    <div data-change={change} data-number={number}>
      <Text>{focus ? [text.slice(0, focus[0]), <mark>{text.slice(...focus)}</mark>, text.slice(focus[1])] : text}</Text>
    </div>
  );
}
