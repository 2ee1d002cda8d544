import { existsSync, readFileSync, statSync } from "node:fs";
import { mkdir, readdir, rm } from "node:fs/promises";
import { createRequire, Module } from "node:module";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Script } from "node:vm";
import type { BridgeModule } from "@trestle/protocol/environment";

const BUILT = join(import.meta.dirname, "../../bridge/dist");
const BRIDGE = join(BUILT, "bridge.cjs");
/** By then, the functions that a start and its first calls need have been compiled, and are saved too. */
const SAVE_AFTER_MS = 2000;

const require = createRequire(BRIDGE);

export const loadBridge = async (): Promise<BridgeModule> => require(BRIDGE);

/** Loads it, and later its lazy chunks, from what V8 compiled at an earlier start. Node can do this only from version 22. */
export function loadCachedBridge(cacheFolder: string): BridgeModule & { saveCache(): Promise<void> } {
  const { ctimeMs, ino } = statSync(BRIDGE);
  // V8 refuses another V8's cache, but knows a source only by its length.
  const build = `${ino}-${ctimeMs}.v8`;
  const loaded = new Map<string, { exports: object }>();
  // The chunks that had no cache. Once they are saved, no more caches are read.
  let unsaved: Map<string, Script> | undefined = new Map();

  const load = (name: string): object => {
    if (!name.startsWith("./")) return require(name);
    const known = loaded.get(name);
    if (known) return known.exports;
    const [filename, cacheFile] = [join(BUILT, name), join(cacheFolder, `${name}-${build}`)];
    const cachedData = unsaved && existsSync(cacheFile) ? readFileSync(cacheFile) : undefined;
    // The build is ASCII, and this is the quickest way to read that.
    const script = new Script(Module.wrap(readFileSync(filename, "latin1")), { filename, cachedData });
    if (script.cachedDataRejected !== false) unsaved?.set(cacheFile, script);
    const chunk = { exports: {} };
    loaded.set(name, chunk);
    script.runInThisContext()(chunk.exports, Object.assign(load, require), chunk, filename, BUILT);
    return chunk.exports;
  };

  const save = async (scripts: Map<string, Script>): Promise<void> => {
    const { default: writeFileAtomic } = await import("write-file-atomic");
    await mkdir(cacheFolder, { recursive: true });
    for (const name of await readdir(cacheFolder))
      if (!name.endsWith(build)) await rm(join(cacheFolder, name));
    await Promise.all([...scripts].map(([file, script]) => writeFileAtomic(file, script.createCachedData())));
  };
  const saveCache = async (): Promise<void> => {
    await delay(SAVE_AFTER_MS, undefined, { ref: false });
    // Without a cache, the next start is only slower.
    if (unsaved?.size) await save(unsaved).catch(() => {});
    unsaved = undefined;
  };
  return { ...(load("./bridge.cjs") as BridgeModule), saveCache };
}

/**
 * Left to itself, V8 holds on to tens of megabytes after a burst of work. A change of its flags makes it refuse every
 * code cache, so this has to wait until the cache is saved.
 */
export async function keepHeapSmall(): Promise<void> {
  (await import("node:v8")).setFlagsFromString("--optimize-for-size");
}
