import { openDB } from "idb";

/** The first part is an environment's id, for everything that belongs to one. */
export type StoreKey = string[];

const STORE = "values";

const database = openDB("trestle", 1, { upgrade: (created) => void created.createObjectStore(STORE) });

// An array sorts after every string.
const startingWith = (prefix: StoreKey): IDBKeyRange => IDBKeyRange.bound(prefix, [...prefix, []]);

/** This browser's own memory: tokens, drafts, unsent messages, layout and the last known lists. */
export const browserStore = {
  async get<Value>(key: StoreKey): Promise<Value | undefined> {
    return (await database).get(STORE, key);
  },
  /** Everything whose key starts with these parts. */
  async entries<Value>(prefix: StoreKey): Promise<[StoreKey, Value][]> {
    const { store } = (await database).transaction(STORE);
    const range = startingWith(prefix);
    const [keys, values] = await Promise.all([store.getAllKeys(range), store.getAll(range)]);
    return keys.map((key, at) => [key as StoreKey, values[at]]);
  },
  async erase(prefix: StoreKey): Promise<void> {
    return (await database).delete(STORE, startingWith(prefix));
  },
  /** Reads and writes in one transaction, so that two tabs lose none of each other's changes. Resolves with what it read. */
  async update<Value>(
    key: StoreKey,
    change: (value: Value | undefined) => Value | undefined,
  ): Promise<Value | undefined> {
    const { store, done } = (await database).transaction(STORE, "readwrite");
    const before: Value | undefined = await store.get(key);
    const after = change(before);
    await Promise.all([after === undefined ? store.delete(key) : store.put(after, key), done]);
    return before;
  },
  /** For what nobody typed, such as the layout. If the store is full, the page goes on without it. */
  remember(key: StoreKey, value: unknown): void {
    this.set(key, value).catch(console.warn);
  },
  /** Undefined deletes. */
  async set(key: StoreKey, value: unknown): Promise<void> {
    const transaction = (await database).transaction(STORE, "readwrite");
    const written = value === undefined ? transaction.store.delete(key) : transaction.store.put(value, key);
    // Without waiting for the event loop, so a reload right after a keystroke does not lose it.
    transaction.commit();
    await Promise.all([written, transaction.done]);
  },
};
