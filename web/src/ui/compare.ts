// Comparing two texts line by line.
import { diffArrays } from "diff";
import { madeVisible } from "./visible";

export interface Line {
  change?: "added" | "removed" | "skipped";
  /** In the newer text, unless it was removed. */
  number?: number;
  text: string;
  /** The part that differs from the line that it replaces. */
  focus?: [start: number, end: number];
}

const CONTEXT = 3;
/** Finding the fewest edits costs their square. Past this many, one text simply replaces the other. */
const MOST_EDITS = 1000;
const PATIENCE_MS = 250;

export const linesOf = (text: string) =>
  text === "" ? [] : madeVisible(text.replaceAll("\r\n", "\n").replace(/\n$/, "")).split("\n");

function focusOnChange(old: Line, now: Line) {
  const shortest = Math.min(old.text.length, now.text.length);
  let [head, tail] = [0, 0];
  while (head < shortest && old.text[head] === now.text[head]) head++;
  while (head + tail < shortest && old.text.at(-1 - tail) === now.text.at(-1 - tail)) tail++;
  // Neither end may fall between the halves of a surrogate pair.
  if (/[\ud800-\udbff]/.test(old.text.charAt(head - 1))) head--;
  if (/[\udc00-\udfff]/.test(old.text.charAt(old.text.length - tail))) tail--;
  if (head + tail > 0) for (const line of [old, now]) line.focus = [head, line.text.length - tail];
}

function withoutMiddle(same: Line[], head: number, tail: number): Line[] {
  const skipped = same.length - head - tail;
  if (skipped < 2) return same;
  return same.toSpliced(head, skipped, { change: "skipped", text: `${skipped.toLocaleString()} unchanged lines` });
}

/** Empty when the texts differ at most in their line endings. */
export function compare(before: string, after: string) {
  const [old, now] = [linesOf(before), linesOf(after)];
  const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS, timeout: PATIENCE_MS }) ?? [
    { value: old, added: false, removed: true },
    { value: now, added: true, removed: false },
  ];
  if (parts.every(({ added, removed }) => !added && !removed)) return [];
  let [oldNumber, number] = [0, 0];
  let replaced: Line[] = [];
  return parts.flatMap(({ value, added, removed }, index) => {
    const change = added ? "added" : removed ? "removed" : undefined;
    const lines = value.map((text): Line => {
      if (!added) oldNumber++;
      return { change, text, number: removed ? oldNumber : ++number };
    });
    if (added && replaced.length === lines.length) {
      for (const [at, line] of lines.entries()) focusOnChange(replaced[at] as Line, line);
    }
    replaced = removed ? lines : [];
    return change ? lines : withoutMiddle(lines, index === 0 ? 0 : CONTEXT, index === parts.length - 1 ? 0 : CONTEXT);
  });
}
