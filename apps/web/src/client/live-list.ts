import type { ListUpdate } from "@trestle/protocol/list-update";
import { type Accessor, batch, createSignal, onCleanup } from "solid-js";
import { createStore, reconcile, unwrap } from "solid-js/store";
import { browserStore, type StoreKey } from "./browser-store.ts";

const SAVE_DELAY_MS = 1000;

export interface LiveList<Row> {
  /** A row keeps its identity while its fields change. */
  rows: Accessor<Row[]>;
  /** The rows as plain objects, anew after any change. Far cheaper than `rows` for reading thousands. */
  snapshot(): Row[];
  find(id: string): Row | undefined;
  /** False until the bridge has answered. Until then the rows are those that this browser last saw. */
  fresh: Accessor<boolean>;
  /** Takes in a row that a call returned, ahead of the subscription. */
  include(row: Row): void;
  /** The same for a row that the call changed. */
  put(row: Row): void;
}

type Subscribe<Row> = (onData: (update: ListUpdate<Row>) => void) => { unsubscribe(): void };

/** Mirrors one of the bridge's lists, and remembers it under `cacheKey` for when the bridge is away. */
export function createLiveList<Row extends { id: string }>(
  subscribe: Subscribe<Row>,
  cacheKey: StoreKey,
): LiveList<Row> {
  const [byId, setById] = createStore<Record<string, Row | undefined>>({});
  const [trackChanges, changed] = createSignal(undefined, { equals: false });
  const change = (work: () => void): void =>
    batch(() => {
      work();
      changed();
    });
  const [fresh, setFresh] = createSignal(false);
  const replaceAll = (rows: Row[]): void =>
    setById(reconcile(Object.fromEntries(rows.map((row) => [row.id, row]))));
  let saveTimer: ReturnType<typeof setTimeout> | undefined;

  const subscription = subscribe((update) => {
    change(() => {
      setFresh(true);
      if (update.type === "all") return replaceAll(update.rows);
      for (const row of update.rows) setById(row.id, reconcile(row));
      for (const id of update.removed) setById(id, undefined);
    });
    saveTimer ??= setTimeout(() => {
      saveTimer = undefined;
      browserStore.remember(cacheKey, Object.values(unwrap(byId)));
    }, SAVE_DELAY_MS);
  });
  onCleanup(() => {
    subscription.unsubscribe();
    clearTimeout(saveTimer);
  });

  void browserStore.get<Row[]>(cacheKey).then((cached) => {
    if (cached && !fresh()) change(() => replaceAll(cached));
  });

  return {
    rows: () => Object.values(byId).filter((row) => row !== undefined),
    snapshot() {
      trackChanges();
      return Object.values(unwrap(byId)).filter((row) => row !== undefined);
    },
    find: (id) => byId[id],
    fresh,
    include: (row) => change(() => setById(row.id, (known) => known ?? row)),
    put: (row) => change(() => setById(row.id, reconcile(row))),
  };
}
