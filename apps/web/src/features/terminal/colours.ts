import type { ISearchDecorationOptions } from "@xterm/addon-search";
import type { ITheme } from "@xterm/xterm";

const ON_LIGHT: ITheme = {
  black: "#1b1d22",
  red: "#c22b35",
  green: "#1a7f41",
  yellow: "#966000",
  blue: "#2f5fd0",
  magenta: "#8a3ab9",
  cyan: "#0d7887",
  white: "#d3d5db",
  brightBlack: "#676c78",
  brightRed: "#d6323c",
  brightGreen: "#24974f",
  brightYellow: "#b87400",
  brightBlue: "#3b78db",
  brightMagenta: "#a352d6",
  brightCyan: "#1392a3",
  brightWhite: "#f4f5f7",
};

const ON_DARK: ITheme = {
  black: "#26282e",
  red: "#f2686f",
  green: "#4fc47e",
  yellow: "#e5b04a",
  blue: "#6c9ef5",
  magenta: "#c48af0",
  cyan: "#4cc2d1",
  white: "#cdd0d7",
  brightBlack: "#7d828e",
  brightRed: "#ff8b90",
  brightGreen: "#78dba0",
  brightYellow: "#f5ca75",
  brightBlue: "#96b9ff",
  brightMagenta: "#d9adf9",
  brightCyan: "#7fdbe6",
  brightWhite: "#f7f8fa",
};

export interface Colours {
  theme: ITheme & { foreground: string; background: string };
  matches: ISearchDecorationOptions;
}

/** Read on the terminal's own element, so that a variable set on a region counts. */
export function readColours(element: HTMLElement): Colours {
  const style = getComputedStyle(element);
  const pixel = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

  /** xterm.js takes only some of CSS's colours, so each is painted over the background and read back as hex. */
  const paint = (variable: string, opacity = 1): string => {
    if (!pixel) return style.getPropertyValue(variable);
    for (const [layer, name] of ["--background", "--terminal-background", variable].entries()) {
      pixel.globalAlpha = layer === 2 ? opacity : 1;
      pixel.fillStyle = style.getPropertyValue(name);
      pixel.fillRect(0, 0, 1, 1);
    }
    const channels = [...pixel.getImageData(0, 0, 1, 1).data.slice(0, 3)];
    return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
  };

  const background = paint("--terminal-background", 0);
  const match = paint("--app-theme-search-match-background");
  const currentMatch = paint("--app-theme-search-match-active-background");
  // Green carries most of a colour's brightness.
  const isLight = Number.parseInt(background.slice(3, 5), 16) > 127;
  return {
    theme: {
      ...(isLight ? ON_LIGHT : ON_DARK),
      background,
      foreground: paint("--terminal-foreground"),
      cursor: paint("--terminal-cursor"),
      cursorAccent: background,
      scrollbarSliderBackground: paint("--app-theme-terminal-scrollbar"),
      scrollbarSliderHoverBackground: paint("--app-theme-terminal-scrollbar-hover"),
      scrollbarSliderActiveBackground: paint("--app-theme-terminal-scrollbar-hover"),
      selectionBackground: paint("--terminal-selection-background"),
    },
    matches: {
      matchBackground: match,
      matchOverviewRuler: match,
      activeMatchBackground: currentMatch,
      activeMatchBorder: paint("--warning"),
      activeMatchColorOverviewRuler: currentMatch,
    },
  };
}
