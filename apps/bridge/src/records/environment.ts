import { hostname } from "node:os";
import type { Leaving, Successor } from "@trestle/protocol/environment";
import type { Database } from "../platform/database.ts";

export interface Environment {
  id: string;
  name: string;
  demo: boolean;
  leave(leaving: Leaving, successor?: Successor): void;
}

export function readIdentity(
  database: Database,
  name: string = hostname(),
): Pick<Environment, "id" | "name"> {
  const row = database.get<{ id: string }>("SELECT id FROM environment");
  if (!row) throw new Error("The database has no environment id.");
  return { id: row.id, name };
}
