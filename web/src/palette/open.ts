import { signal } from "@preact/signals";
import { isPaletteKey } from "../widget/messages";

export const isPaletteOpen = signal(false);
export const PALETTE_KEYS = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘K" : "Ctrl K";

addEventListener(
  "keydown",
  (event) => {
    // Fetched ahead of the K, so that nothing typed after it goes astray.
    if (event.key === "Control" || event.key === "Meta") import("./Palette").catch(() => {});
    if (!isPaletteKey(event)) return;
    event.preventDefault();
    isPaletteOpen.value = !isPaletteOpen.value;
  },
  { capture: true },
);
