// A widget's markup as an image. An image runs no script, loads nothing and cannot navigate, whatever it holds.
import tokens from "../ui/tokens.css" with { type: "text" };
import type { ThemeMode } from "../widget/messages";
import widgetTheme from "../widget/theme.css" with { type: "text" };
import type { Presentation } from "../wire/types";

/** Where a script would have drawn. */
const UNDRAWN = `canvas, svg:empty {
  display: block; min-height: 160px; width: 100%; border-radius: 8px;
  background: ${[45, 70, 55, 85, 65, 95]
    .map((height, at) => `linear-gradient(var(--accent-subtle) 0 0) ${at * 20}% 100% / 13% ${height}% no-repeat`)
    .join()};
}
* { animation-delay: -1000s !important; animation-play-state: paused !important }`;

/** Unset for markup that shows nothing until its script has run. */
export function pictureOf(html: string, width: number, height: number, theme: ThemeMode, frame: Presentation) {
  const page = new DOMParser().parseFromString(html, "text/html");
  // These show nothing in an image, and scripts and comments are rarely well-formed XML.
  for (const element of page.querySelectorAll("script, noscript, iframe, object, embed, link, meta, title")) {
    element.remove();
  }
  const comments = page.createNodeIterator(page, NodeFilter.SHOW_COMMENT);
  for (let comment = comments.nextNode(); comment; comment = comments.nextNode()) (comment as Comment).remove();
  const styles = [...page.querySelectorAll("style")];
  for (const style of styles) style.remove();
  if (!page.body.textContent?.trim() && !page.body.querySelector("svg > *, canvas, img[src^='data:'], input")) return;

  const rules = [`@layer pegboard { ${tokens} }`, widgetTheme, UNDRAWN, ...styles.map((style) => style.textContent)];
  const sheets = rules.map((text) => Object.assign(page.createElement("style"), { textContent: text }));
  const serialize = (node: Node) => new XMLSerializer().serializeToString(node);
  const state = `data-theme="${theme}" data-frame="${frame}"`;
  const image = `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" ${state}>
    <foreignObject width="100%" height="100%"><html xmlns="http://www.w3.org/1999/xhtml" ${state}>
    <head>${sheets.map(serialize).join("")}</head>${serialize(page.body)}</html></foreignObject></svg>`;
  return `data:image/svg+xml,${encodeURIComponent(image)}`;
}
