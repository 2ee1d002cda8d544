import type { FrameLook } from "@trestle/protocol/frames";

/** In place, so that a theme change costs the plugin none of its state. */
export function setLook({ dark, themeId, style }: FrameLook): void {
  const root = document.documentElement;
  root.classList.toggle("dark", dark);
  root.dataset.themeId = themeId;
  // A frame whose scheme differs from the page's is painted opaque.
  root.style.colorScheme = dark ? "dark" : "light";
  for (const [name, value] of Object.entries(style)) root.style.setProperty(name, value);
}
