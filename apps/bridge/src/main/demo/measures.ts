/** The demo's second repository. Its check passes from the start, so that work can be compared and landed in it. */
export const MEASURES_FILES: Record<string, string> = {
  "README.md": "# Measures\n\nConverts lengths.\n",
  "package.json": `${JSON.stringify({ name: "measures", private: true, type: "module" }, null, 2)}\n`,
  "units.js": "export const METRES = {\n  metre: 1,\n};\n",
  "convert.js": `import { METRES } from "./units.js";

export function convert(amount, from, to) {
  return (amount * METRES[from]) / METRES[to];
}
`,
  "check.js": `import { convert } from "./convert.js";
import { METRES } from "./units.js";

for (const unit of Object.keys(METRES)) {
  const holds = convert(2, unit, unit) === 2;
  console.log(holds ? "ok  " : "FAIL", unit);
  if (!holds) process.exitCode = 1;
}
`,
};

interface Edit {
  path: string;
  from: string;
  to: string;
  answer: string;
}

const addUnit = (line: string): Edit => ({
  path: "units.js",
  from: "};",
  to: `  ${line},\n};`,
  answer: `Added \`${line}\`.`,
});

const FORMULA = "(amount * METRES[from]) / METRES[to]";

export const ATTEMPT_PROMPT = "Round the result to two decimals";

/** The first two change the same lines, so the second goes back to its agent. */
export const QUEUED_PROMPTS = ["Add miles", "Add feet", "Say how to run the check"] as const;

/** What the scripted agents do for each prompt. Where there are two edits, the second agent makes the second. */
export const EDITS = new Map<string, [Edit, Edit?]>([
  [QUEUED_PROMPTS[0], [addUnit("mile: 1609.344")]],
  [QUEUED_PROMPTS[1], [addUnit("foot: 0.3048")]],
  [
    QUEUED_PROMPTS[2],
    [
      {
        path: "README.md",
        from: "lengths.",
        to: "lengths. Check it with `node check.js`.",
        answer: "The README says so now.",
      },
    ],
  ],
  [
    ATTEMPT_PROMPT,
    [
      {
        path: "convert.js",
        from: FORMULA,
        to: `Math.round((${FORMULA}) * 100) / 100`,
        answer: "I used `Math.round`, so the result is still a number.",
      },
      {
        path: "convert.js",
        from: FORMULA,
        to: `(${FORMULA}).toFixed(2)`,
        answer: "`toFixed(2)` does it in one call.",
      },
    ],
  ],
]);
