// Checks the layers, and that no imports form a circle.
import { findFaults } from "./layer-rules.js";
import { fail, ROOT } from "./run.js";

const reports = findFaults(ROOT).map(({ summary, imports }) =>
  [summary, ...imports.map(({ from, to }) => `  ${from} imports ${to}`)].join("\n"),
);

if (reports.length > 0) {
  const advice =
    "Move what both sides need into a lower file or folder, or let the lower side emit an event or take a callback.";
  fail([...reports, advice].join("\n\n"));
}
