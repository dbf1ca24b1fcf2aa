import "./expandable.css";
import { useSignal } from "@preact/signals";
import { ChevronRight } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Props {
  name: string;
  badges: ComponentChildren;
  /** The lines below the name. */
  facts: ComponentChildren;
  controls: ComponentChildren;
  /** Drawn only while the row is open. */
  children: ComponentChildren;
}

export function ExpandableRow({ name, badges, facts, controls, children }: Props) {
  const isOpen = useSignal(false);
  return (
    <li class="expandable" aria-label={name}>
      <button type="button" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
        <Icon of={ChevronRight} />
        <span class="row wrap">
          <strong>{name}</strong>
          {badges}
        </span>
        <span class="expandable-facts">{facts}</span>
      </button>
      <div class="expandable-controls row">{controls}</div>
      {isOpen.value && <div class="expandable-body">{children}</div>}
    </li>
  );
}
