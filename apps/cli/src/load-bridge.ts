import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { createRequire, Module } from "node:module";
import { dirname, join } from "node:path";
import { Script } from "node:vm";
import type { BridgeModule } from "@trestle/protocol/environment";

const BRIDGE = join(import.meta.dirname, "../../bridge/dist/bridge.cjs");
/** By then, the functions that a start and its first calls need have been compiled, and are saved too. */
const SAVE_AFTER_MS = 2000;

const require = createRequire(BRIDGE);

export const loadBridge = async (): Promise<BridgeModule> => require(BRIDGE);

/** Loads it from what V8 compiled at an earlier start. Node has a cache of its own for this only from version 22. */
export function loadCachedBridge(cacheFolder: string): BridgeModule & { saveCache(): void } {
  const source = readFileSync(BRIDGE);
  // V8 refuses another V8's cache, but knows a source only by its length.
  const cacheFile = join(cacheFolder, `bridge-${createHash("sha1").update(source).digest("hex")}.v8`);
  const cachedData = existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
  const script = new Script(Module.wrap(source.toString()), { filename: BRIDGE, cachedData });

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
  const saveCache = (): void => {
    if (script.cachedDataRejected === false) return;
    // Without a cache, the next start is only slower.
    setTimeout(() => save().catch(() => {}), SAVE_AFTER_MS).unref();
  };
  return { ...bridge.exports, saveCache };
}
