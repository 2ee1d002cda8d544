import type { ValueStore } from "./workbench.ts";

/** For a test of one plugin. */
export function memoryStorage(values = new Map<string, string>()): ValueStore {
  return {
    get: (_, key) => values.get(key) ?? null,
    set: (_, key, json) => void values.set(key, json),
    delete: (_, key) => void values.delete(key),
    keys: (_, prefix) => [...values.keys()].filter((key) => key.startsWith(prefix)).sort(),
    clear: () => values.clear(),
  };
}
