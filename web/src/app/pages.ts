// The pages beside the sessions, for the router, the sidebar and the command palette.
import {
  Blocks,
  Bot,
  Cable,
  CalendarClock,
  ChartColumn,
  Inbox,
  LayoutGrid,
  MonitorSmartphone,
  Rss,
  ScrollText,
  Settings,
  Users,
} from "lucide";
import { hello } from "../wire/connection";
import { isAdmin, mayApprove, mayPair, mayReadAll } from "../wire/rights";

export const PAGES = [
  { page: "dashboards", label: "Dashboards", icon: LayoutGrid, place: "top" },
  { page: "agents", label: "Agents", icon: Bot, place: "top" },
  { page: "activity", label: "Activity", icon: Rss, place: "top" },
  { page: "inbox", label: "Inbox", icon: Inbox, place: "top", needs: mayApprove },
  { page: "schedules", label: "Schedules", icon: CalendarClock, place: "foot", needs: mayReadAll },
  { page: "usage", label: "Usage", icon: ChartColumn, place: "foot", needs: mayReadAll },
  { page: "plugins", label: "Plugins", icon: Blocks, place: "foot", needs: isAdmin },
  { page: "mcp-servers", label: "MCP servers", icon: Cable, place: "foot", needs: isAdmin },
  { page: "devices", label: "Devices", icon: MonitorSmartphone, place: "foot", needs: mayPair },
  { page: "people", label: "People", icon: Users, place: "foot", needs: isAdmin },
  { page: "audit", label: "Audit log", icon: ScrollText, place: "palette", needs: isAdmin },
  { page: "settings", label: "Settings", icon: Settings, place: "foot" },
] as const;

export type PageName = (typeof PAGES)[number]["page"];

const isClosed = (entry: (typeof PAGES)[number]) => "needs" in entry && hello.value !== undefined && !entry.needs.value;

/** All of them, until the gateway has said what this person may use. */
export const openPages = () => PAGES.filter((entry) => !isClosed(entry));
export const isPageClosed = (name: string) => PAGES.some((entry) => entry.page === name && isClosed(entry));
