import { messageOf } from "@trestle/protocol/refusal";
import { batch, onCleanup, untrack } from "solid-js";
import { createStore } from "solid-js/store";
import { toast } from "../ui/toasts.tsx";
import { browserStore, type StoreKey } from "./browser-store.ts";

/** A part of the browser's store that every tab sees change. Reading is immediate and reactive. */
export interface SharedValues<Value> {
  get(key: StoreKey): Value | undefined;
  /** Everything whose key starts with these parts. */
  entries(prefix: StoreKey): [StoreKey, Value][];
  /** Undefined deletes. A value that is `inMemory` is not stored, and so belongs to this page alone. */
  set(key: StoreKey, value: Value | undefined, inMemory?: boolean): void;
  /** Changes what is stored, which this tab may not have heard of yet, and resolves with what that was. */
  change(key: StoreKey, edit: (value: Value) => Value | undefined): Promise<Value | undefined>;
  load(): Promise<void>;
}

/** A class, because Solid's store leaves those unwrapped, and a proxy cannot be stored. */
class Entry<Value> {
  constructor(
    readonly key: StoreKey,
    readonly value: Value,
    public inMemory = false,
  ) {}
}

const nameOf = (key: StoreKey): string => key.map((part) => `${part}\0`).join("");

export function createSharedValues<Value>(root: StoreKey): SharedValues<Value> {
  const [byName, setByName] = createStore<Record<string, Entry<Value> | undefined>>({});
  const under = (prefix: StoreKey): Entry<Value>[] => {
    const start = nameOf(prefix);
    return Object.keys(byName).flatMap((name) => (name.startsWith(start) && byName[name]) || []);
  };
  let writes = 0;
  let hasWarned = false;

  const load = async (prefix: StoreKey): Promise<void> => {
    const writesBefore = writes;
    const stored = await browserStore.entries<Value>([...root, ...prefix]);
    // What was read must not undo a key that was pressed meanwhile.
    if (writes !== writesBefore) return load(prefix);
    const latest = new Map<string, Entry<Value> | undefined>();
    for (const { key } of under(prefix)) latest.set(nameOf(key), undefined);
    for (const [storeKey, value] of stored) {
      const key = storeKey.slice(root.length);
      latest.set(nameOf(key), new Entry(key, value));
    }
    batch(() => {
      for (const [name, entry] of latest) if (!byName[name]?.inMemory) setByName(name, entry);
    });
  };

  // Only the key is sent, so tabs that write at the same moment still end with what the store holds.
  let otherTabs: BroadcastChannel | undefined = new BroadcastChannel(root.join("/"));
  otherTabs.onmessage = ({ data }: MessageEvent<StoreKey>) => load(data);
  onCleanup(() => {
    otherTabs?.close();
    otherTabs = undefined;
  });

  const set: SharedValues<Value>["set"] = (key, value, inMemory = false) => {
    const entry = value === undefined ? undefined : new Entry(key, value, inMemory);
    writes++;
    browserStore.set([...root, ...key], inMemory ? undefined : value).then(
      () => otherTabs?.postMessage(key),
      (error: unknown) => {
        if (entry) entry.inMemory = true;
        const title = "What you write will not survive a reload";
        if (!hasWarned) toast({ tone: "warning", title, description: messageOf(error) });
        hasWarned = true;
      },
    );
    setByName(nameOf(key), entry);
  };

  return {
    get: (key) => byName[nameOf(key)]?.value,
    entries: (prefix) => under(prefix).map(({ key, value }) => [key, value]),
    set,
    load: () => load([]),
    async change(key, edit) {
      const current = (): Entry<Value> | undefined => untrack(() => byName[nameOf(key)]);
      const changeHere = (): Value | undefined => {
        const before = current()?.value;
        if (before !== undefined) set(key, edit(before));
        return before;
      };
      try {
        const before = await browserStore.update<Value>([...root, ...key], (value) => value && edit(value));
        if (current()?.inMemory) return changeHere();
        otherTabs?.postMessage(key);
        await load(key);
        return before;
      } catch {
        // A full store must not keep a message from being sent. `set` tells the user.
        return changeHere();
      }
    },
  };
}
