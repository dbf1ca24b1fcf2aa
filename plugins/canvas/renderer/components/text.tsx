import { toHtml } from "../markdown";
import type { Props } from "./node";

const HEADING = /^#{1,6}\s+/;

export function Text({ of, scope, box, aria }: Props) {
  const text = scope.text(of.text);
  const level = /^h(\d)$/.exec(of.variant ?? "")?.[1];
  // A lone line such as "1." or "- 5" is a label, not the start of a list.
  const isBlock = !level && (text.includes("\n") || HEADING.test(text) || text.startsWith("> "));
  const html = toHtml(level ? text.replace(HEADING, "") : text, isBlock);
  const heading = level ? ({ role: "heading", "aria-level": Number(level) } as const) : {};
  const content = html === undefined ? { children: text } : { dangerouslySetInnerHTML: { __html: html } };
  return <div {...box} {...aria} {...heading} {...content} />;
}
