// xterm.js, in the app's colours and with the keys that a browser's user expects.
import "./adopted-style";
import { FitAddon } from "@xterm/addon-fit";
import { Terminal } from "@xterm/xterm";
import { theme } from "../app/theme";

const SCROLLBACK_LINES = 5000;

export class Screen {
  readonly terminal = new Terminal({ scrollback: SCROLLBACK_LINES, fontSize: 13, minimumContrastRatio: 4.5 });
  #element = document.createElement("div");
  #fit = new FitAddon();
  #resizes = new ResizeObserver(() => this.fit());
  #stopPainting = theme.subscribe(() => this.#paint());

  constructor() {
    this.terminal.loadAddon(this.#fit);
    this.terminal.attachCustomKeyEventHandler((event) => !this.#isBrowsersKey(event));
    this.#resizes.observe(this.#element);
  }

  showIn(parent: HTMLElement) {
    parent.append(this.#element);
    if (!this.terminal.element) this.terminal.open(this.#element);
    this.fit();
  }

  fit() {
    if (this.#element.offsetHeight > 0) this.#fit.fit();
  }

  dispose() {
    this.#stopPainting();
    this.#resizes.disconnect();
    this.terminal.dispose();
    this.#element.remove();
  }

  #paint() {
    const style = getComputedStyle(document.documentElement);
    const token = (name: string) => style.getPropertyValue(`--${name}`);
    this.terminal.options.fontFamily = token("font-mono");
    this.terminal.options.theme = {
      background: token("card"),
      foreground: token("text"),
      cursor: token("accent"),
      cursorAccent: token("card"),
      selectionBackground: token("accent-fill"),
    };
  }

  #isBrowsersKey({ key, ctrlKey, shiftKey, defaultPrevented }: KeyboardEvent) {
    const isClipboard = ctrlKey && (key === "v" || (key === "c" && this.terminal.hasSelection()));
    return defaultPrevented || isClipboard || (shiftKey && key === "Tab");
  }
}
