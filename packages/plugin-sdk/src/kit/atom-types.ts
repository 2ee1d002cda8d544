import type { Context } from "react";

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

/** A derived atom passes writes on to a source that takes them. */
type Derived<Source, Value> =
  Source extends Writable<unknown, infer Write> ? Writable<Value, Write> : Atom<Value>;
type ValueOf<Source> = Source extends Atom<infer Value> ? Value : never;

export interface HostAtom {
  /** A function makes a derived atom. Any other value makes a writable one. */
  make: {
    <Value>(read: (get: ReadContext) => Value): Atom<Value>;
    <Value>(initial: Value): Writable<Value>;
  };
  readable<Value>(read: (get: ReadContext) => Value): Atom<Value>;
  writable<Value, Write>(
    read: (get: ReadContext) => Value,
    write: (context: WriteContext<Value>, value: Write) => void,
  ): Writable<Value, Write>;
  /** Remembers one result for each argument. */
  family<Key, Result extends object>(create: (key: Key) => Result): (key: Key) => Result;
  map<Source extends Atom<unknown>, Value>(
    source: Source,
    change: (value: ValueOf<Source>) => Value,
  ): Derived<Source, Value>;
  transform<Source extends Atom<unknown>, Value>(
    source: Source,
    read: (get: ReadContext, source: Source) => Value,
  ): Derived<Source, Value>;
  /** A copy that keeps its value while nothing observes it. */
  keepAlive<Source extends Atom<unknown>>(source: Source): Source;
  /** A copy that keeps its value for this long after its last observer has gone. */
  setIdleTTL<Source extends Atom<unknown>>(source: Source, milliseconds: number): Source;
  withLabel<Source extends Atom<unknown>>(source: Source, label: string): Source;
}

export interface HostAtomReact {
  useAtomValue: {
    <Value>(atom: Atom<Value>): Value;
    <Value, Selected>(atom: Atom<Value>, select: (value: Value) => Selected): Selected;
  };
  useAtomSet<Value, Write>(
    atom: Writable<Value, Write>,
  ): (value: Write | ((current: Value) => Write)) => void;
  useAtomMount(atom: Atom<unknown>): void;
  useAtomRefresh(atom: Atom<unknown>): () => void;
  useAtomSubscribe<Value>(
    atom: Atom<Value>,
    listener: (value: Value) => void,
    options?: SubscribeOptions,
  ): void;
  RegistryContext: Context<Registry>;
}
