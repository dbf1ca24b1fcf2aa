// What every input shares: a two-way value, and checks.
import { useId, useState } from "preact/hooks";
import { toText } from "../scope";
import type { Check, Component } from "../wire";
import type { Props } from "./node";

export function checksOf(of: Component): Check[] {
  return of.checks ?? of["@checks"] ?? [];
}

export function useField({ of, scope, aria }: Props) {
  const [touched, setTouched] = useState(false);
  const errorId = useId();
  const path = scope.pathOf(of.value);
  // An input whose value is not a binding keeps what is entered to itself.
  const place = path ?? scope.placeOf(of.id);
  const value = (path ? undefined : scope.surface.unbound.value[place]) ?? scope.value(of.value);

  const pattern = of.validationRegexp;
  const condition = { call: "regex", args: { value: toText(value), pattern } };
  const checks = pattern
    ? [...checksOf(of), { condition, message: "This is not in the expected format." }]
    : checksOf(of);
  // Nobody is scolded for a field that they have not reached yet.
  const isBlank = !value || (Array.isArray(value) && value.length === 0);
  const failure = touched || !isBlank ? scope.failure(checks) : undefined;

  return {
    value,
    label: scope.text(of.label),
    set(next: unknown) {
      setTouched(true);
      scope.surface.enter(place, next, of.variant === "obscured");
    },
    control: {
      ...aria,
      "aria-invalid": failure !== undefined,
      "aria-describedby": failure && errorId,
      onBlur: () => setTouched(true),
    },
    error: failure && (
      <p id={errorId} class="a2-error" role="alert">
        {failure}
      </p>
    ),
  };
}
