// npm's `prepare` step, which is all that it runs before it packs a folder or a git URL.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build, install } from "./prepare.js";
import { ROOT, TOOL_ENV } from "./run.js";

// npm hands the flags of "npm install --global" down, where they would aim this folder's own install elsewhere.
for (const name of ["global", "location", "prefix", "dry_run"]) delete TOOL_ENV[`npm_config_${name}`];
if (!existsSync(join(ROOT, "node_modules", "turbo"))) await install();
await build();
