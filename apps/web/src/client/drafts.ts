import { type Accessor, batch, createEffect, createSignal, untrack } from "solid-js";
import type { StoreKey } from "./browser-store.ts";
import { migrateDrafts } from "./drafts-migration.ts";
import type { LiveList } from "./live-list.ts";
import { createSharedValues, type SharedValues } from "./shared-values.ts";

/** What a removed project had returns with its folder, so what was written for it is not dropped at once. */
export const ORPHAN_LIFE_MS = 30 * 24 * 60 * 60 * 1000;

/** What is written about. The id "new" stands for one that is yet to be made. */
export type DraftKind =
  "thread" | "task" | "project" | "plugin" | "provider" | "environment" | "command" | "token";

export interface Kept {
  value: unknown;
  /** What the field held when the edit began. */
  base?: unknown;
  at: number;
}

/** All that the user has written in one environment and not yet sent or saved. Every tab shares it. */
export interface Drafts {
  isLoaded: Accessor<boolean>;
  /** `form` tells apart several forms about one thing. */
  about(kind: DraftKind, id: string, ...form: string[]): DraftForm;
  /** Drops the old drafts of whatever is missing from the bridge's list. */
  forgetOrphans(kind: DraftKind, list: Pick<LiveList<unknown>, "fresh" | "find">): void;
}

export interface DraftForm {
  /** `saved` is what the field shows while it has no draft. */
  field<Value>(
    name: string,
    saved: Value | Accessor<Value>,
    options?: FieldOptions<Value>,
  ): DraftField<Value>;
  /** Those of its fields that have a draft. */
  names(): string[];
  discard(): void;
}

interface FieldOptions<Value> {
  /** Such a value, a secret for example, is never stored. It lasts as long as the page. */
  inMemory?(value: Value): boolean;
}

export interface DraftField<Value> {
  get: Accessor<Value>;
  set(value: Value): void;
  saved: Accessor<Value>;
  isChanged: Accessor<boolean>;
  /** What is saved has changed since the edit began. */
  isOutdated: Accessor<boolean>;
  /** The edit is from an earlier visit or another tab, or it could not be saved. */
  isLeftOver: Accessor<boolean>;
  /** `write` resolves with whether it succeeded. What is typed while it runs stays a draft. */
  save(write: (value: Value) => Promise<boolean>): Promise<void>;
  discard(): void;
  /** Discards the draft and resolves with it, in only one of the tabs that try. */
  take(): Promise<Value | undefined>;
}

export function createDrafts(environmentId: string): Drafts {
  const root = [environmentId, "input"];
  const values = createSharedValues<Kept>(root);
  const [isLoaded, setLoaded] = createSignal(false);
  void migrateDrafts(environmentId, root)
    .finally(values.load)
    .finally(() => setLoaded(true));

  return {
    isLoaded,
    about: (...form) => ({
      field: (name, saved, options) =>
        createField(values, [...form, name], saved instanceof Function ? saved : () => saved, options),
      names: () => values.entries(form).flatMap(([key]) => key.slice(form.length, form.length + 1)),
      discard: () =>
        batch(() => {
          for (const [key] of values.entries(form)) values.set(key, undefined);
        }),
    }),
    forgetOrphans(kind, list) {
      const forget = (): void => {
        for (const [key, { at }] of values.entries([kind])) {
          const [, id = ""] = key;
          if (id !== "new" && !list.find(id) && Date.now() - at > ORPHAN_LIFE_MS) values.set(key, undefined);
        }
      };
      createEffect(() => isLoaded() && list.fresh() && untrack(forget));
    },
  };
}

const same = (one: unknown, other: unknown): boolean => JSON.stringify(one) === JSON.stringify(other);

function createField<Value>(
  values: SharedValues<Kept>,
  key: StoreKey,
  saved: Accessor<Value>,
  { inMemory }: FieldOptions<Value> = {},
): DraftField<Value> {
  const [isTypedHere, setTypedHere] = createSignal(false);
  const [saves, setSaves] = createSignal(0);
  const get = (): Value => {
    const kept = values.get(key);
    return kept ? (kept.value as Value) : saved();
  };
  // During a save, what is saved is about to change, and going back to it is an edit too.
  const differs = (value: Value): boolean => saves() > 0 || !same(value, saved());
  const isChanged = (): boolean => values.get(key) !== undefined && differs(get());
  const keep = (value: Value, base: unknown): void =>
    values.set(key, differs(value) ? { value, base, at: Date.now() } : undefined, inMemory?.(value));
  const discard = (): void =>
    batch(() => {
      values.set(key, undefined);
      setTypedHere(false);
    });

  return {
    get,
    saved,
    isChanged,
    discard,
    set: (value) =>
      batch(() => {
        keep(value, isChanged() ? values.get(key)?.base : saved());
        setTypedHere(true);
      }),
    isOutdated: () => isChanged() && saves() === 0 && !same(values.get(key)?.base, saved()),
    isLeftOver: () => isChanged() && saves() === 0 && !isTypedHere(),
    async save(write) {
      const sent = get();
      setSaves((count) => count + 1);
      const succeeded = await write(sent);
      batch(() => {
        setSaves((count) => count - 1);
        if (!same(get(), sent)) {
          if (succeeded) keep(get(), saved());
        } else if (succeeded) discard();
        else setTypedHere(false);
      });
    },
    take: async () => (await values.change(key, () => undefined))?.value as Value | undefined,
  };
}
