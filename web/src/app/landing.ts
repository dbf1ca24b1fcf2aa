import { useLayoutEffect } from "preact/hooks";
import { status } from "../wire/connection";
import { mayReadAll } from "../wire/rights";
import { isPageClosed } from "./pages";
import { isShowing, MAIN_SESSION, navigate, route } from "./router";

/** Takes someone from a page that they may not use, the main session included, to their dashboards. */
export function useOpenRoute() {
  const isClosed = isPageClosed(route.value.page) || (isShowing(MAIN_SESSION) && !mayReadAll.value);
  const leaves = status.value === "online" && isClosed;
  useLayoutEffect(() => {
    if (leaves) navigate("/dashboards", "replaceState");
  }, [leaves]);
}
