// The surroundings that an app is told of: theme, size, locale and device.
import type { Room } from "./page";

/** The standard's names for the dashboard's own variables. */
function styleVariables() {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const variables: Record<string, string> = {};
  const define = (pattern: string, values: Record<string, string>, read = (value: string) => value) => {
    for (const [name, value] of Object.entries(values)) variables[`--${pattern.replace("*", name)}`] = read(value);
  };
  const colors = (role: string, tokens: Record<string, string>, suffix = "") => {
    const tones = {
      info: `info${suffix}`,
      danger: `danger${suffix}`,
      success: `ok${suffix}`,
      warning: `warn${suffix}`,
    };
    define(`color-${role}-*`, { ...tokens, ...tones }, (name) => token(name) || name);
  };
  const faint = { ghost: "transparent", disabled: "elevated" };
  colors(
    "background",
    { primary: "card", secondary: "elevated", tertiary: "border", inverse: "text-strong", ...faint },
    "-subtle",
  );
  colors("text", {
    primary: "text-strong",
    secondary: "text",
    tertiary: "muted",
    inverse: "card",
    ghost: "muted",
    disabled: "muted",
  });
  colors("border", { primary: "border-strong", secondary: "border", tertiary: "border", inverse: "card", ...faint });
  colors("ring", { primary: "accent-fill", secondary: "border-strong", inverse: "card" });
  define("font-*", { sans: "font-body", mono: "font-mono" }, token);
  define("font-weight-*", { normal: "400", medium: "500", semibold: "600", bold: "700" });
  const scales = {
    text: { xs: 11, sm: 12, md: 14, lg: 16 },
    heading: { xs: 12, sm: 14, md: 16, lg: 18, xl: 22, "2xl": 26, "3xl": 32 },
  };
  for (const [role, sizes] of Object.entries(scales)) {
    for (const [step, pixels] of Object.entries(sizes)) {
      define(`font-${role}-${step}-*`, { size: `${pixels}px`, "line-height": role === "text" ? "1.5" : "1.3" });
    }
  }
  define("border-radius-*", {
    xs: "4px",
    sm: "6px",
    md: token("radius"),
    lg: "10px",
    xl: "14px",
    full: token("radius-full"),
  });
  define("border-width-*", { regular: "1px" });
  define("shadow-*", {
    hairline: "0 1px 2px #0000000d",
    sm: "0 1px 3px #0000001a",
    md: "0 4px 10px #0000001a",
    lg: "0 12px 28px #00000026",
  });
  return variables;
}

export function hostContext({ maxHeight, isFullscreen }: Room) {
  const width = innerWidth;
  // Apps use the insets as their padding.
  const inset = document.documentElement.dataset.frame === "card" ? 12 : 0;
  return {
    theme: document.documentElement.dataset.theme === "dark" ? "dark" : "light",
    styles: { variables: styleVariables() },
    displayMode: isFullscreen ? "fullscreen" : "inline",
    availableDisplayModes: ["inline", "fullscreen"],
    containerDimensions: maxHeight ? { width, maxHeight } : { width, height: innerHeight },
    locale: navigator.language,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    platform: "web",
    deviceCapabilities: { touch: navigator.maxTouchPoints > 0, hover: matchMedia("(hover: hover)").matches },
    safeAreaInsets: { top: inset, right: inset, bottom: inset, left: inset },
  };
}
