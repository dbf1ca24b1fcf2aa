import { useSignal } from "@preact/signals";
import { ChevronRight } from "lucide";
import type { ComponentChildren } from "preact";
import { Icon } from "./Icon";

interface Props {
  label: ComponentChildren;
  startsOpen?: boolean;
  /** Draws the children while it is closed too, as the fields of a form need. */
  keepsChildren?: boolean;
  children: ComponentChildren;
}

export function Disclosure({ label, startsOpen = false, keepsChildren, children }: Props) {
  const isOpen = useSignal(startsOpen);
  return (
    <details class="disclosure" open={isOpen.value} onToggle={(event) => (isOpen.value = event.currentTarget.open)}>
      <summary class="row">
        <Icon of={ChevronRight} />
        {label}
      </summary>
      {(isOpen.value || keepsChildren) && children}
    </details>
  );
}
