import tokens from "@trestle/design/tokens.css?raw";
import type { FrameLook } from "@trestle/protocol/frames";
import { activeTheme, isDark } from "../../../workbench/appearance.ts";
import { trackLook } from "../../../workbench/look.ts";

const PROPERTIES = [...new Set(tokens.match(/--[a-z-]+(?=:)/g)), "color", "font-family"];

/** Read off the page, so that a theme and any plugin's rule on a region reach the frame alike. Reactive. */
export function lookAt(place: Element): FrameLook {
  trackLook();
  const computed = getComputedStyle(place.isConnected ? place : document.body);
  return {
    dark: isDark(),
    themeId: activeTheme()?.id ?? "default",
    style: Object.fromEntries(PROPERTIES.map((name) => [name, computed.getPropertyValue(name)])),
  };
}
