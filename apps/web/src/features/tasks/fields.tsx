import { LIMITS } from "@trestle/protocol/limits";
import X from "lucide-solid/icons/x";
import { type ComponentProps, createSignal, createUniqueId, For, type JSX, Show, splitProps } from "solid-js";
import type { DraftField } from "../../client/drafts.ts";
import { TAG } from "./card.tsx";

/** As tall as its text: an unseen copy in the same grid cell sets the height. */
export function GrowingText(props: ComponentProps<"textarea"> & { value: string }): JSX.Element {
  const [own, rest] = splitProps(props, ["class"]);
  return (
    <div class={`grid flex-none grid-cols-1 pointer-coarse:text-[16px] ${own.class ?? ""}`}>
      <div aria-hidden="true" class="wrap-break-word invisible whitespace-pre-wrap [grid-area:1/1]">
        {`${props.value} `}
      </div>
      <textarea rows={1} class="resize-none overflow-hidden outline-none [grid-area:1/1]" {...rest} />
    </div>
  );
}

interface TagsProps {
  tags: string[];
  known: string[];
  /** The next tag, as far as it is typed. */
  typed: DraftField<string>;
  /** Without it, the tags are only shown. */
  onChange?(tags: string[]): unknown;
}

export function Tags(props: TagsProps): JSX.Element {
  const listId = createUniqueId();
  // The next tag is often typed before the last is saved, and must not replace it.
  const [saving, setSaving] = createSignal<string[]>();
  const tags = (): string[] => saving() ?? props.tags;
  const change = async (next: string[]): Promise<void> => {
    setSaving(next);
    await props.onChange?.(next);
    if (saving() === next) setSaving();
  };
  const take = (input: HTMLInputElement): void => {
    const added = input.value.split(",").flatMap((tag) => tag.trim() || []);
    props.typed.discard();
    if (added.length > 0) void change([...new Set([...tags(), ...added])]);
  };
  const onKeyDown = (event: KeyboardEvent & { currentTarget: HTMLInputElement }): void => {
    const input = event.currentTarget;
    if (event.key === "Backspace" && input.value === "" && !event.repeat) void change(tags().slice(0, -1));
    if (input.value === "" || (event.key !== "Enter" && event.key !== ",")) return;
    event.preventDefault();
    take(input);
  };
  return (
    <div class="flex min-h-7 min-w-0 flex-1 flex-wrap items-center gap-1 px-2 py-1">
      <For each={tags()}>
        {(tag) => (
          <span class={TAG}>
            <span class="truncate">{tag}</span>
            <Show when={props.onChange}>
              <button
                type="button"
                aria-label={`Remove tag ${tag}`}
                data-consequential
                class="-mr-1 rounded-full p-0.5 hover:text-foreground"
                onClick={() => change(tags().filter((other) => other !== tag))}
              >
                <X class="size-3" />
              </button>
            </Show>
          </span>
        )}
      </For>
      <Show when={props.onChange}>
        <input
          aria-label="Add a tag"
          placeholder="Add a tag…"
          list={listId}
          maxLength={LIMITS.tagCharacters}
          autocomplete="off"
          autocapitalize="off"
          class="w-24 flex-1 outline-none [&::-webkit-calendar-picker-indicator]:hidden!"
          value={props.typed.get()}
          onInput={(event) => props.typed.set(event.currentTarget.value)}
          onKeyDown={onKeyDown}
          onBlur={(event) => take(event.currentTarget)}
        />
        <datalist id={listId}>
          <For each={props.known.filter((tag) => !tags().includes(tag))}>
            {(tag) => <option value={tag} />}
          </For>
        </datalist>
      </Show>
    </div>
  );
}
