import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build, install } from "./prepare.js";
import { ROOT } from "./run.js";

await install();
await build();

// npm runs scripts in the package's folder, but relative paths in flags are the user's.
process.chdir(process.env.INIT_CWD ?? ROOT);
// Agents inherit this environment, and npm's variables would aim their own npm at Trestle's folder.
for (const name of Object.keys(process.env)) if (/^npm_|^INIT_CWD$/.test(name)) delete process.env[name];
process.env.PATH = process.env.PATH?.split(":")
  .filter((folder) => !/node_modules\/\.bin$|node-gyp-bin$/.test(folder))
  .join(":");

const entry = join(ROOT, "apps", "cli", "dist", "trestle.js");
process.argv[1] = entry;
await import(pathToFileURL(entry).href);
