import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { ensureChromium } from "./chromium.js";
import { build, install, installAgent } from "./prepare.js";
import { attempt, fail, ROOT, TOOL_ENV } from "./run.js";
import { ensureSandboxTools } from "./sandbox-tools.js";
import { ensureSshTools } from "./sshd.js";

const CACHE = join(ROOT, "node_modules", ".cache", "bench");

/** @returns {Promise<string>} */
async function findTtyd() {
  const named = process.env.TRESTLE_TTYD ?? "ttyd";
  if (await attempt([named, "--version"], { stdio: "ignore" })) return named;
  const prefix = join(CACHE, "ttyd");
  const own = join(prefix, "bin", "ttyd");
  if (
    existsSync(own) ||
    (await attempt(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", "ttyd"]))
  )
    return own;
  return fail(
    "The benchmarks compare with ttyd. Put it or micromamba on the PATH, or name it in TRESTLE_TTYD.",
  );
}

if (process.platform !== "linux") fail("The benchmarks read memory from /proc, so they need Linux.");
await install();
await installAgent("gemini");
await ensureChromium();
await ensureSandboxTools();
await ensureSshTools();
await build();
mkdirSync(CACHE, { recursive: true });
const table = join(CACHE, "table.md");
writeFileSync(table, "| Measure | Trestle | Baseline | Result | At most | |\n|---|---|---|---|---|---|\n");
const env = { ...TOOL_ENV, TRESTLE_TTYD: await findTtyd(), TRESTLE_BENCH_TABLE: table };
const finished = await attempt(
  ["playwright", "test", "--config", "e2e/benchmarks", ...process.argv.slice(2)],
  { env },
);
console.log(
  `\nNode ${process.version}, ${cpus().length} × ${cpus()[0]?.model}\n\n${readFileSync(table, "utf8")}`,
);
process.exitCode = finished ? 0 : 1;
