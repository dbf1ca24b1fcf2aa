// Where everything lies in a miniature, before it is shrunk. Each tab that has widgets is one sheet.
import { bottomOf, COLUMNS, clamp, GAP, heightFor, mayWiden, type Placed, pack, ROW_PITCH } from "../board/layout";
import type { Snapshot, Widget } from "../wire/types";

export const TITLE_HEIGHT = 40;
/** A sheet is laid out at a width between these, the wider the longer it is. */
const NARROWEST = 840;
const WIDEST = 2000;
/** The card's width for each pixel of its height. */
const ASPECT = 1.6;
const SHEET_GAP = 64;
const TAB_TITLE_HEIGHT = 88;

function layOut(widgets: Widget[], contentHeights: Map<string, number>, aspect: number) {
  const places = pack(
    widgets.map((widget) => {
      const { name, sizeW, sizeH, heightMode, view } = widget;
      const [saved, content] = [sizeH * ROW_PITCH, contentHeights.get(name)];
      const needed = heightMode !== "fixed" && content ? heightFor(content + TITLE_HEIGHT) : saved;
      // A script may add to what a still picture shows.
      const h = view?.type === "report" ? needed : Math.max(needed, saved);
      return { name, w: sizeW, h, elastic: true, widens: heightMode !== "fixed" && mayWiden(widget) };
    }),
  );
  // By the saved sizes, since the height of content depends on this width.
  const savedHeight = widgets.reduce((sum, { sizeW, sizeH }) => sum + (sizeW / COLUMNS) * sizeH * ROW_PITCH, 0);
  const columnPitch = clamp(savedHeight * aspect, NARROWEST, WIDEST) / COLUMNS;
  return {
    columnPitch,
    width: Math.max(NARROWEST / 2, ...places.map(({ x, w }) => (x + w) * columnPitch - GAP)),
    height: bottomOf(places) - GAP,
    tiles: widgets.map((widget, index) => ({ widget, place: places[index] as Placed })),
  };
}

export function spread(board: Snapshot | undefined, contentHeights: Map<string, number>) {
  const onTab = (id: string) => board?.widgets.filter(({ tabId }) => tabId === id) ?? [];
  const tabs = board?.tabs.filter(({ tabId }) => onTab(tabId).length > 0) ?? [];
  const across = Math.ceil(Math.sqrt(tabs.length));
  const aspect = (ASPECT * Math.ceil(tabs.length / across)) / across;
  const titleHeight = tabs.length > 1 ? TAB_TITLE_HEIGHT : 0;
  let [left, top, width, height] = [0, titleHeight, 0, 0];
  const sheets = tabs.map((tab, index) => {
    if (index > 0 && index % across === 0) [left, top] = [0, height + SHEET_GAP + titleHeight];
    const sheet = { tab, left, top, ...layOut(onTab(tab.tabId), contentHeights, aspect) };
    [width, height] = [Math.max(width, left + sheet.width), Math.max(height, top + sheet.height)];
    left += sheet.width + SHEET_GAP;
    return sheet;
  });
  return { sheets, width, height };
}
