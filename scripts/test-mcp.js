import { join } from "node:path";
import { loopbackOnly } from "./isolation.js";
import { build, install } from "./prepare.js";
import { fail, ROOT, run } from "./run.js";

if (Number.parseInt(process.versions.node, 10) < 24)
  fail(`The MCP conformance suite needs Node 24 or later, and this is ${process.version}.`);

const folder = join(ROOT, "e2e", "conformance");
await install();
await install(folder, "Installing the MCP conformance suite.");
await build();
await run([...(await loopbackOnly()), "vitest", "run", "--root", folder]);
