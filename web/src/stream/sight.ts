import { useSignal } from "@preact/signals";
import type { RefObject } from "preact";
import { useEffect } from "preact/hooks";

/** Whether a person could see this element. What the app keeps loaded out of sight is inert. */
export function useInSight(element: RefObject<HTMLElement | null>) {
  const isInSight = useSignal(false);
  useEffect(() => {
    const target = element.current as HTMLElement;
    let isOnScreen = false;
    const check = () => {
      isInSight.value = isOnScreen && !document.hidden && !target.closest("[inert]");
    };
    const scrolling = new IntersectionObserver((entries) => {
      isOnScreen = entries.at(-1)?.isIntersecting ?? false;
      check();
    });
    const hiding = new MutationObserver(check);
    scrolling.observe(target);
    hiding.observe(document.body, { subtree: true, attributeFilter: ["inert"] });
    document.addEventListener("visibilitychange", check);
    return () => {
      scrolling.disconnect();
      hiding.disconnect();
      document.removeEventListener("visibilitychange", check);
    };
  }, []);
  return isInSight.value;
}
