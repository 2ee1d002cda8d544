import { fileURLToPath } from "node:url";

export { version as VERSION } from "../../../../package.json";

/** A path in the installed package. Every chunk of the bridge is built into `apps/bridge/dist`. */
export function installedPath(path: string): string {
  return fileURLToPath(new URL(`../../../${path}`, import.meta.url));
}

export const WORKER_SCRIPT = installedPath("packages/plugin-host/dist/worker.cjs");
