// The pages beside the sessions, for the sidebar and the command palette.
import { Blocks, Bot, Cable, CalendarClock, ChartColumn, Inbox, LayoutGrid, Rss, Settings } from "lucide";

export const PAGES = [
  { page: "dashboards", label: "Dashboards", icon: LayoutGrid, place: "top" },
  { page: "agents", label: "Agents", icon: Bot, place: "top" },
  { page: "activity", label: "Activity", icon: Rss, place: "top" },
  { page: "inbox", label: "Inbox", icon: Inbox, place: "top" },
  { page: "schedules", label: "Schedules", icon: CalendarClock, place: "foot" },
  { page: "usage", label: "Usage", icon: ChartColumn, place: "foot" },
  { page: "plugins", label: "Plugins", icon: Blocks, place: "foot" },
  { page: "mcp-servers", label: "MCP servers", icon: Cable, place: "foot" },
  { page: "settings", label: "Settings", icon: Settings, place: "foot" },
] as const;
