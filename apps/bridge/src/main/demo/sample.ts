import type { NewTask } from "@trestle/protocol/task";

export const TOUR_PROMPT = "Splitting a bill loses a cent. Find out why and fix it.";

export const TOUR_TASK = "TJ-2";

/** In the order that gives them the keys TJ-1 to TJ-7. */
export const SAMPLE_TASKS: Omit<NewTask, "projectId">[] = [
  { title: "Split a bill evenly", status: "done", tags: ["feature"] },
  { title: "Splitting a bill loses a cent", description: TOUR_PROMPT, priority: 5, tags: ["bug"] },
  { title: "Explain the rounding in the README", priority: 2, tags: ["docs"], blockedBy: [TOUR_TASK] },
  {
    title: "Add a tip before splitting",
    description:
      "`split` should take a tip in percent.\n\n- Round the tip **up** to a whole cent\n- No tip by default",
    priority: 3,
    tags: ["feature"],
  },
  { title: "Agree on how a tip is rounded", status: "in_review", parentKey: "TJ-4" },
  { title: "Cover tips in check.js", parentKey: "TJ-4", tags: ["tests"] },
  {
    title: "Refuse a party of zero",
    description: "`split(900, 0)` should throw.",
    priority: 4,
    tags: ["bug"],
  },
];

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
  "index.html": `<!doctype html>
<title>Tip jar</title>
<body style="font: 16px system-ui; margin: 2rem">
  <h1>Tip jar</h1>
  <p><label>Bill in cents <input id="cents" type="number" value="1000" /></label></p>
  <p><label>People <input id="people" type="number" value="3" min="1" /></label></p>
  <button id="split">Split</button> <output id="shares"></output>
  <script type="module">
    import { split } from "./src/split.js";
    document.querySelector("#split").onclick = () =>
      (shares.value = split(cents.valueAsNumber, people.valueAsNumber).join(" + "));
  </script>
</body>
`,
  "serve.js": `import { readFileSync } from "node:fs";
import { createServer } from "node:http";

createServer(({ url }, response) => {
  const [path, type] = url === "/src/split.js" ? ["src/split.js", "text/javascript"] : ["index.html", "text/html"];
  response.writeHead(200, { "content-type": type }).end(readFileSync(path));
}).listen(process.env.TRESTLE_PORT, "127.0.0.1", () => console.log("The tip jar is open."));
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
