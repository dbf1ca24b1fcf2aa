import "./activity.css";
import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Placeholder } from "../board/Placeholder";
import { Problem } from "../ui/Problem";

interface Props {
  title: string;
  /** What it shows while it has no entries. */
  empty: { icon: IconNode; title: string; text: string };
  error: string | undefined;
  entries: ComponentChildren[] | undefined;
}

export function Entries({ title, empty, error, entries }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <aside class="entries" aria-label={title} aria-busy={!entries && !error} tabIndex={0}>
      <Problem message={error} />
      {entries?.length === 0 ? <Placeholder {...empty} /> : <ol>{entries}</ol>}
    </aside>
  );
}
