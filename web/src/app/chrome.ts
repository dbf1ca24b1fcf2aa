// Whether the sidebar shows.
import { signal } from "@preact/signals";
import { matching } from "../ui/media";
import { route } from "./router";
import { stored } from "./stored";

const isPhone = matching("(width <= 760px)");

/** At phone width the sidebar is a drawer over the page. */
export const drawerOpen = signal(false);
export const sidebarHidden = stored<true>("sidebar-hidden");

/** The button that was pressed goes out of sight, so its opposite takes the focus. */
function focusSoon(selector: string) {
  requestAnimationFrame(() => document.querySelector<HTMLElement>(selector)?.focus());
}

export function openSidebar() {
  if (isPhone.value) drawerOpen.value = true;
  else sidebarHidden.value = undefined;
  focusSoon(".sidebar-button");
}

export function closeSidebar() {
  if (isPhone.value) drawerOpen.value = false;
  else sidebarHidden.value = true;
  focusSoon(".drawer-button:not([inert] *)");
}

const closeDrawer = () => (drawerOpen.value = false);
route.subscribe(closeDrawer);
isPhone.subscribe(closeDrawer);
