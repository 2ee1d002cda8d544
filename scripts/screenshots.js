// Retakes the pictures in docs/images from the demo.
import { ensureChromium } from "./chromium.js";
import { loopbackOnly } from "./isolation.js";
import { build, install } from "./prepare.js";
import { run, TOOL_ENV } from "./run.js";

await install();
await ensureChromium();
await build();
await run([...(await loopbackOnly()), "playwright", "test", "--config", "e2e/screenshots"], {
  env: TOOL_ENV,
});
