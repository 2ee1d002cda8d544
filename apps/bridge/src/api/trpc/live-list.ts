import type { ListUpdate } from "@trestle/protocol/list-update";
import type { Changes } from "@trestle/system/changes";

interface ListSource<Row> {
  changes: Changes<string>;
  list(): Row[];
  /** Undefined once the row has left the list. */
  find(id: string): Row | undefined;
}

export async function* liveList<Row extends { id: string }>(
  source: ListSource<Row>,
  isVisible: (id: string) => boolean,
  signal: AbortSignal | undefined,
): AsyncGenerator<ListUpdate<Row>> {
  for await (const changed of source.changes.follow(signal)) {
    if (changed.length === 0) {
      yield { type: "all", rows: source.list().filter((row) => isVisible(row.id)) };
      continue;
    }
    const rows: Row[] = [];
    const removed: string[] = [];
    for (const id of changed.filter(isVisible)) {
      const row = source.find(id);
      if (row) rows.push(row);
      else removed.push(id);
    }
    if (rows.length + removed.length > 0) yield { type: "changed", rows, removed };
  }
}
