import "./history.css";
import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Pending } from "../ui/Pending";
import { Placeholder } from "../ui/Placeholder";
import type { Live } from "../wire/live";

interface Props {
  title: string;
  /** What it shows while it has no entries. */
  empty: { icon: IconNode; title: string; text: string };
  of: Pick<Live<unknown>, "data" | "error">;
  entries: ComponentChildren[] | undefined;
}

export function Entries({ title, empty, of, entries }: Props) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <aside class="entries" aria-label={title} aria-busy={!entries && !of.error.value} tabIndex={0}>
      <Pending of={of} />
      {entries?.length === 0 ? <Placeholder {...empty} /> : <ol>{entries}</ol>}
    </aside>
  );
}
