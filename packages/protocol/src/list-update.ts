/** A live list arrives whole on every connect, then as the rows that changed. */
export type ListUpdate<Row> =
  { type: "all"; rows: Row[] } | { type: "changed"; rows: Row[]; removed: string[] };
