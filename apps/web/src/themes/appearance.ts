import { createEffect, createSignal } from "solid-js";
import { matchesMedia } from "../ui/media.ts";

export const APPEARANCES = ["system", "light", "dark"] as const;
export type Appearance = (typeof APPEARANCES)[number];

// In localStorage, because the page's first script has to read it without waiting.
const STORAGE_KEY = "appearance";

const readStored = (): Appearance =>
  APPEARANCES.find((name) => name === localStorage.getItem(STORAGE_KEY)) ?? "system";
const [appearance, setCurrent] = createSignal(readStored());
const systemIsDark = matchesMedia("(prefers-color-scheme: dark)");

export { appearance };

export const isDark = (): boolean => (appearance() === "system" ? systemIsDark() : appearance() === "dark");

export function setAppearance(choice: Appearance): void {
  localStorage.setItem(STORAGE_KEY, choice);
  setCurrent(choice);
}

export function applyAppearance(): void {
  window.addEventListener("storage", () => setCurrent(readStored()));
  createEffect(() => document.documentElement.classList.toggle("dark", isDark()));
}
