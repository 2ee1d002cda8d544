import { defineConfig } from "rolldown";

export default defineConfig({
  input: { trestle: "src/main.ts" },
  platform: "node",
  // `open` runs a script that lies beside it, so it cannot be bundled.
  external: ["open", "bufferutil", "utf-8-validate"],
  // A schema that nothing uses can go, and zod with it.
  treeshake: { manualPureFunctions: ["z"] },
  // CommonJS, because setting up Node's ES module loader would slow every start.
  output: {
    dir: "dist",
    format: "cjs",
    strict: true,
    charset: "ascii",
    // Reading its own text is a good part of a command's time.
    minify: true,
    cleanDir: true,
  },
  plugins: [
    {
      name: "declare-commonjs",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "package.json", source: '{ "type": "commonjs" }\n' });
      },
    },
  ],
});
