import type { UsageSlice } from "@trestle/protocol/usage";

export interface Measure {
  id: string;
  label: string;
  /** Null if no turn reported it. */
  amount(slices: UsageSlice[]): number | null;
  /** How many turns reported it. */
  reported(slices: UsageSlice[]): number;
  format(amount: number): string;
}

export function total(slices: UsageSlice[], pick: (slice: UsageSlice) => number | null): number | null {
  const known = slices.flatMap((slice) => pick(slice) ?? []);
  return known.length > 0 ? known.reduce((sum, amount) => sum + amount) : null;
}

export const turnsIn = (slices: UsageSlice[]): number => total(slices, ({ turns }) => turns) ?? 0;

export const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 }).format;

const TOKENS: Measure = {
  id: "tokens",
  label: "Tokens",
  amount: (slices) =>
    total(slices, ({ inputTokens, outputTokens }) =>
      inputTokens === null ? null : inputTokens + (outputTokens ?? 0),
    ),
  reported: (slices) => total(slices, (slice) => slice.turnsWithTokens) ?? 0,
  format: compact,
};

const CONTEXT: Measure = {
  id: "context",
  label: "Largest context",
  amount(slices) {
    const peaks = slices.flatMap(({ peakContext }) => peakContext ?? []);
    return peaks.length > 0 ? peaks.reduce((most, peak) => Math.max(most, peak)) : null;
  },
  reported: (slices) => total(slices, (slice) => slice.turnsWithContext) ?? 0,
  format: compact,
};

/** A unit may be a currency, or an agent's own, such as "credits". */
function costIn(unit: string | null, named: boolean): Measure {
  const own = (slices: UsageSlice[]): UsageSlice[] => slices.filter(({ currency }) => currency === unit);
  return {
    id: `cost ${unit}`,
    label: named ? `Cost (${unit})` : "Cost",
    amount: (slices) => total(own(slices), ({ cost }) => cost),
    reported: (slices) => total(own(slices), (slice) => slice.turnsWithCost) ?? 0,
    format(amount) {
      // A small cost must not round to nothing.
      const digits =
        amount > 0 && amount < 0.01 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 2 };
      return unit && /^[A-Z]{3}$/.test(unit)
        ? amount.toLocaleString("en", { style: "currency", currency: unit, ...digits })
        : `${amount.toLocaleString("en", digits)} ${unit}`;
    },
  };
}

/** Costs in different units are never added up. */
export function measuresFor(slices: UsageSlice[]): [Measure, ...Measure[]] {
  const units = [...new Set(slices.flatMap(({ currency }) => currency ?? []))];
  const costs =
    units.length > 0 ? units.map((unit) => costIn(unit, units.length > 1)) : [costIn(null, false)];
  return [TOKENS, ...costs, CONTEXT];
}

export function describeAmount(measure: Measure, slices: UsageSlice[]): string {
  const amount = measure.amount(slices);
  if (amount === null) return "Unknown";
  return `${measure.reported(slices) < turnsIn(slices) ? "≥ " : ""}${measure.format(amount)}`;
}

export function groupBy<Slice>(slices: Slice[], keyOf: (slice: Slice) => string): Map<string, Slice[]> {
  const groups = new Map<string, Slice[]>();
  for (const slice of slices) {
    const group = groups.get(keyOf(slice)) ?? [];
    group.push(slice);
    groups.set(keyOf(slice), group);
  }
  return groups;
}

/** The local midnights that begin the last `length` days, oldest first. */
export function lastDays(length: number): Date[] {
  const today = new Date();
  return Array.from(
    { length },
    (_, index) => new Date(today.getFullYear(), today.getMonth(), today.getDate() - length + 1 + index),
  );
}
