import { existsSync, readFileSync, statSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { createRequire, Module } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Script } from "node:vm";
import type { BridgeModule } from "@trestle/protocol/environment";

const BRIDGE = join(import.meta.dirname, "../../bridge/dist/bridge.cjs");
/** By then, the functions that a start and its first calls need have been compiled, and are saved too. */
const SAVE_AFTER_MS = 2000;

const require = createRequire(BRIDGE);

export const loadBridge = async (): Promise<BridgeModule> => require(BRIDGE);

/** Loads it from what V8 compiled at an earlier start. Node has a cache of its own for this only from version 22. */
export function loadCachedBridge(cacheFolder: string): BridgeModule & { saveCache(): Promise<void> } {
  const { ctimeMs, ino } = statSync(BRIDGE);
  // V8 refuses another V8's cache, but knows a source only by its length.
  const cacheFile = join(cacheFolder, `bridge-${ino}-${ctimeMs}.v8`);
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(Module.wrap(readFileSync(BRIDGE, "utf8")), { filename: BRIDGE, cachedData });

  // The bridge's lazy chunks require it in turn.
  const bridge = Object.assign(new Module(BRIDGE), { loaded: true });
  require.cache[BRIDGE] = bridge;
  script.runInThisContext()(bridge.exports, require, bridge, BRIDGE, dirname(BRIDGE));

  const save = async (): Promise<void> => {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    await rm(cacheFolder, { recursive: true, force: true });
    await mkdir(cacheFolder);
    await writeFileAtomic(cacheFile, script.createCachedData());
  };
  const saveCache = async (): Promise<void> => {
    await delay(SAVE_AFTER_MS, undefined, { ref: false });
    // Without a cache, the next start is only slower.
    if (script.cachedDataRejected !== false) await save().catch(() => {});
  };
  return { ...bridge.exports, saveCache };
}

/**
 * Left to itself, V8 holds on to tens of megabytes after a burst of work. A change of its flags makes it refuse every
 * code cache, so this has to wait until the cache is saved.
 */
export async function keepHeapSmall(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--optimize-for-size");
}
