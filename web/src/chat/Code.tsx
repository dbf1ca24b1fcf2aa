import { useRef } from "preact/hooks";
import { CopyButton } from "../ui/CopyButton";
import { highlighterFor } from "./highlight";

const LONGEST_COLOURED = 50_000;
/** Streamed code is coloured again once it has grown by this share, so the total work is linear in its length. */
const REGROWTH = 1.03;

export function Code({ title, language, source }: { title?: string; language: string; source: string }) {
  const highlight = source.length <= LONGEST_COLOURED ? highlighterFor(language.toLowerCase()) : undefined;
  const coloured = useRef({ source: "", html: "" });
  const last = coloured.current.source;
  if (!source.startsWith(last)) coloured.current = { source: "", html: "" };
  if (highlight && source.length > coloured.current.source.length * REGROWTH) {
    coloured.current = { source, html: highlight(source) };
  }
  return (
    <figure class="code">
      <figcaption class="row muted">
        <span class="grow truncate">{title ?? language}</span>
        <CopyButton label={`Copy ${title?.toLowerCase() ?? "the code"}`} text={source} />
      </figcaption>
      <pre dir="ltr">
        <code dangerouslySetInnerHTML={{ __html: coloured.current.html }} />
        <code>{source.slice(coloured.current.source.length)}</code>
      </pre>
    </figure>
  );
}
