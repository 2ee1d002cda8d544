import { host } from "./host.ts";

declare const read: unique symbol;
declare const write: unique symbol;

/** A value that is computed while something observes it, and dropped when nothing does. */
export interface Atom<Value> {
  readonly [read]: () => Value;
}

export interface Writable<Value, Write = Value> extends Atom<Value> {
  readonly [write]: (value: Write) => void;
}

export interface SubscribeOptions {
  /** Also calls the listener at once, with the current value. */
  immediate?: boolean;
}

export interface Registry {
  get<Value>(atom: Atom<Value>): Value;
  set<Write>(atom: Writable<unknown, Write>, value: Write): void;
  refresh(atom: Atom<unknown>): void;
  /** Keeps the atom alive until the returned function is called. */
  mount(atom: Atom<unknown>): () => void;
  subscribe<Value>(
    atom: Atom<Value>,
    listener: (value: Value) => void,
    options?: SubscribeOptions,
  ): () => void;
}

export interface ReadContext extends Pick<Registry, "get" | "set" | "refresh"> {
  /** Reads an atom, and computes this one again when that changes. */
  <Value>(atom: Atom<Value>): Value;
  /** Reads an atom without depending on it. */
  once<Value>(atom: Atom<Value>): Value;
  /** May be called later, such as when a promise resolves. */
  setSelf(value: unknown): void;
  refreshSelf(): void;
  mount(atom: Atom<unknown>): void;
  subscribe<Value>(atom: Atom<Value>, listener: (value: Value) => void, options?: SubscribeOptions): void;
  /** Runs before the atom is computed again, and when it is dropped. */
  addFinalizer(finalize: () => void): void;
}

export interface WriteContext<Value> extends Pick<Registry, "get" | "set"> {
  setSelf(value: Value): void;
  refreshSelf(): void;
}

export const { family, keepAlive, make, map, readable, setIdleTTL, transform, withLabel, writable } =
  host.atom;
