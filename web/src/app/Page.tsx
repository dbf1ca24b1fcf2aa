import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Toolbar } from "./Toolbar";

interface Props {
  title: string;
  /** At the toolbar's far end. */
  actions?: ComponentChildren;
  /** In place of the usual column. */
  class?: string;
  /** The page scrolls to its top when this changes. */
  place?: unknown;
  children: ComponentChildren;
}

export function Page({ title, actions, class: classes = "page-column", place, children }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void scroller.current?.scrollTo(0, 0), [place]);
  return (
    <div>
      <Toolbar title={title}>
        <span class="grow" />
        {actions}
      </Toolbar>
      <div ref={scroller} class="page-scroll">
        <div class={classes}>{children}</div>
      </div>
    </div>
  );
}
