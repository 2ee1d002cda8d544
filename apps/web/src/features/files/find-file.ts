import { createSignal } from "solid-js";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";

/** When the user last asked to search the files' text, or 0 while the tree shows. */
export const [searchAsked, setSearchAsked] = createSignal(0);

export function openTextSearch(): void {
  showPanel("files");
  setSearchAsked(performance.now());
}

export function openQuickOpen(threadId: string): void {
  openDialog(() => import("./quick-open.tsx"), { threadId });
}
