// The test helpers and the JSON Schemas are built from the host's own sources, so that they cannot drift from it.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { build } from "rolldown";
import manifest from "./package.json" with { type: "json" };

const run = (command, ...args) => execFileSync(command, args, { stdio: "inherit" });
const forNode = { platform: "node", resolve: { mainFields: ["module", "main"] } };

rmSync("dist", { recursive: true, force: true });

// Apart, so that no entry for the browser shares a chunk with one for Node.
for (const entry of Object.values(manifest.exports).filter((entry) => entry.default)) {
  await build({
    ...forNode,
    input: entry["trestle-source"],
    // Effect's "use client" means nothing here.
    checks: { moduleLevelDirective: false },
    external: [/^react(-dom)?(\/|$)/],
    transform: { define: { __filename: "import.meta.filename" } },
    output: { dir: "dist", codeSplitting: false, comments: { jsdoc: false } },
  });
}
run("tsc", "--project", "tsconfig.contract.json");
run("tsc", "--project", "tsconfig.build.json");

await build({
  ...forNode,
  input: "../plugin-host/src/formats/json-schemas.ts",
  output: { file: "dist/schemas.js" },
});
const { JSON_SCHEMAS } = await import("./dist/schemas.js");
rmSync("dist/schemas.js");
mkdirSync("dist/schemas");
for (const [name, schema] of Object.entries(JSON_SCHEMAS))
  writeFileSync(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);

// "trestle plugin new" gives each new plugin a copy of this.
run("npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", "dist");
