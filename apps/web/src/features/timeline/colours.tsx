import Anser from "anser";
import type { JSX } from "solid-js";
import { withFileLinks } from "../files/open-file.tsx";

// The theme's own colours, since a terminal's would be unreadable in one scheme or the other.
const COLOURS: Record<string, string> = {
  red: "var(--destructive-foreground)",
  green: "var(--success-foreground)",
  yellow: "var(--warning-foreground)",
  blue: "var(--info-foreground)",
  cyan: "var(--info-foreground)",
  magenta: "var(--syntax-keyword)",
  "bright-black": "var(--muted-foreground)",
};

function colourOf(name: string | null, exact: string | null): string | undefined {
  const plain = name?.replace("ansi-", "") ?? "";
  const rgb =
    plain === "truecolor"
      ? exact
      : plain.startsWith("palette-") && Anser.ansiToJson(`\u001b[38;5;${plain.slice(8)}m.`).at(-1)?.fg;
  return rgb
    ? `color-mix(in oklab, rgb(${rgb}) 60%, var(--foreground))`
    : (COLOURS[plain] ?? COLOURS[plain.replace("bright-", "")]);
}

export function drawColours(text: string): JSX.Element {
  return Anser.ansiToJson(text, { use_classes: true, remove_empty: true }).map((piece) => {
    const { content, fg, fg_truecolor, bg, bg_truecolor, decorations } = piece;
    const background = colourOf(bg, bg_truecolor);
    const style = {
      color:
        colourOf(fg, fg_truecolor) ?? (decorations.includes("dim") ? "var(--muted-foreground)" : undefined),
      background: background && `color-mix(in srgb, ${background} 18%, transparent)`,
      "font-weight": decorations.includes("bold") ? 600 : undefined,
    };
    return Object.values(style).some(Boolean) ? (
      <span style={style}>{withFileLinks(content)}</span>
    ) : (
      withFileLinks(content)
    );
  });
}
