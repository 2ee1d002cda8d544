import { ensureChromium } from "./chromium.js";
import { build, install } from "./prepare.js";
import { run } from "./run.js";

await install();
await ensureChromium();
await build();
await run(["playwright", "test", "--config", "e2e/package"]);
