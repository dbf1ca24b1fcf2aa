// HTML is not recognised, so the output holds only Markdown's own tags, and all that the author wrote is escaped.
import { Marked } from "marked";
import { isWebLink } from "./bridge";

const LONGEST_EMPHASIZED = 5000;

// `false` leaves a case to marked.
const markdown = new Marked({
  breaks: true,
  tokenizer: {
    html: () => undefined,
    tag: () => undefined,
    // A lone tilde means "about", or a range.
    del: (rest) => (rest.startsWith("~~") ? false : undefined),
    // marked searches the rest of the paragraph from every unmatched asterisk.
    emStrong: (rest) => (rest.length > LONGEST_EMPHASIZED ? undefined : false),
  },
  renderer: {
    link({ href, tokens }) {
      return isWebLink(href) ? false : this.parser.parseInline(tokens);
    },
    image({ tokens }) {
      return this.parser.parseInline(tokens);
    },
  },
});

/** Undefined for nesting deep enough to exhaust the stack. */
export function toHtml(text: string, isBlock: boolean): string | undefined {
  try {
    return (isBlock ? markdown.parse : markdown.parseInline)(text, { async: false });
  } catch {
    return undefined;
  }
}
