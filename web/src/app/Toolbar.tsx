import { Menu } from "lucide";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { waiting } from "../inbox/store";
import { IconButton } from "../ui/Button";
import { openSidebar } from "./chrome";

interface Props {
  title: string;
  /** False for a page that is kept loaded behind another. */
  shown?: boolean;
  children?: ComponentChildren;
}

export function Toolbar({ title, shown = true, children }: Props) {
  useEffect(() => {
    if (shown) document.title = `${title} · Pegboard`;
  }, [title, shown]);
  return (
    <header class="toolbar">
      <IconButton
        class="drawer-button"
        icon={Menu}
        label="Open the sidebar"
        data-waiting={waiting.value.length > 0}
        onClick={openSidebar}
      />
      <h1 class="truncate">{title}</h1>
      {children}
    </header>
  );
}
