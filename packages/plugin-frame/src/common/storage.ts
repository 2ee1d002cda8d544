import { STORAGE_CHARACTERS, type StorageChange } from "@trestle/protocol/frames";
import type { CommonApp } from "./app.ts";

/** A frame with no origin has no storage, so the app keeps it. Returns the way to take in changes from there. */
export function installStorage(app: CommonApp): (changes: StorageChange[]) => void {
  // Only the last write to a key is sent, so a loop of writes is one message.
  const unsent = new Map<string | null, string | null>();
  const local = createStorage(([key, value]) => {
    if (unsent.size === 0) queueMicrotask(send);
    if (key === null) unsent.clear();
    unsent.set(key, value);
  });
  const send = (): void => {
    app.store([...unsent]).catch(console.error);
    unsent.clear();
  };
  Object.defineProperties(window, {
    localStorage: { value: local.storage },
    sessionStorage: { value: createStorage(() => {}).storage },
  });
  return (changes) => {
    for (const [key, newValue] of changes) {
      const oldValue = key === null ? null : local.storage.getItem(key);
      local.apply([key, newValue]);
      dispatchEvent(new StorageEvent("storage", { key, oldValue, newValue }));
    }
  };
}

function createStorage(onChange: (change: StorageChange) => void): {
  storage: Storage;
  apply(change: StorageChange): void;
} {
  const values = new Map<string, string>();
  let used = 0;
  const sizeOf = (key: string, value?: string | null): number =>
    value == null ? 0 : key.length + value.length;

  const apply = ([key, value]: StorageChange): void => {
    used = key === null ? 0 : used - sizeOf(key, values.get(key)) + sizeOf(key, value);
    if (key === null) values.clear();
    else if (value === null) values.delete(key);
    else values.set(key, value);
  };
  const change = (key: string | null, value: string | null): true => {
    if (key !== null && used - sizeOf(key, values.get(key)) + sizeOf(key, value) > STORAGE_CHARACTERS)
      throw new DOMException("The plugin's storage is full.", "QuotaExceededError");
    apply([key, value]);
    onChange([key, value]);
    return true;
  };

  const methods: Storage = {
    get length() {
      return values.size;
    },
    key: (index) => [...values.keys()][index] ?? null,
    getItem: (key) => values.get(String(key)) ?? null,
    setItem: (key, value) => void change(String(key), String(value)),
    removeItem: (key) => void change(String(key), null),
    clear: () => void change(null, null),
  };
  // Stored keys are properties too, as on the real thing.
  const storage = new Proxy<Storage>(Object.create(methods), {
    get: (target, key) => (key in target ? Reflect.get(target, key) : values.get(String(key))),
    has: (target, key) => key in target || values.has(String(key)),
    set: (_, key, value) => change(String(key), String(value)),
    deleteProperty: (_, key) => change(String(key), null),
    ownKeys: () => [...values.keys()],
    getOwnPropertyDescriptor: (_, key) =>
      values.has(String(key))
        ? { value: values.get(String(key)), enumerable: true, configurable: true, writable: true }
        : undefined,
  });
  return { storage, apply };
}
