import { defineConfig, type Plugin } from "vite";

// A frame with no origin gets nothing from the browser's cache, and there is one of these for each row of the
// sidebar. So the runtime is inside its document, which then needs no network at all.
const asDocument: Plugin = {
  name: "as-document",
  generateBundle(_, bundle) {
    const script = bundle["planeai.js"];
    if (script?.type !== "chunk") return this.error("The runtime was not built as one script.");
    delete bundle["planeai.js"];
    const head = `<meta charset="utf-8"><title>Plugin</title><script type="module">${script.code}</script>`;
    const source = `<!doctype html><html lang="en"><head>${head}</head><body></body></html>`;
    this.emitFile({ type: "asset", fileName: "planeai.html", source });
  },
};

export default defineConfig({
  plugins: [asDocument],
  build: {
    target: "es2022",
    emptyOutDir: false,
    modulePreload: false,
    reportCompressedSize: false,
    rolldownOptions: { input: "src/planeai/main.ts", output: { entryFileNames: "planeai.js" } },
  },
});
