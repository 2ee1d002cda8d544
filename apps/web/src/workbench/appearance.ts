import type { Scheme, Theme } from "@trestle/protocol/plugin";
import { createEffect, createSignal } from "solid-js";
import { matchesMedia } from "../ui/media.ts";
import { lookChanged } from "./look.ts";
import { IS_SAFE_MODE } from "./safe-mode.ts";

export const APPEARANCES = ["system", "light", "dark"] as const;
export type Appearance = (typeof APPEARANCES)[number];

/** A theme as the page's first script needs it. That script cannot wait, so all of this is in localStorage. */
interface Paint {
  id: string;
  css: string;
  /** Set for a theme that has only one scheme. */
  scheme: Scheme | null;
  sidebarArtwork: boolean;
}

const readAppearance = (): Appearance =>
  APPEARANCES.find((name) => name === localStorage.getItem("appearance")) ?? "system";

const [appearance, setCurrentAppearance] = createSignal(readAppearance());
const [themeId, setCurrentThemeId] = createSignal(localStorage.getItem("theme"));
const [published, setPublished] = createSignal({ themes: [] as Theme[], isComplete: false });
const [paint, setPaint] = createSignal<Paint | null>(
  IS_SAFE_MODE ? null : JSON.parse(localStorage.getItem("theme-paint") ?? "null"),
);
const readTextScale = (): number => Number(localStorage.getItem("text-scale")) || 1;
const [textScale, setCurrentTextScale] = createSignal(readTextScale());
const systemIsDark = matchesMedia("(prefers-color-scheme: dark)");

export { appearance, paint as activeTheme, textScale };

export const themes = (): Theme[] => published().themes;

/** Until the list is complete, the theme that painted the first frame stays on even if it is missing. */
export function publishThemes(all: Theme[], isComplete: boolean): void {
  setPublished({ themes: all, isComplete });
}

export const preferredScheme = (): Scheme => {
  const choice = appearance();
  return choice === "system" ? (systemIsDark() ? "dark" : "light") : choice;
};

export const isDark = (): boolean => (paint()?.scheme ?? preferredScheme()) === "dark";

export function setAppearance(choice: Appearance): void {
  localStorage.setItem("appearance", choice);
  setCurrentAppearance(choice);
}

export function setTextScale(scale: number): void {
  localStorage.setItem("text-scale", `${scale}`);
  setCurrentTextScale(scale);
}

/** The choice outlasts its plugin being off, so the theme returns with it. */
export function chooseTheme(id: string | null): void {
  remember("theme", id);
  setCurrentThemeId(id);
}

export function applyAppearance(): void {
  window.addEventListener("storage", () => {
    setCurrentAppearance(readAppearance());
    setCurrentThemeId(localStorage.getItem("theme"));
    setCurrentTextScale(readTextScale());
  });
  createEffect(() => {
    const theme = themes().find(({ id }) => id === themeId());
    if (!theme && themeId() && !published().isComplete) return;
    const latest = theme ? paintOf(theme) : null;
    setPaint(latest);
    remember("theme-paint", latest && JSON.stringify(latest));
  });
  createEffect(() => {
    const root = document.documentElement;
    root.classList.toggle("dark", isDark());
    root.style.setProperty("--text-scale", `${textScale()}`);
    root.dataset.themeId = paint()?.id ?? "default";
    document.getElementById("theme")?.replaceChildren(paint()?.css ?? "");
    lookChanged();
  });
}

function paintOf({ id, appearance, variables, sidebarArtwork }: Theme): Paint {
  // With no specificity, so that a plugin's `:root` rule wins.
  const rule = (selector: string, values: Record<string, string> = {}): string =>
    `:where(${selector}){${Object.entries(values)
      .map(([name, value]) => `${name}:${value}`)
      .join(";")}}`;
  const css = rule(":root:not(.dark)", variables.light) + rule(":root.dark", variables.dark);
  return { id, css, scheme: variables.light && variables.dark ? null : appearance, sidebarArtwork };
}

function remember(key: string, value: string | null): void {
  if (value === null) localStorage.removeItem(key);
  else localStorage.setItem(key, value);
}
