import type { PageReport } from "@trestle/protocol/preview";

/** Only a window that holds the preview's pass can frame it, so the parent needs no checking. */
export function report(message: PageReport): void {
  parent.postMessage(message, "*");
}
