import { computed } from "@preact/signals";
import { Monitor, Moon, Sun } from "lucide";
import { matching } from "../ui/media";
import type { ThemeMode } from "../widget/messages";
import { stored } from "./stored";

export const THEMES = [
  { mode: undefined, icon: Monitor, label: "Follow the system theme" },
  { mode: "light", icon: Sun, label: "Light theme" },
  { mode: "dark", icon: Moon, label: "Dark theme" },
] as const;

const systemIsDark = matching("(prefers-color-scheme: dark)");

/** The person's choice. Without one, the page follows the system. */
export const chosenTheme = stored<ThemeMode>("theme");
export const theme = computed<ThemeMode>(() => chosenTheme.value ?? (systemIsDark.value ? "dark" : "light"));

theme.subscribe((mode) => {
  document.documentElement.dataset.theme = mode;
});
