import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { currentPath, mounted } from "./base";
import { PAGES, type PageName } from "./pages";

export const MAIN_SESSION = "agent:main:main";

/** What an address asks of a task's Dashboard: to be in sight, or to fill the task for this visit. */
export type DashboardRequest = "shown" | "expanded";

export interface SessionRoute {
  page: "session";
  key: string;
  dashboard?: DashboardRequest;
}

export interface PageRoute {
  page: PageName;
  /** The plugin that Plugins shows, or the session that Activity does. */
  selected?: string;
}

function currentRoute(): SessionRoute | PageRoute {
  const pathname = currentPath();
  const query = new URLSearchParams(location.search);
  const page = PAGES.find(({ page }) => pathname === `/${page}`)?.page;
  if (page) return { page, selected: query.get(page === "plugins" ? "id" : "session") || undefined };
  // A sign-in link opens its session's board.
  const asked = query.get("dashboard") ?? (location.hash.includes("code=") ? "shown" : null);
  const dashboard = asked === "shown" || asked === "expanded" ? asked : undefined;
  try {
    return { page: "session", key: decodeURIComponent(pathname.slice("/s/".length)) || MAIN_SESSION, dashboard };
  } catch {
    return { page: "session", key: MAIN_SESSION };
  }
}

// The icon's address is relative, and browsers resolve it again whenever the page's own changes.
const icon = document.querySelector("link[rel=icon]") as HTMLLinkElement;
icon.setAttribute("href", icon.href);

export const route = signal(currentRoute());

addEventListener("popstate", () => {
  route.value = currentRoute();
});

export const sessionPath = (key: string, dashboard?: DashboardRequest) =>
  `/s/${encodeURIComponent(key)}${dashboard ? `?dashboard=${dashboard}` : ""}`;
export const activityPath = (session?: string) => `/activity${session ? `?${new URLSearchParams({ session })}` : ""}`;
export const pluginPath = (id: string) => `/plugins?${new URLSearchParams({ id })}`;
export const isShowing = (key: string) => route.value.page === "session" && route.value.key === key;

export function navigate(path: string, how: "pushState" | "replaceState" = "pushState") {
  history[how](null, "", mounted(path));
  route.value = currentRoute();
}

/** Takes a request that has been met out of the address, so that a reload does not make it again. */
export function dropRequest(key: string) {
  if (isShowing(key) && location.search) history.replaceState(null, "", location.pathname);
}

interface LinkProps {
  href: string;
  class?: string;
  current?: boolean;
  children: ComponentChildren;
}

export function Link({ href, current, ...rest }: LinkProps) {
  const follow = (event: MouseEvent) => {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(href);
  };
  return <a href={mounted(href)} aria-current={current ? "page" : undefined} onClick={follow} {...rest} />;
}
