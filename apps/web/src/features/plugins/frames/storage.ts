import { STORAGE_CHARACTERS, type StorageChange } from "@trestle/protocol/frames";
import { browserStore } from "../../../client/browser-store.ts";
import type { UiPlugin } from "../ui-plugins.ts";

type Entries = [key: string, value: string][];

export interface FrameStorage {
  read(): Promise<Entries>;
  change(changes: StorageChange[]): Promise<void>;
  close(): void;
}

/** Keeps a plugin's `localStorage`. `onChange` hears of what its other frames write, in any tab. */
export function openStorage(plugin: UiPlugin, onChange: (changes: StorageChange[]) => void): FrameStorage {
  const storeKey = [plugin.environment.id, "plugin-storage", plugin.id];
  const others = new BroadcastChannel(storeKey.join("/"));
  others.onmessage = ({ data }: MessageEvent<StorageChange[]>) => onChange(data);
  return {
    read: async () => (await browserStore.get<Entries>(storeKey)) ?? [],
    async change(changes) {
      others.postMessage(changes);
      await browserStore.update<Entries>(storeKey, (entries = []) => applyChanges(entries, changes));
    },
    close: () => others.close(),
  };
}

function applyChanges(entries: Entries, changes: StorageChange[]): Entries {
  const values = new Map(entries);
  for (const [key, value] of changes) {
    if (key === null) values.clear();
    else if (value === null) values.delete(key);
    else values.set(key, value);
  }
  const used = [...values].reduce((total, [key, value]) => total + key.length + value.length, 0);
  if (used > STORAGE_CHARACTERS) throw new RangeError("The plugin's storage is full.");
  return [...values];
}
