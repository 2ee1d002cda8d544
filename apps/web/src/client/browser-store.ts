import { type IDBPObjectStore, openDB } from "idb";

/** The first part is an environment's id, for everything that belongs to one. */
export type StoreKey = string[];

const STORE = "values";

const database = openDB("trestle", 1, { upgrade: (created) => void created.createObjectStore(STORE) });

// An array sorts after every string.
const startingWith = (prefix: StoreKey): IDBKeyRange => IDBKeyRange.bound(prefix, [...prefix, []]);

type Store<Mode extends IDBTransactionMode> = IDBPObjectStore<unknown, [typeof STORE], typeof STORE, Mode>;

let sharedReader: Store<"readonly"> | undefined;

/** A page with many environments begins with hundreds of reads. Those that are asked for together share a transaction. */
function reader(opened: Awaited<typeof database>): Store<"readonly"> {
  if (!sharedReader)
    queueMicrotask(() => {
      sharedReader = undefined;
    });
  sharedReader ??= opened.transaction(STORE).store;
  return sharedReader;
}

function writer(opened: Awaited<typeof database>): Store<"readwrite">["transaction"] {
  // A read that follows must see this write.
  sharedReader = undefined;
  return opened.transaction(STORE, "readwrite");
}

/** This browser's own memory: tokens, drafts, unsent messages, layout and the last known lists. */
export const browserStore = {
  async get<Value>(key: StoreKey): Promise<Value | undefined> {
    return reader(await database).get(key);
  },
  /** Everything whose key starts with these parts. */
  async entries<Value>(prefix: StoreKey): Promise<[StoreKey, Value][]> {
    const store = reader(await database);
    const range = startingWith(prefix);
    const [keys, values] = await Promise.all([store.getAllKeys(range), store.getAll(range)]);
    return keys.map((key, at) => [key as StoreKey, values[at]]);
  },
  async erase(prefix: StoreKey): Promise<void> {
    const { store, done } = writer(await database);
    await Promise.all([store.delete(startingWith(prefix)), done]);
  },
  /** Reads and writes in one transaction, so that two tabs lose none of each other's changes. Resolves with what it read. */
  async update<Value>(
    key: StoreKey,
    change: (value: Value | undefined) => Value | undefined,
  ): Promise<Value | undefined> {
    const { store, done } = writer(await database);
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
    const transaction = writer(await database);
    const written = value === undefined ? transaction.store.delete(key) : transaction.store.put(value, key);
    // Without waiting for the event loop, so a reload right after a keystroke does not lose it.
    transaction.commit();
    await Promise.all([written, transaction.done]);
  },
};
