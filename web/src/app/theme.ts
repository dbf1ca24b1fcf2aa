import { computed, signal } from "@preact/signals";
import { Monitor, Moon, Sun } from "lucide";
import type { ThemeMode } from "../widget/messages";
import { stored } from "./stored";

export const THEMES = [
  { mode: undefined, icon: Monitor, label: "Follow the system theme" },
  { mode: "light", icon: Sun, label: "Light theme" },
  { mode: "dark", icon: Moon, label: "Dark theme" },
] as const;

const systemQuery = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(systemQuery.matches);
systemQuery.addEventListener("change", () => {
  systemIsDark.value = systemQuery.matches;
});

/** The person's choice. Without one, the page follows the system. */
export const chosenTheme = stored<ThemeMode>("theme");
export const theme = computed<ThemeMode>(() => chosenTheme.value ?? (systemIsDark.value ? "dark" : "light"));

theme.subscribe((mode) => {
  document.documentElement.dataset.theme = mode;
});
