// The pages beside the sessions, for the sidebar and the command palette.
import { Blocks, CalendarClock, ChartColumn, Inbox, LayoutGrid, Settings } from "lucide";

export const PAGES = [
  { page: "dashboards", label: "Dashboards", icon: LayoutGrid, place: "top" },
  { page: "inbox", label: "Inbox", icon: Inbox, place: "top" },
  { page: "schedules", label: "Schedules", icon: CalendarClock, place: "foot" },
  { page: "usage", label: "Usage", icon: ChartColumn, place: "foot" },
  { page: "plugins", label: "Plugins", icon: Blocks, place: "foot" },
  { page: "settings", label: "Settings", icon: Settings, place: "foot" },
] as const;
