import { createSignal } from "solid-js";
import { createStore, unwrap } from "solid-js/store";
import { browserStore } from "../client/browser-store.ts";
import { isNarrow } from "../ui/media.ts";

interface Layout {
  sidebarOpen: boolean;
  sidebarWidth: number;
  panelOpen: boolean;
  /** Until the user drags it, it is this usual one, and Changes and Files take more. */
  panelWidth: number;
  panelTab: string;
  drawerHeight: number;
  terminalScreenReader: boolean;
  /** For the tab of a plugin that has not loaded yet. */
  panelTitle: string;
  collapsedProjects: string[];
}

export const USUAL_PANEL_WIDTH = 320;

const KEY = ["layout"];

const [layout, setLayout] = createStore<Layout>({
  sidebarOpen: true,
  sidebarWidth: 260,
  panelOpen: true,
  panelWidth: USUAL_PANEL_WIDTH,
  panelTab: "details",
  drawerHeight: 280,
  terminalScreenReader: false,
  panelTitle: "",
  collapsedProjects: [],
});

/** On a narrow screen the sidebar or the panel covers the page, so neither is remembered as open. */
const [sheet, setSheet] = createSignal<"sidebar" | "panel" | null>(null);

export { layout };

export async function loadLayout(): Promise<void> {
  setLayout((await browserStore.get<Partial<Layout>>(KEY)) ?? { panelOpen: innerWidth >= 1200 });
}

export function changeLayout(change: Partial<Layout>): void {
  setLayout(change);
  browserStore.remember(KEY, unwrap(layout));
}

export function isOpen(area: "sidebar" | "panel"): boolean {
  return isNarrow() ? sheet() === area : layout[`${area}Open`];
}

export function setOpen(area: "sidebar" | "panel", open: boolean): void {
  if (isNarrow()) setSheet(open ? area : null);
  else changeLayout({ [`${area}Open`]: open });
}

export function closeSheet(): void {
  setSheet(null);
}
