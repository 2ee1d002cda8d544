import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "rolldown";

const LIBRARY_FILES = [
  "LICENSE",
  "vendor/java-proxy-agent/srt-proxy-agent.jar",
  "vendor/seccomp/arm64/apply-seccomp",
  "vendor/seccomp/x64/apply-seccomp",
];

function copyLibraryFiles(): void {
  const library = new URL("..", import.meta.resolve("@anthropic-ai/sandbox-runtime"));
  for (const path of LIBRARY_FILES)
    cpSync(fileURLToPath(new URL(path, library)), `dist/sandbox-runtime/${path}`);
}

export default defineConfig({
  input: {
    warden: "src/warden/main.ts",
    "command-line": "src/warden/command-line.ts",
    inside: "src/inside/main.ts",
    "node-proxy": "src/inside/node-proxy.ts",
  },
  platform: "node",
  external: ["@lydell/node-pty"],
  plugins: [{ name: "library-files", writeBundle: copyLibraryFiles }],
  output: {
    dir: "dist",
    format: "cjs",
    cleanDir: true,
    // Reading the library's text is a good part of a sandbox's start.
    minify: true,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
    dynamicImportInCjs: false,
  },
});
