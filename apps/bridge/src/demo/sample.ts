export const TOUR_PROMPT = "Splitting a bill loses a cent. Find out why and fix it.";

export const SAMPLE_SOURCE = "src/split.js";

export const FAULTY_LINES = `  const share = Math.round(cents / people);
  return Array.from({ length: people }, () => share);`;

export const FIXED_LINES = `  const share = Math.floor(cents / people);
  const leftover = cents % people;
  return Array.from({ length: people }, (_, index) => share + (index < leftover ? 1 : 0));`;

/** The demo's repository: a small program with one real fault, and a check that shows it. */
export const SAMPLE_FILES: Record<string, string> = {
  "README.md": "# Tip jar\n\nSplits a bill between friends. Check it with `node check.js`.\n",
  "package.json": `${JSON.stringify({ name: "tip-jar", private: true, type: "module" }, null, 2)}\n`,
  [SAMPLE_SOURCE]: `/** Each person's share of a bill, in cents. */
export function split(cents, people) {
${FAULTY_LINES}
}
`,
  "check.js": `import { split } from "./src/split.js";

for (const [cents, people] of [[900, 3], [1000, 3], [2000, 7]]) {
  const shares = split(cents, people);
  const adds = shares.reduce((sum, share) => sum + share) === cents;
  console.log(adds ? "ok  " : "FAIL", cents, "=", shares.join(" + "));
  if (!adds) process.exitCode = 1;
}
`,
};
