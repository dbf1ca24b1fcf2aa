import type { IconNode } from "lucide";
import type { ComponentChildren } from "preact";
import { Emblem, type Tone } from "./Icon";
import { Rights } from "./Rights";

interface Props {
  icon: IconNode;
  tone?: Tone;
  title: string;
  text?: string;
  rights?: string[];
  /** Its buttons. */
  children?: ComponentChildren;
}

/** What stands where a widget, a board or a view has nothing to show. */
export function Placeholder({ icon, tone, title, text, rights, children }: Props) {
  return (
    <div class="placeholder">
      <Emblem of={icon} tone={tone} />
      <div>
        <h3>{title}</h3>
        {text && <p class="muted">{text}</p>}
      </div>
      {rights && <Rights of={rights} />}
      {children && <div class="row wrap">{children}</div>}
    </div>
  );
}

/** What stands where a page's list would be. */
export function EmptyList(props: Props) {
  return (
    <div class="panel empty-list">
      <Placeholder tone="accent" {...props} />
    </div>
  );
}
