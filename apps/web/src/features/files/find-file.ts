import { openDialog } from "../../workbench/dialog-host.tsx";

export function openQuickOpen(threadId: string): void {
  openDialog(() => import("./quick-open.tsx"), { threadId });
}
