import { type Accessor, createEffect, createSignal, createUniqueId, For, type JSX, on, Show } from "solid-js";

export interface ListCursor<Item> {
  items: Accessor<readonly Item[]>;
  index: Accessor<number>;
  setIndex(index: number): void;
  choose(item: Item): void;
  id: string;
  /** For the field that keeps the focus while the list is used. */
  fieldProps: JSX.AriaAttributes;
  /** Returns whether the key was the list's. */
  onKeyDown(event: KeyboardEvent): boolean;
}

/** The highlighted row of a list that is steered from a text field. It goes back to the start when `query` changes. */
export function createListCursor<Item>(
  items: Accessor<readonly Item[]>,
  query: Accessor<unknown>,
  choose: (item: Item) => void,
): ListCursor<Item> {
  const id = createUniqueId();
  const [wanted, setIndex] = createSignal(0);
  const index = (): number => Math.min(wanted(), items().length - 1);
  createEffect(on(query, () => setIndex(0), { defer: true }));
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const { length } = items();
    const item = items()[index()];
    if (item === undefined || event.shiftKey || event.metaKey || event.ctrlKey) return false;
    if (event.key === "ArrowDown") setIndex((index() + 1) % length);
    else if (event.key === "ArrowUp") setIndex((index() + length - 1) % length);
    else if (event.key === "Enter") choose(item);
    else return false;
    event.preventDefault();
    return true;
  };
  const fieldProps: JSX.AriaAttributes = {
    get "aria-controls"() {
      return index() < 0 ? undefined : id;
    },
    get "aria-activedescendant"() {
      return index() < 0 ? undefined : `${id}-${index()}`;
    },
  };
  return { items, index, setIndex, choose, id, fieldProps, onKeyDown };
}

interface OptionListProps<Item> {
  cursor: ListCursor<Item>;
  label: string;
  whenEmpty: string;
  class?: string;
  children(item: Item): JSX.Element;
}

export function OptionList<Item>(props: OptionListProps<Item>): JSX.Element {
  const { cursor } = props;
  createEffect(() =>
    document.getElementById(`${cursor.id}-${cursor.index()}`)?.scrollIntoView({ block: "nearest" }),
  );
  return (
    <Show
      when={cursor.items().length > 0}
      fallback={<p class={`px-3 py-2.5 text-muted-foreground ${props.class ?? ""}`}>{props.whenEmpty}</p>}
    >
      <div
        id={cursor.id}
        role="listbox"
        aria-label={props.label}
        class={`min-h-0 scroll-py-1 overflow-y-auto p-1 ${props.class ?? ""}`}
      >
        <For each={cursor.items()}>
          {(item, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the keys go to the field, which keeps the focus
            <div
              id={`${cursor.id}-${index()}`}
              role="option"
              tabIndex={-1}
              class="option"
              aria-selected={index() === cursor.index()}
              onPointerMove={() => cursor.setIndex(index())}
              onMouseDown={(event) => event.preventDefault()}
              onClick={() => cursor.choose(item)}
            >
              {props.children(item)}
            </div>
          )}
        </For>
      </div>
    </Show>
  );
}
