import { dollars, tokens } from "../usage/money";
import type { EventCounts, Usage } from "../wire/types";

export const money = (amount: number) => dollars(Math.round(amount * 1e9));

export function usageOf(usage: Usage | undefined) {
  if (!usage) return undefined;
  const { input, output, cacheRead, cacheWrite, cost } = usage;
  const parts = [`${tokens(input + cacheRead + cacheWrite)} in`, `${tokens(output)} out`, cost && money(cost.total)];
  return parts.filter(Boolean).join(" · ");
}

/** A call without a price is not free. */
export function costOf({ cost, unpricedCalls }: EventCounts) {
  if (unpricedCalls === 0) return money(cost);
  return cost > 0 ? `${money(cost)} + unknown` : "unknown";
}
