import { resolve } from "node:path";
import type { Plugin } from "vite";

export const lightIcons: Plugin = {
  name: "light-icons",
  enforce: "pre",
  resolveId: (source, importer) =>
    source === "../Icon" && importer?.includes("/lucide-solid/")
      ? resolve(import.meta.dirname, "src/ui/icon.tsx")
      : null,
};

/** On a thread's address, the page asks for that view's files at once, and not only when the entry script has run. */
export const earlyThreadPage: Plugin = {
  name: "early-thread-page",
  apply: "build",
  transformIndexHtml(html, { bundle = {} }) {
    const chunks = Object.values(bundle).filter((file) => file.type === "chunk");
    const needed = new Set(chunks.filter(({ name }) => name === "thread-page"));
    for (const { imports } of needed)
      for (const chunk of chunks) if (!chunk.isEntry && imports.includes(chunk.fileName)) needed.add(chunk);
    const links = [...needed].flatMap(({ fileName, viteMetadata }) => [
      { rel: "modulepreload", href: fileName },
      ...[...(viteMetadata?.importedCss ?? [])].map((href) => ({ rel: "preload", as: "style", href })),
    ]);
    const script = `if (location.pathname.includes("/threads/")) for (const link of ${JSON.stringify(links)})
      document.head.append(Object.assign(document.createElement("link"), { crossOrigin: "", ...link }));`;
    return html.replace("</title>", () => `</title>\n    <script>${script}</script>`);
  },
};
