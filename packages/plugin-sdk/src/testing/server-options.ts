import type { TrestleCapability, TrestleOperations } from "../server.ts";
import type { Answers } from "./operations.ts";

export interface ServerOptions {
  id?: string;
  /** What `api.settings.get()` gives, defaults included. */
  settings?: Record<string, unknown>;
  storage?: Record<string, unknown>;
  /** Each thread's id and folder, for `api.workspace`. */
  threads?: Record<string, string>;
  /** Without this there is no `api.trestle`, as in T3 Code. */
  trestle?: { capabilities: TrestleCapability[]; operations?: Answers<TrestleOperations> };
}
