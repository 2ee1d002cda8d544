import { openDialog } from "../../workbench/dialog-host.tsx";

export function openPalette(): void {
  openDialog(() => import("./palette.tsx"), {});
}
