import { Popover } from "@kobalte/core/popover";
import Check from "lucide-solid/icons/check";
import ChevronDown from "lucide-solid/icons/chevron-down";
import { type Component, createMemo, createSignal, type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Button, type Icon } from "./button.tsx";
import { BuiltOnFirstUse } from "./first-use.tsx";
import { createListCursor, OptionList } from "./option-list.tsx";
import { ReleaseAnchor } from "./release-anchor.ts";

const FILTER_FROM = 9;
const MOST_SHOWN = 100;

export interface PickerOption<Id extends string> {
  id: Id;
  label: string;
  description?: string | null;
  icon?: Icon;
}

interface PickerProps<Id extends string> {
  label: string;
  icon?: Icon;
  options: readonly PickerOption<Id>[];
  value: Id | null | undefined;
  onChange(id: Id): void;
  /** Shows only the icon where there is little room. */
  compact?: boolean;
}

/** A button that shows the current choice, and opens the others. Long lists get a filter. */
export function Picker<Id extends string>(props: PickerProps<Id>): JSX.Element {
  const current = (): PickerOption<Id> | undefined =>
    props.options.find((option) => option.id === props.value);
  const text = (): string => current()?.label ?? props.value ?? props.label;
  const button = (
    <Button
      variant="ghost-muted"
      class="min-w-0 shrink px-2"
      aria-label={`${props.label}: ${text()}`}
      aria-haspopup="dialog"
      aria-expanded={false}
      title={props.label}
    >
      <Dynamic component={current()?.icon ?? props.icon} />
      <span class="max-w-44 truncate" classList={{ "@max-lg:hidden": props.compact }}>
        {text()}
      </span>
      <ChevronDown class="size-3 opacity-60" />
    </Button>
  );
  return (
    <BuiltOnFirstUse button={button}>
      {(asButton) => <Popup {...props} asButton={asButton} />}
    </BuiltOnFirstUse>
  );
}

function Popup<Id extends string>(props: PickerProps<Id> & { asButton: Component }): JSX.Element {
  const [open, setOpen] = createSignal(false);
  const choose = (option: PickerOption<Id>): void => {
    setOpen(false);
    props.onChange(option.id);
  };
  return (
    <Popover open={open()} onOpenChange={setOpen} placement="bottom-start" gutter={4} fitViewport>
      <Popover.Trigger as={props.asButton} />
      <Popover.Portal>
        <Popover.Content
          // Or a dialog that holds the picker would hide its list from screen readers.
          data-kb-top-layer
          aria-label={props.label}
          class="popover flex max-h-[min(24rem,var(--kb-popper-content-available-height))] min-w-48 max-w-[min(22rem,92vw)] flex-col"
        >
          <ReleaseAnchor />
          <Choices label={props.label} options={props.options} value={props.value} choose={choose} />
        </Popover.Content>
      </Popover.Portal>
    </Popover>
  );
}

type ChoicesProps<Id extends string> = Pick<PickerProps<Id>, "label" | "options" | "value"> & {
  choose(option: PickerOption<Id>): void;
};

function Choices<Id extends string>(props: ChoicesProps<Id>): JSX.Element {
  const [filter, setFilter] = createSignal("");
  const matches = createMemo(() =>
    props.options
      .filter((option) => option.label.toLowerCase().includes(filter().toLowerCase()))
      .slice(0, MOST_SHOWN),
  );
  const cursor = createListCursor(matches, filter, props.choose);
  cursor.setIndex(
    Math.max(
      0,
      matches().findIndex((option) => option.id === props.value),
    ),
  );
  const short = (): boolean => props.options.length < FILTER_FROM;
  return (
    <>
      <input
        role="combobox"
        aria-expanded={cursor.items().length > 0}
        aria-label={`Filter: ${props.label}`}
        placeholder="Filter…"
        readOnly={short()}
        class={short() ? "sr-only" : "h-9 flex-none border-b px-3 outline-none"}
        onInput={(event) => setFilter(event.currentTarget.value)}
        onKeyDown={cursor.onKeyDown}
        {...cursor.fieldProps}
      />
      <OptionList cursor={cursor} label={props.label} whenEmpty="Nothing matches.">
        {(option) => (
          <>
            <Dynamic
              component={option.icon}
              class={`text-muted-foreground ${option.description ? "mt-0.75 self-start" : ""}`}
            />
            <div class="min-w-0 flex-1">
              <div class="truncate">{option.label}</div>
              <Show when={option.description}>
                <div class="wrap-anywhere text-muted-foreground text-xs">{option.description}</div>
              </Show>
            </div>
            <Check class={option.id === props.value ? "" : "invisible"} />
          </>
        )}
      </OptionList>
    </>
  );
}
