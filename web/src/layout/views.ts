// What a task can show in its main area and its side panel.
import { computed, type ReadonlySignal, signal } from "@preact/signals";
import {
  FileDiff,
  Folder,
  History,
  type IconNode,
  LayoutDashboard,
  MessageCircle,
  MousePointerClick,
  Rss,
  SquareTerminal,
} from "lucide";
import type { FunctionComponent } from "preact";
import { lazy } from "../ui/lazy";
import { isAdmin, mayEdit, mayEditAll } from "../wire/rights";
import { type Arrangement, CHAT, DASHBOARD } from "./arrangement";
import { DashboardView } from "./DashboardView";

export interface ViewProps {
  sessionKey: string;
  /** False while the view is kept loaded out of sight. */
  shown: boolean;
}

export interface View {
  id: string;
  label: string;
  icon: IconNode;
  /** The right without which it is not offered. */
  needs?: ReadonlySignal<boolean>;
  /** It fills a column with `display: flex`, and scrolls by itself. */
  Component: FunctionComponent<ViewProps>;
}

export const TERMINAL = "terminal";

const BUILT_IN: View[] = [
  { id: CHAT, label: "Chat", icon: MessageCircle, Component: lazy(async () => (await import("../chat/Chat")).Chat) },
  { id: DASHBOARD, label: "Dashboard", icon: LayoutDashboard, Component: DashboardView },
  {
    id: "activity",
    label: "Activity",
    icon: Rss,
    Component: lazy(async () => (await import("../feed/FeedView")).FeedPanel),
  },
  {
    id: "files",
    needs: mayEditAll,
    label: "Files",
    icon: Folder,
    Component: lazy(async () => (await import("../files/FilesView")).FilesView),
  },
  {
    id: "review",
    needs: mayEdit,
    label: "Review",
    icon: FileDiff,
    Component: lazy(async () => (await import("../files/ReviewView")).ReviewView),
  },
  {
    id: "history",
    label: "History",
    icon: History,
    Component: lazy(async () => (await import("../history/HistoryPanel")).HistoryPanel),
  },
  {
    id: "notices",
    label: "Notices",
    icon: MousePointerClick,
    Component: lazy(async () => (await import("../history/NoticesPanel")).NoticesPanel),
  },
  {
    id: TERMINAL,
    needs: isAdmin,
    label: "Terminal",
    icon: SquareTerminal,
    Component: lazy(async () => (await import("../terminal/TerminalView")).TerminalView),
  },
];

/** The views that running plugins offer. */
export const offeredViews = signal<View[]>([]);
export const views = computed(() => [...BUILT_IN.filter(({ needs }) => !needs || needs.value), ...offeredViews.value]);

/** For an id in an arrangement, which holds only views that exist. */
export const viewCalled = (id: string) => views.value.find((view) => view.id === id) as View;
export const viewsOutside = ({ main, tabs }: Arrangement) =>
  views.value.filter(({ id }) => id !== main && !tabs.includes(id));
