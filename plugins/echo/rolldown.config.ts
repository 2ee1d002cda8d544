import { chmod } from "node:fs/promises";
import { defineConfig } from "rolldown";

const SIDECAR = "dist/sidecar.cjs";

// One file each: a package carries no node_modules, and a frame loads nothing but its entrypoint.
export default defineConfig([
  {
    input: "src/sidecar/main.ts",
    platform: "node",
    output: { file: SIDECAR, format: "cjs", banner: "#!/usr/bin/env node" },
    plugins: [{ name: "executable", writeBundle: () => chmod(SIDECAR, 0o755) }],
  },
  { input: "src/ui/main.ts", output: { file: "dist/ui.js", format: "esm" } },
]);
