import { LIMITS } from "@trestle/protocol/limits";
import type { TaskSummary } from "@trestle/protocol/task";
import Pencil from "lucide-solid/icons/pencil";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { Markdown } from "../timeline/markdown.tsx";
import { Button, IconButton } from "../ui/button.tsx";
import { useBoard } from "./board-state.ts";
import { GrowingText } from "./fields.tsx";
import { Section } from "./relations.tsx";

/** What is typed but not saved, by field. It outlasts the panel, so a save that fails loses nothing. */
const [drafts, setDrafts] = createSignal<Record<string, string | undefined>>({});

interface Draft {
  text(): string | undefined;
  set(text: string | undefined): void;
  save(): Promise<void>;
}

function draftOf(key: string, field: "title" | "description", saved: () => string | undefined): Draft {
  const board = useBoard();
  const name = `${board.environment.id} ${key} ${field}`;
  const text = (): string | undefined => drafts()[name];
  const set = (value: string | undefined): void => void setDrafts((all) => ({ ...all, [name]: value }));
  const save = async (): Promise<void> => {
    const value = text();
    if (value === undefined) return;
    const unchanged = value === saved() || (field === "title" && value.trim() === "");
    if ((unchanged || (await board.edit(key, { [field]: value }))) && text() === value) set(undefined);
  };
  onCleanup(() => void save());
  return { text, set, save };
}

export function TaskTitle(props: { task: TaskSummary }): JSX.Element {
  const { environment } = useBoard();
  const draft = draftOf(props.task.key, "title", () => props.task.title);
  return (
    <GrowingText
      aria-label="Title"
      class="font-semibold text-lg! leading-6"
      readOnly={!environment.isOwner}
      maxLength={LIMITS.taskTitleCharacters}
      value={draft.text() ?? props.task.title}
      onInput={(event) => draft.set(event.currentTarget.value.replaceAll("\n", " "))}
      onBlur={draft.save}
      onKeyDown={(event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        void draft.save();
      }}
    />
  );
}

export function TaskDescription(props: { taskKey: string }): JSX.Element {
  const { api, isOwner } = useBoard().environment;
  const key = props.taskKey;
  const [saved, setSaved] = createSignal<string>();
  onCleanup(api.tasks.watchDescription.subscribe({ key }, { onData: setSaved }).unsubscribe);
  const draft = draftOf(key, "description", saved);
  let field: HTMLTextAreaElement | undefined;
  const edit = (): void => {
    draft.set(saved());
    field?.focus();
  };
  const editButton = (
    <Show when={isOwner && saved() && draft.text() === undefined}>
      <IconButton icon={Pencil} size="icon-sm" label="Edit description" onClick={edit} />
    </Show>
  );
  return (
    <Section title="Description" action={editButton}>
      <Show when={draft.text() === undefined}>
        <Show when={saved()}>{(text) => <Markdown text={text()} streaming={false} />}</Show>
        <Show when={saved() === ""}>
          <Show when={isOwner} fallback={<p class="text-muted-foreground">None.</p>}>
            <Button variant="ghost-muted" class="-mx-2 justify-start px-2" onClick={edit}>
              Add a description…
            </Button>
          </Show>
        </Show>
      </Show>
      <Show when={draft.text() !== undefined}>
        <GrowingText
          ref={field}
          aria-label="Description"
          placeholder="What should be done, and how to tell that it is. Markdown works."
          class="field min-h-28 focus-within:border-ring"
          value={draft.text() ?? ""}
          onInput={(event) => draft.set(event.currentTarget.value)}
          // Not when the window loses the focus: people go to fetch something to paste.
          onBlur={() => document.hasFocus() && draft.save()}
        />
      </Show>
    </Section>
  );
}
