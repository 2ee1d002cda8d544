import satisfies from "semver/functions/satisfies.js";

/** The T3 Code release whose plugin API this host provides. */
export const T3_VERSION = "0.1.7";

const COMPARATOR = /^(\^|>=|>|<=|<|=)?v?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?$/;

/** Null if the text is no range. The grammar is narrower than npm's, and a missing number is 0, not "any". */
export function rangeAllows(range: string, version: string): boolean | null {
  const alternatives = range.split("||").map((text) => text.trim().split(/\s+/).map(normalize));
  if (alternatives.flat().includes(null)) return null;
  return alternatives.some((comparators) => satisfies(version, comparators.join(" ")));
}

function normalize(comparator: string): string | null {
  const match = COMPARATOR.exec(comparator);
  if (!match) return null;
  const [, operator = "=", ...numbers] = match;
  return operator + numbers.map((number) => Number(number ?? 0)).join(".");
}
