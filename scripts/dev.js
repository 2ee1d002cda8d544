// Vite serves the app with hot reload, and passes everything else to a bridge that restarts when it is rebuilt.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { build, install } from "./prepare.js";
import { ROOT, TOOL_ENV } from "./run.js";

const APP_PORT = 5173;
const BRIDGE_PORT = 4748;

await install();
await build();

const { createServer } = await import("vite");
const bridgeUrl = `http://127.0.0.1:${BRIDGE_PORT}`;
const app = await createServer({
  root: join(ROOT, "apps", "web"),
  base: "/",
  server: {
    host: "127.0.0.1",
    port: APP_PORT,
    strictPort: true,
    proxy: { "^/(trpc|api|mcp|frame)\\b": { target: bridgeUrl, ws: true } },
  },
});
await app.listen();

const builder = spawn("turbo", ["watch", "build", "--filter=!@trestle/web", "--output-logs=errors-only"], {
  cwd: ROOT,
  env: TOOL_ENV,
  stdio: ["ignore", "ignore", "inherit"],
});

const home = process.env.TRESTLE_HOME ?? join(ROOT, ".dev-home");
const flags = [
  "--home",
  home,
  "--port",
  `${BRIDGE_PORT}`,
  "--public-url",
  `http://127.0.0.1:${APP_PORT}`,
  "--no-open",
];
const watch = ["--watch-path", join(ROOT, "apps", "bridge", "dist"), "--watch-preserve-output"];
const bridge = spawn(
  process.execPath,
  [...watch, "apps/cli/dist/trestle.js", "serve", ...flags, ...process.argv.slice(2)],
  {
    cwd: ROOT,
    stdio: "inherit",
  },
);

for (const signal of ["SIGINT", "SIGTERM"]) {
  process.once(signal, () => {
    builder.kill();
    bridge.kill();
    void app.close();
  });
}
