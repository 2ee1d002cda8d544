import { expose } from "comlink";
import mermaid from "mermaid";

export type DrawDiagram = (source: string, isDark: boolean) => Promise<string>;

const draw: DrawDiagram = async (source, isDark) => {
  const config = { theme: isDark ? "dark" : "neutral", securityLevel: "strict", htmlLabels: false } as const;
  return (await mermaid.render("diagram", source, { config })).svg;
};

expose(draw);
