import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END = 24;

/** Keeps a scroller at its end as its one child grows, for as long as the reader leaves it there. */
export function useFollowing() {
  const scroller = useRef<HTMLDivElement>(null);
  const isFollowing = useSignal(true);
  const lastTop = useRef(0);

  const notePosition = () => {
    const { scrollTop, scrollHeight, clientHeight } = scroller.current as HTMLElement;
    const gap = scrollHeight - scrollTop - clientHeight;
    // Growth opens a gap too, but only the reader moves it up.
    if (scrollTop < lastTop.current && gap > 1) isFollowing.value = false;
    else if (scrollTop !== lastTop.current && gap < NEAR_END) isFollowing.value = true;
    lastTop.current = scrollTop;
  };
  const toEnd = () => {
    const element = scroller.current as HTMLElement;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
    isFollowing.value = true;
  };

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => {
      notePosition();
      // Before any message there may be a form, which is read from its top.
      if (isFollowing.peek() && element.querySelector(".entry, .unsent")) toEnd();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild as Element);
    element.addEventListener("scroll", notePosition, { passive: true });
    return () => {
      observer.disconnect();
      element.removeEventListener("scroll", notePosition);
    };
  }, []);

  /** Holds what is in view still while `prepend` adds to the top. */
  const keepPlace = async (prepend: () => Promise<void>) => {
    const element = scroller.current as HTMLElement;
    const anchor = element.querySelector(".transcript > :last-child") as HTMLElement;
    const offset = anchor.offsetTop - element.scrollTop;
    await prepend();
    requestAnimationFrame(() => {
      if (anchor.isConnected) element.scrollTop = anchor.offsetTop - offset;
    });
  };

  return { scroller, isFollowing, toEnd, keepPlace };
}
