import { createEffect, createSignal, For, type JSX, on, onMount, Show } from "solid-js";
import { describeFile } from "../../client/attachments.ts";
import { createFileDrop } from "../../ui/file-drop.ts";
import { isTouch } from "../../ui/media.ts";
import { ErrorText } from "../../ui/states.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { Additions } from "../../workbench/parts.tsx";
import { useIsAddressed } from "../../workbench/thread-scope.ts";
import { ComposerControls, type ControlsProps } from "./controls.tsx";
import { type Draft, INLINE_PASTE_CHARACTERS } from "./draft.ts";
import { FileChip } from "./file-chip.tsx";
import { createRecall } from "./recall.ts";
import { createSuggestions } from "./suggestions.tsx";

interface ComposerProps extends ControlsProps {
  /** None for a thread that is yet to be started. */
  threadId?: string;
  projectId: string | undefined;
  placeholder: string;
  rows: number;
  /** It shrinks to one line, until the user turns to it. */
  folded?: boolean;
  /** Where suggestions open. */
  side: "above" | "below";
  searchFiles(query: string): Promise<string[]>;
}

export function Composer(props: ComposerProps): JSX.Element {
  const { draft } = props;
  let field!: HTMLTextAreaElement;
  const [caret, setCaret] = createSignal(0);
  const drop = createFileDrop(({ files }) => draft.attach([...files]));

  const [inUse, setInUse] = createSignal(false);
  createEffect(
    on(
      () => props.folded,
      () => setInUse(false),
    ),
  );

  const readField = (): void => {
    draft.text.set(field.value);
    setCaret(field.selectionStart);
  };
  const replace = (start: number, end: number, text: string): void => {
    field.setRangeText(text, start, end, "end");
    readField();
    field.focus();
  };
  const suggestions = createSuggestions({
    text: draft.text.get,
    caret,
    commands: () => props.offer?.commands ?? [],
    projectId: () => props.projectId,
    searchFiles: props.searchFiles,
    replace,
  });

  const recall = createRecall(props.threadId, (text) => {
    draft.text.set(text);
    field.setSelectionRange(text.length, text.length);
    // Or a recalled command would open its suggestions, which take the arrow keys.
    setCaret(0);
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    if (suggestions.onKeyDown(event)) return;
    if (recall(event, field)) return void event.preventDefault();
    const canSend = !props.sending && !draft.isEmpty && !draft.problem;
    if (event.key === "Enter" && event.altKey && props.onSteer) {
      event.preventDefault();
      if (canSend) props.onSteer();
    }
    // A phone's keyboard has no Shift+Enter, so there Enter makes a new line.
    if (
      event.key !== "Enter" ||
      event.shiftKey ||
      event.altKey ||
      (isTouch() && !event.metaKey && !event.ctrlKey)
    )
      return;
    event.preventDefault();
    if (canSend) props.onSend();
  };

  const onPaste = (event: ClipboardEvent): void => {
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const files = [...(event.clipboardData?.files ?? [])];
    // Spreadsheets and word processors add a picture of the text that was copied.
    const isRichText = text !== "" && event.clipboardData?.types.includes("text/html");
    if (files.length > 0 && !isRichText) void draft.attach(files);
    else if (text.length > INLINE_PASTE_CHARACTERS) draft.pastes.set([...draft.pastes.get(), text]);
    else return;
    event.preventDefault();
  };

  createEffect(
    on(draft.text.get, () => {
      field.style.height = "auto";
      field.style.height = `${field.scrollHeight}px`;
    }),
  );
  // On a phone, focus would open the keyboard over what the user came to read.
  const isAddressed = useIsAddressed();
  onMount(() => isAddressed() && !isTouch() && field.focus());
  registerCommands(() => [{ id: "composer.focus", title: "Focus the composer", run: () => field.focus() }]);

  return (
    <fieldset
      aria-label="Composer"
      data-t3-region="composer"
      data-folded={props.folded && !inUse() ? "" : undefined}
      on:click={() => setInUse(true)}
      on:keydown={() => setInUse(true)}
      class="group @container relative min-w-0 rounded-xl border border-input bg-raised transition-colors has-[textarea:focus]:border-ring/70"
      classList={{ "outline-2 outline-ring outline-dashed": drop.isOver() }}
      ref={drop.acceptOn}
    >
      <div
        class={`popover absolute inset-x-0 empty:hidden ${props.side === "above" ? "bottom-full mb-1.5" : "top-full mt-1.5"}`}
      >
        {suggestions.list}
      </div>
      <Attached draft={draft} />
      <textarea
        ref={field}
        aria-label="Message"
        aria-autocomplete="list"
        class="block max-h-[36dvh] w-full resize-none px-3.5 pt-3 pb-1 text-base pointer-coarse:text-[16px] outline-none group-data-folded:h-9.5! group-data-folded:overflow-hidden group-data-folded:whitespace-nowrap group-data-folded:py-2"
        rows={props.rows}
        placeholder={props.placeholder}
        readOnly={props.sending}
        value={draft.text.get()}
        onInput={readField}
        onKeyDown={onKeyDown}
        onKeyUp={({ key }) => key === "ArrowUp" || key === "ArrowDown" || setCaret(field.selectionStart)}
        onClick={() => setCaret(field.selectionStart)}
        onBlur={() => setCaret(0)}
        onPaste={onPaste}
        {...suggestions.fieldProps}
      />
      <div class="px-3.5 empty:hidden">
        <ErrorText message={draft.problem} />
      </div>
      <div class="flex flex-wrap gap-0.5 px-1.5 empty:hidden group-data-folded:hidden">
        <Additions
          place="composer"
          context={{
            threadId: props.threadId ?? null,
            projectId: props.projectId ?? null,
            text: draft.text.get(),
          }}
          onText={(text) => field.isConnected && replace(field.selectionEnd, field.selectionEnd, text)}
        />
      </div>
      <ComposerControls {...props} />
    </fieldset>
  );
}

function Attached(props: { draft: Draft }): JSX.Element {
  const { files, pastes } = props.draft;
  return (
    <Show when={files.get().length + pastes.get().length > 0}>
      <div class="flex flex-wrap gap-1.5 px-2.5 pt-2.5 group-data-folded:hidden">
        <For each={pastes.get()}>
          {(text, index) => {
            const blob = new Blob([text]);
            const remove = (): void => pastes.set(pastes.get().toSpliced(index(), 1));
            return (
              <FileChip
                name="Pasted text"
                mimeType="text/plain"
                size={blob.size}
                read={async () => blob}
                onRemove={remove}
              />
            );
          }}
        </For>
        <For each={files.get()}>
          {(local, index) => (
            <FileChip
              {...describeFile(local)}
              read={async () => local.file}
              onRemove={() => files.set(files.get().toSpliced(index(), 1))}
            />
          )}
        </For>
      </div>
    </Show>
  );
}
