import { createRequire } from "node:module";
import Sqlite from "better-sqlite3";

// The driver's JavaScript is bundled, which shortens every start, so it cannot find its own binary.
const BINARY = "better-sqlite3/build/Release/better_sqlite3.node";

export function openSqlite(path: string, options?: Sqlite.Options): Sqlite.Database {
  return new Sqlite(path, { ...options, nativeBinding: createRequire(import.meta.url).resolve(BINARY) });
}
