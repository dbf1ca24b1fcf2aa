// Costs as text. They are worked out in whole billionths of a dollar, as the ledger keeps them.
import type { UsageTotals } from "../wire/types";

export type Figures = Pick<UsageTotals, "calls" | "totalTokens" | "totalCostNanos" | "missingCostEntries">;

const NANOS = 1e9;

export const tokens = new Intl.NumberFormat(undefined, { notation: "compact", maximumSignificantDigits: 3 }).format;

/** Cents, unless the whole is so small that they would hide it. */
const digitsFor = (nanos: number) => (nanos === 0 || nanos >= NANOS / 10 ? 2 : 4);

export function dollars(nanos: number, digits = digitsFor(nanos)) {
  const style = { style: "currency", currency: "USD", minimumFractionDigits: digits } as const;
  return (nanos / NANOS).toLocaleString(undefined, style);
}

/** Each row's cost, rounded so that the rows add up to their total as it is shown. */
export function costs(rows: Figures[]) {
  const total = rows.reduce((sum, row) => sum + row.totalCostNanos, 0);
  const digits = digitsFor(total);
  const unit = NANOS / 10 ** digits;
  const rest = (row: Figures) => row.totalCostNanos % unit;
  const spare = Math.round(rows.reduce((sum, row) => sum + rest(row), 0) / unit);
  const roundedUp = new Set(rows.toSorted((a, b) => rest(b) - rest(a)).slice(0, spare));
  return rows.map((row) => {
    if (row.calls > 0 && row.missingCostEntries === row.calls) return "unknown";
    const shown = row.totalCostNanos - rest(row) + (roundedUp.has(row) ? unit : 0);
    const known = shown === 0 && row.totalCostNanos > 0 ? `<${dollars(unit, digits)}` : dollars(shown, digits);
    return row.missingCostEntries > 0 ? `${known} + unknown` : known;
  });
}

export const cost = (figures: Figures) => costs([figures]).join("");
