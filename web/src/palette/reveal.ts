import { navigate, sessionPath } from "../app/router";
import { taskOf } from "../layout/task";
import type { FoundWidget } from "../wire/types";

const LOADING_MS = 15_000;
/** The widgets above it find their heights meanwhile, and push it down. */
const SETTLING_MS = 2500;

const nextFrame = () => new Promise(requestAnimationFrame);

/** Opens a widget's board at its tab, and holds the widget in view until the person does something else. */
export async function revealWidget({ session, tabId, name }: FoundWidget) {
  taskOf(session.key).showTab(tabId);
  navigate(sessionPath(session.key, "shown"));
  await nextFrame();

  const done = new AbortController();
  for (const type of ["wheel", "pointerdown", "keydown"]) {
    addEventListener(type, () => done.abort(), { signal: done.signal, passive: true });
  }
  let deadline = performance.now() + LOADING_MS;
  let cell: HTMLElement | null = null;
  while (!done.signal.aborted && performance.now() < deadline) {
    if (!cell) {
      cell = document.querySelector(`[data-widget="${CSS.escape(name)}"]:not([inert], [inert] *)`);
      if (cell) deadline = performance.now() + SETTLING_MS;
      cell?.setAttribute("tabindex", "-1");
      cell?.classList.add("revealed");
      cell?.focus({ preventScroll: true });
    }
    cell?.scrollIntoView({ block: "nearest" });
    await nextFrame();
  }
  done.abort();
  cell?.classList.remove("revealed");
}
