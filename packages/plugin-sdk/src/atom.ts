import { host } from "./host.ts";

export type {
  Atom,
  ReadContext as AtomContext,
  ReadContext,
  Registry,
  SubscribeOptions,
  Writable,
  WriteContext,
} from "./kit/atom-types.ts";

export const { family, keepAlive, make, map, readable, setIdleTTL, transform, withLabel, writable } =
  host.atom;
