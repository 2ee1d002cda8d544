import type { ComponentProps, ComponentType, Context } from "react";
import type { Atom, ReadContext, Registry, SubscribeOptions, Writable, WriteContext } from "./atom.ts";
import type { BadgeProps, ButtonProps, EmptyMediaProps, SwitchProps } from "./ui.ts";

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

export interface HostUi {
  Button: ComponentType<ButtonProps>;
  Badge: ComponentType<BadgeProps>;
  Switch: ComponentType<SwitchProps>;
  Input: ComponentType<Omit<ComponentProps<"input">, "size">>;
  Textarea: ComponentType<ComponentProps<"textarea">>;
  Label: ComponentType<ComponentProps<"label">>;
  Empty: ComponentType<ComponentProps<"div">>;
  EmptyHeader: ComponentType<ComponentProps<"div">>;
  EmptyTitle: ComponentType<ComponentProps<"div">>;
  EmptyContent: ComponentType<ComponentProps<"div">>;
  EmptyDescription: ComponentType<ComponentProps<"p">>;
  EmptyMedia: ComponentType<EmptyMediaProps>;
}

function outsideTheApp(): never {
  throw new Error(
    'A web half runs in the app. In a test, import "@trestle/plugin-sdk/testing-web" before it.',
  );
}

/** What the app puts on `globalThis` before a web half is imported. It has React's modules too. */
export const host: { atom: HostAtom; atomReact: HostAtomReact; ui: HostUi } =
  Reflect.get(globalThis, "__t3PluginHost") ?? outsideTheApp();
