// A widget's markup as an image. An image runs no script, loads nothing and cannot navigate, whatever it holds.
import { MOST_ROWS, ROW_PITCH } from "../board/layout";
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

/** A picture is measured at this fraction of its size. */
const SAMPLING = 1 / 4;
const FAINTEST_EDGE = 8;
const BOTTOM_PADDING = 16;

/** How far down the markup draws, by the lowest edge in a tall picture of it. Markup that fills its frame gives 0. */
export async function heightOfPicture(html: string, width: number, frame: Presentation) {
  const tallest = MOST_ROWS * ROW_PITCH;
  const src = !/\d[dsl]?vh\b/.test(html) && pictureOf(html, width, tallest, "light", frame);
  if (!src) return 0;
  const image = Object.assign(new Image(), { src });
  await image.decode();
  const [columns, rows] = [Math.floor(width * SAMPLING), tallest * SAMPLING];
  const canvas = new OffscreenCanvas(columns, rows).getContext("2d", { willReadFrequently: true });
  canvas?.drawImage(image, 0, 0, columns, rows);
  const bytes = canvas?.getImageData(0, 0, columns, rows).data ?? new Uint8ClampedArray();
  const rowBytes = columns * 4;
  const lowest = bytes.findLastIndex((byte, at) => Math.abs(byte - (bytes[at - rowBytes] ?? byte)) > FAINTEST_EDGE);
  return lowest < 0 ? 0 : Math.floor(lowest / rowBytes) / SAMPLING + BOTTOM_PADDING;
}
