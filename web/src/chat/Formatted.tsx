// A model's Markdown. It becomes a few plain elements with no attribute of the model's choosing but a link's address.
import DOMPurify from "dompurify";
import { Image } from "lucide";
import { Marked, type Token } from "marked";
import { type ComponentChildren, h } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { Icon } from "../ui/Icon";
import { Code } from "./Code";

const LONGEST_EMPHASIZED = 5000;

const marked = new Marked({
  breaks: true,
  tokenizer: {
    // HTML is not recognised at all, so it reads as what was written.
    html: () => undefined,
    tag: () => undefined,
    // A lone tilde means "about", or a range.
    del: (rest) => (rest.startsWith("~~") ? false : undefined),
    // `false` leaves it to marked, which searches the rest of the paragraph from every unmatched asterisk.
    emStrong: (rest) => (rest.length > LONGEST_EMPHASIZED ? undefined : false),
  },
  // The only way to break a line in a table.
  extensions: [
    {
      name: "br",
      level: "inline",
      tokenizer: (source) => /^<br ?\/?>/.exec(source)?.map((raw) => ({ type: "br", raw }))[0],
    },
  ],
  renderer: { checkbox: ({ checked }) => (checked ? "☑ " : "☐ ") },
});

const ALLOWED = {
  ALLOWED_TAGS:
    "p br hr h1 h2 h3 h4 h5 h6 strong em del a img code pre blockquote ul ol li table thead tbody tr th td".split(" "),
  ALLOWED_ATTR: ["href", "src", "alt", "class", "align", "start"],
  ADD_URI_SAFE_ATTR: ["align", "start"],
  ALLOWED_URI_REGEXP: /^(https?:\/\/|mailto:)/i,
  RETURN_DOM_FRAGMENT: true as const,
};

/** A later line can still change the last block, or join it to the one before across a blank line. */
const OPEN_BLOCKS = 3;

/** While streaming, the blocks that can no longer change are neither parsed nor drawn again. */
export function Formatted({ text, isStreaming }: { text: string; isStreaming?: boolean }) {
  const settled = useRef({ source: "", blocks: [] as ComponentChildren[] });
  const blocks = useMemo(() => {
    if (!isStreaming || !text.startsWith(settled.current.source)) settled.current = { source: "", blocks: [] };
    const known = settled.current;
    const tokens = lex(text.slice(known.source.length));
    const all = [...known.blocks, ...tokens.map((token) => token.type !== "space" && <Block token={token} />)];
    const closed = tokens.slice(0, -OPEN_BLOCKS);
    const source = known.source + closed.map(({ raw }) => raw).join("");
    if (text.startsWith(source))
      settled.current = { source, blocks: all.slice(0, known.blocks.length + closed.length) };
    return all;
  }, [text, isStreaming]);
  return (
    <div class="markdown" dir="auto">
      {blocks}
    </div>
  );
}

function lex(source: string): Token[] {
  try {
    return marked.lexer(source);
  } catch {
    // Nesting deep enough to exhaust the stack.
    return [{ type: "code", raw: source, text: source }];
  }
}

function Block({ token }: { token: Token }) {
  if (token.type === "code") return <Code language={token.lang?.split(" ")[0] ?? ""} source={token.text} />;
  const clean = DOMPurify.sanitize(marked.parser([token]), ALLOWED);
  return <>{clean && childrenOf(clean)}</>;
}

const childrenOf = (node: Node): ComponentChildren => [...node.childNodes].map(draw);

/** The sanitized nodes never enter the page. Drawing them anew also keeps a selection while the text grows. */
function draw(node: Node) {
  if (!(node instanceof Element)) return node.textContent;
  const attribute = (name: string) => node.getAttribute(name) ?? undefined;
  switch (node.localName) {
    case "pre": {
      const language = node.firstElementChild?.className.replace("language-", "") ?? "";
      return <Code language={language} source={node.textContent.trimEnd()} />;
    }
    case "a":
      return <Outward href={attribute("href")}>{childrenOf(node)}</Outward>;
    case "img":
      return (
        <Outward href={attribute("src")}>
          <Icon of={Image} /> {attribute("alt") || "Image"}
        </Outward>
      );
    case "table":
      return (
        <div class="table-scroll">
          <table>{childrenOf(node)}</table>
        </div>
      );
    default:
      return h(node.localName, { align: attribute("align"), start: attribute("start") }, childrenOf(node));
  }
}

function Outward({ href, children }: { href: string | undefined; children: ComponentChildren }) {
  if (!href) return <>{children}</>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}
