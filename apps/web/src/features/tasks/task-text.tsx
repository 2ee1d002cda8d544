import { LIMITS } from "@trestle/protocol/limits";
import type { TaskSummary } from "@trestle/protocol/task";
import Pencil from "lucide-solid/icons/pencil";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import type { DraftField } from "../../client/drafts.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { DraftNote } from "../../ui/draft-note.tsx";
import { Markdown } from "../timeline/markdown.tsx";
import { useBoard } from "./board-state.ts";
import { GrowingText } from "./fields.tsx";
import { Section } from "./relations.tsx";

interface TaskField {
  draft: DraftField<string>;
  save(): Promise<void>;
  /** Saves what was just typed here, unless that would replace a change from elsewhere. */
  leave(): void;
}

function createTaskField(key: string, name: "title" | "description", saved: () => string): TaskField {
  const board = useBoard();
  const draft = board.environment.drafts.about("task", key).field(name, saved);
  const save = async (): Promise<void> => {
    if (!draft.isChanged() || (name === "title" && draft.get().trim() === "")) draft.discard();
    else await draft.save((text) => board.edit(key, { [name]: text }));
  };
  const leave = (): void => {
    if (draft.isChanged() && !draft.isLeftOver() && !draft.isOutdated()) void save();
  };
  onCleanup(leave);
  return { draft, save, leave };
}

export function TaskTitle(props: { task: TaskSummary }): JSX.Element {
  const { environment } = useBoard();
  const { task } = props;
  const { draft, save, leave } = createTaskField(task.key, "title", () => task.title);
  return (
    <>
      <GrowingText
        aria-label="Title"
        class="font-semibold text-lg! leading-6"
        readOnly={!environment.isOwner}
        maxLength={LIMITS.taskTitleCharacters}
        value={draft.get()}
        onInput={(event) => draft.set(event.currentTarget.value.replaceAll("\n", " "))}
        onBlur={leave}
        onKeyDown={(event) => {
          if (event.key !== "Enter") return;
          event.preventDefault();
          void save();
        }}
      />
      <DraftNote label="title" draft={draft} onSave={save} />
    </>
  );
}

export function TaskDescription(props: { taskKey: string }): JSX.Element {
  const { api, isOwner } = useBoard().environment;
  const key = props.taskKey;
  const [saved, setSaved] = createSignal<string>();
  onCleanup(api.tasks.watchDescription.subscribe({ key }, { onData: setSaved }).unsubscribe);
  const { draft, save, leave } = createTaskField(key, "description", () => saved() ?? "");
  const [hasFocus, setFocus] = createSignal(false);
  const isEditing = (): boolean => hasFocus() || draft.isChanged();
  let field: HTMLTextAreaElement | undefined;
  const edit = (): void => {
    setFocus(true);
    field?.focus();
  };
  const onBlur = (): void => {
    // Not when the window loses the focus: people go to fetch something to paste.
    if (!document.hasFocus()) return;
    leave();
    setFocus(false);
  };
  const editButton = (
    <Show when={isOwner && saved() && !isEditing()}>
      <IconButton icon={Pencil} size="icon-sm" label="Edit description" onClick={edit} />
    </Show>
  );
  return (
    <Section title="Description" action={editButton}>
      <Show when={!isEditing()}>
        <Show when={saved()}>{(text) => <Markdown text={text()} streaming={false} />}</Show>
        <Show when={saved() === ""}>
          <Show when={isOwner} fallback={<p class="text-muted-foreground">None.</p>}>
            <Button variant="ghost-muted" class="-mx-2 justify-start px-2" onClick={edit}>
              Add a description…
            </Button>
          </Show>
        </Show>
      </Show>
      <Show when={isEditing()}>
        <GrowingText
          ref={field}
          aria-label="Description"
          placeholder="What should be done, and how to tell that it is. Markdown works."
          class="field min-h-28 focus-within:border-ring"
          value={draft.get()}
          onInput={(event) => draft.set(event.currentTarget.value)}
          onFocus={() => setFocus(true)}
          onBlur={onBlur}
          onKeyDown={({ key, ctrlKey, metaKey }) => {
            // Leaving does not save a left-over edit, but this key means Save.
            if (key === "Enter" && (ctrlKey || metaKey) && draft.isLeftOver() && !draft.isOutdated())
              void save();
          }}
        />
        <Show when={saved() !== undefined}>
          <DraftNote label="description" draft={draft} onSave={save} />
        </Show>
      </Show>
    </Section>
  );
}
