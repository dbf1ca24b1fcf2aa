import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

/**
 * An element's width or height as it changes. It is 0 only until the first layout. For what is costly to draw again,
 * `lags` tells of a change in a task of its own, after the frame that made it.
 */
export function useExtent(
  element: RefObject<HTMLElement | null>,
  extent: "offsetWidth" | "offsetHeight",
  lags = false,
) {
  const pixels = useSignal(0);
  useLayoutEffect(() => {
    const target = element.current as HTMLElement;
    const measure = () => (pixels.value = target[extent]);
    const observer = new ResizeObserver(lags ? () => setTimeout(() => target.isConnected && measure()) : measure);
    observer.observe(target);
    measure();
    return () => observer.disconnect();
  }, []);
  return pixels.value;
}

/**
 * Gives each key an index for as long as it is present, with `undefined` in the gaps. Children rendered from this are
 * never moved in the document, which would reload every iframe inside them.
 */
export function useStableSlots(keys: string[]) {
  const slots = useRef<(string | undefined)[]>([]);
  const kept = slots.current.map((key) => (key !== undefined && keys.includes(key) ? key : undefined));
  for (const key of keys.filter((key) => !kept.includes(key))) {
    const gap = kept.indexOf(undefined);
    kept[gap < 0 ? kept.length : gap] = key;
  }
  slots.current = kept;
  return kept;
}
