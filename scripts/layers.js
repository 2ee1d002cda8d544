// Checks the layers, and that no imports form a circle. Given a folder, it reports only what concerns that folder.
import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import { findFaults } from "./layer-rules.js";
import { fail, ROOT } from "./run.js";

/** Still being moved into layers. Their faults show only when they are asked for. */
const NOT_ENFORCED = [
  // The app
  "apps/web",
];

const [folder] = process.argv.slice(2);
if (folder && !existsSync(folder)) fail(`There is no folder "${folder}".`);
const part = folder ? relative(ROOT, resolve(folder)) : "";

const reports = findFaults(ROOT)
  .map(({ summary, imports }) => [summary, ...imports.map(({ from, to }) => `  ${from} imports ${to}`)])
  .map((lines) => lines.join("\n"))
  .filter((report) => (folder ? report.includes(part) : !NOT_ENFORCED.some((name) => report.includes(name))));

if (reports.length > 0) {
  const advice =
    "Move what both sides need into a lower file or folder, or let the lower side emit an event or take a callback.";
  fail([...reports, advice].join("\n\n"));
}
