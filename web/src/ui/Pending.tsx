import { status } from "../wire/connection";
import type { Live } from "../wire/live";
import { Problem } from "./Problem";

export const AWAY = "This will load once the gateway is back.";

/** Says why a value is missing or stale, and nothing while it is neither. */
export function Pending({ of: { data, error } }: { of: Pick<Live<unknown>, "data" | "error"> }) {
  if (error.value || data.value !== undefined) return <Problem message={error.value} />;
  return <p class="pending muted">{status.value === "offline" ? AWAY : "Loading…"}</p>;
}
