import { run } from "./run.js";

/**
 * All that can be told from the code without running it. The type checker needs a build.
 * @returns {Promise<void>}
 */
export async function runStaticChecks() {
  await run(["biome", "ci", "--error-on-warnings"]);
  await run(["node", "scripts/layers.js"]);
  await run(["knip", "--no-progress"]);
  await run(["turbo", "run", "typecheck", "--output-logs=errors-only"]);
  await run(["tsc", "--project", "scripts"]);
}
