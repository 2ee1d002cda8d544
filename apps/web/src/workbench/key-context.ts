import { isOpen } from "./layout.ts";
import { threadInAddress } from "./thread-scope.ts";

const region = (name: string): string => `[data-t3-region="${name}"]`;
/** In the drawer, in the right panel or in an agent's place. */
const TERMINAL = "[data-terminal]";
const isShown = (selector: string): boolean =>
  [...document.querySelectorAll(selector)].some((element) => element.getClientRects().length > 0);
const hasFocus = (selector: string): boolean => Boolean(document.activeElement?.closest(selector));

/** The names that a `when` clause can use. They are read from the page when a key is pressed. */
export const KEY_CONTEXT = new Map<string, () => boolean>([
  ["terminalFocus", () => hasFocus(TERMINAL)],
  ["terminalOpen", () => isShown(TERMINAL)],
  ["composerFocus", () => hasFocus(region("composer"))],
  ["inputFocus", () => hasFocus("input, textarea, select, [contenteditable]")],
  ["pluginFocus", () => hasFocus("iframe")],
  ["threadOpen", () => threadInAddress() !== undefined],
  ["sidebarOpen", () => isOpen("sidebar")],
  ["panelFocus", () => hasFocus(region("right-panel"))],
  ["panelOpen", () => isShown(region("right-panel"))],
]);

export function contextHolds(name: string): boolean {
  return KEY_CONTEXT.get(name)?.() ?? false;
}
