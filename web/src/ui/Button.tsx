import type { IconNode } from "lucide";
import type { ButtonHTMLAttributes } from "preact";
import { Icon } from "./Icon";

type ButtonProps = Omit<ButtonHTMLAttributes<HTMLButtonElement>, "class" | "icon"> & {
  /** `primary`, `danger` or `quiet`, and any class of the caller's. */
  class?: string;
  icon?: IconNode;
};

export function Button({ class: classes = "", icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={`button ${classes}`} {...rest}>
      {icon && <Icon of={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ class: classes = "", label, ...rest }: ButtonProps & { label: string }) {
  return <Button class={`quiet square ${classes}`} aria-label={label} title={label} {...rest} />;
}

interface SegmentedProps<T> {
  options: readonly T[];
  value: T;
  onChange(value: T): void;
}

export function Segmented<T extends string>({ options, value, onChange }: SegmentedProps<T>) {
  return (
    <div class="segmented">
      {options.map((option) => (
        <Button key={option} class="quiet" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </Button>
      ))}
    </div>
  );
}

export function Switch({ label, checked, onToggle }: { label: string; checked: boolean; onToggle(): void }) {
  return (
    <button type="button" class="switch" role="switch" aria-label={label} aria-checked={checked} onClick={onToggle} />
  );
}
