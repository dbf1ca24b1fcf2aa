// How a task's views are arranged. Each change is a pure function from one arrangement to the next.
import type { BoardPresentation } from "../wire/types";

export const CHAT = "chat";
export const DASHBOARD = "dashboard";

export type Dock = "left" | "right" | "below";

export interface Arrangement {
  main: string;
  /** The side panel's views. */
  tabs: string[];
  active?: string;
  isOpen: boolean;
  /** Which of the two has the whole task. The other keeps its place for later. */
  fill?: "main" | "panel";
  dock: Dock;
  /** The panel's share of the task, once it has been dragged. */
  width?: number;
  height?: number;
}

export const CHAT_ALONE: Arrangement = { main: CHAT, tabs: [], isOpen: false, dock: "right" };

export const showsPanel = ({ isOpen, fill }: Arrangement) => isOpen && fill !== "main";

export function isVisible(layout: Arrangement, id: string) {
  return id === layout.main ? layout.fill !== "panel" : id === layout.active && showsPanel(layout);
}

export function presentationOf(layout: Arrangement): BoardPresentation {
  return layout.fill && isVisible(layout, DASHBOARD) ? "expanded" : "split";
}

/** Shows a view where it is, or else as a new tab. */
export function reveal(layout: Arrangement, id: string): Arrangement {
  if (isVisible(layout, id)) return layout;
  if (id === layout.main) return { ...layout, fill: undefined };
  const tabs = [...new Set([...layout.tabs, id])];
  return { ...layout, tabs, active: id, isOpen: true, fill: layout.fill === "panel" ? "panel" : undefined };
}

export function swap(layout: Arrangement): Arrangement {
  const { main, active, tabs } = layout;
  return active
    ? { ...layout, main: active, active: main, tabs: tabs.map((id) => (id === active ? main : id)) }
    : layout;
}

export const focusMain = (layout: Arrangement): Arrangement => ({ ...layout, fill: "main" });
export const expandPanel = (layout: Arrangement): Arrangement => ({ ...layout, fill: "panel" });
export const openPanel = (layout: Arrangement): Arrangement => ({ ...layout, isOpen: true, fill: undefined });
export const closePanel = (layout: Arrangement): Arrangement => ({ ...layout, isOpen: false, fill: undefined });

export function restoreSplit(layout: Arrangement) {
  return reveal(openPanel(layout), layout.active ?? (layout.main === CHAT ? DASHBOARD : CHAT));
}

export function closeTab(layout: Arrangement, id: string): Arrangement {
  const tabs = layout.tabs.filter((other) => other !== id);
  const neighbour = tabs[layout.tabs.indexOf(id)] ?? tabs.at(-1);
  const rest = { ...layout, tabs, active: layout.active === id ? neighbour : layout.active };
  return tabs.length > 0 ? rest : closePanel(rest);
}

/** Gives the Dashboard the whole task without swapping it. */
export function expandInPlace(layout: Arrangement) {
  return layout.main === DASHBOARD ? focusMain(layout) : expandPanel(reveal(layout, DASHBOARD));
}

export function present(layout: Arrangement, presentation: BoardPresentation) {
  const isMain = layout.main === DASHBOARD;
  if (presentation === "split") return reveal({ ...layout, fill: undefined }, isMain ? CHAT : DASHBOARD);
  return focusMain(isMain ? layout : swap(reveal(layout, DASHBOARD)));
}

/** Leaves out the views that nothing offers now. */
export function among(layout: Arrangement, offered: string[]) {
  const usable = offered.includes(layout.main) ? layout : swap(reveal(layout, CHAT));
  return usable.tabs.filter((id) => !offered.includes(id)).reduce(closeTab, usable);
}
