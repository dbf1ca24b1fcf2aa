import { useSignal } from "@preact/signals";
import { Check, Ellipsis, type IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button";
import { Icon } from "./Icon";
import { roveFocus } from "./keys";

const MARGIN = 8;

interface MenuProps {
  label: string;
  /** What the button shows, in place of three dots. */
  face?: ComponentChildren;
  icon?: IconNode;
  children: ComponentChildren;
}

export function Menu({ label, face, icon, children }: MenuProps) {
  const open = useSignal(false);
  const button = useRef<HTMLButtonElement>(null);
  return (
    <>
      <Button
        ref={button}
        class={face ? "quiet" : "quiet square menu-button"}
        aria-label={label}
        title={icon && label}
        aria-haspopup="menu"
        aria-expanded={open.value}
        onClick={() => (open.value = !open.value)}
      >
        {face ?? <Icon of={icon ?? Ellipsis} />}
      </Button>
      {open.value && button.current && (
        <Popup label={label} anchor={button.current} close={() => (open.value = false)}>
          {children}
        </Popup>
      )}
    </>
  );
}

function Popup({ label, anchor, close, children }: MenuProps & { anchor: HTMLElement; close(): void }) {
  const popup = useRef<HTMLDivElement>(null);
  const items = () => [...(popup.current?.querySelectorAll("button") ?? [])];
  const leave = () => {
    anchor.focus();
    close();
  };

  useLayoutEffect(() => {
    const menu = popup.current as HTMLElement;
    menu.showPopover();
    const { left, right, bottom } = anchor.getBoundingClientRect();
    const start = left < innerWidth / 2 ? left : right - menu.offsetWidth;
    menu.style.left = `${Math.max(MARGIN, Math.min(start, innerWidth - menu.offsetWidth - MARGIN))}px`;
    menu.style.top = `${Math.min(bottom + 4, innerHeight - menu.offsetHeight - MARGIN)}px`;
    (items().find((item) => item.ariaChecked === "true") ?? items()[0])?.focus();

    const closeIfOutside = ({ target }: Event) =>
      menu.contains(target as Node) || anchor.contains(target as Node) || close();
    const listening = new AbortController();
    addEventListener("pointerdown", closeIfOutside, { signal: listening.signal });
    // A click inside a widget reaches this page only as a loss of focus.
    addEventListener("blur", close, { signal: listening.signal });
    addEventListener("resize", close, { signal: listening.signal });
    return () => listening.abort();
  }, []);

  const onKeyDown = (event: KeyboardEvent) => {
    event.stopPropagation();
    if (event.key === "Escape" || event.key === "Tab") leave();
    else roveFocus(event, items(), "ArrowUp", "ArrowDown");
  };
  return (
    <div ref={popup} class="menu" popover="manual" role="menu" aria-label={label} onKeyDown={onKeyDown} onClick={leave}>
      {children}
    </div>
  );
}

interface ItemProps {
  icon?: IconNode;
  /** Set on one of several choices. */
  checked?: boolean;
  danger?: boolean;
  detail?: string;
  /** Without it, the item only informs. */
  onSelect?(): void;
  children: ComponentChildren;
}

export function MenuItem({ icon, checked, danger, detail, onSelect, children }: ItemProps) {
  const role =
    checked === undefined
      ? ({ role: "menuitem" } as const)
      : ({ role: "menuitemradio", "aria-checked": checked } as const);
  return (
    <button
      type="button"
      {...role}
      tabIndex={-1}
      aria-disabled={onSelect ? undefined : true}
      data-danger={danger}
      onPointerMove={(event) => event.currentTarget.focus()}
      onClick={onSelect}
    >
      {icon && <Icon of={icon} />}
      <span class="grow">
        <span>{children}</span>
        {detail && <small>{detail}</small>}
      </span>
      {checked !== undefined && <Icon of={checked ? Check : []} />}
    </button>
  );
}
