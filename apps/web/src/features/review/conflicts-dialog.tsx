import { messageOf } from "@trestle/protocol/refusal";
import type { Conflict, ConflictSide } from "@trestle/protocol/review";
import { createMemo, createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { createQuery, Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { land } from "./actions.ts";
import { type Subject, targetOf } from "./notes.ts";

const LOOK_EVERY_MS = 1500;

type Take = (side: ConflictSide, hunk?: number) => void;

export default function ConflictsDialog(props: { subject: Subject }): JSX.Element {
  const { environment } = props.subject;
  const { landing, review } = environment.api;
  const target = targetOf(props.subject);
  const state = createQuery(() => review.state.query(target));
  const conflicts = createQuery(() => landing.conflicts.query(target));
  // The agent or the user's own git may be resolving them too. A file that is as it was keeps its card.
  const timer = setInterval(() => conflicts.loading() || [conflicts.reload(), state.reload()], LOOK_EVERY_MS);
  onCleanup(() => clearInterval(timer));
  const files = createMemo<Conflict[]>(
    (known) =>
      (conflicts.value() ?? []).map(
        (each) => known.find(({ path, version }) => path === each.path && version === each.version) ?? each,
      ),
    [],
  );
  const [problem, setProblem] = createSignal<string>();
  const operation = (): string | null | undefined => state.value()?.operation;

  // A second choice for a file would name a version that the first is replacing. Other files need not wait.
  const underWay = new Set<Conflict>();
  const take = async (conflict: Conflict, side: ConflictSide, hunk?: number): Promise<void> => {
    if (underWay.has(conflict)) return;
    const { path, version } = conflict;
    underWay.add(conflict);
    setProblem();
    await landing.resolve
      .mutate({ ...target, path, version, side, hunk })
      .catch((error: unknown) => setProblem(messageOf(error)));
    conflicts.reload();
    underWay.delete(conflict);
  };
  const finish = async (): Promise<unknown> =>
    operation() && land(props.subject, "Going on…", () => landing.proceed.mutate(target));

  return (
    <FormDialog
      title={target.repository ? `Resolve conflicts in ${target.repository}` : "Resolve conflicts"}
      submitLabel={operation() ? `Continue the ${operation()}` : "Done"}
      cancelLabel="Later"
      class="max-w-3xl"
      disabled={conflicts.value()?.length !== 0 || !state.value()}
      onSubmit={finish}
    >
      <p class="text-muted-foreground">
        Ours is this thread's side, and theirs is the one coming in. Each choice can be undone in Changes.
      </p>
      <ErrorText message={problem()} />
      <Show
        when={conflicts.value()}
        fallback={<Pending what="the conflicts" problem={conflicts.problem()} onRetry={conflicts.reload} />}
      >
        {(_) => (
          <For each={files()} fallback={<p role="status">No conflict is left.</p>}>
            {(conflict) => (
              <FileConflict conflict={conflict} take={(side, hunk) => take(conflict, side, hunk)} />
            )}
          </For>
        )}
      </Show>
    </FormDialog>
  );
}

const DELETED = {
  ours: "This thread deleted it, and the other side changed it.",
  theirs: "This thread changed it, and the other side deleted it.",
};

function FileConflict(props: { conflict: Conflict; take: Take }): JSX.Element {
  const { path, deletedBy, hunks } = props.conflict;
  const button = (label: string, side: ConflictSide, hunk?: number): JSX.Element => (
    <Button size="sm" consequential onClick={() => props.take(side, hunk)}>
      {label}
    </Button>
  );
  const pane = (title: string, text: string): JSX.Element => (
    <div class="min-w-0">
      <p class="pb-0.5 text-muted-foreground">{title}</p>
      <ScrollBox
        as="pre"
        class="wrap-anywhere max-h-40 overflow-y-auto whitespace-pre-wrap rounded-md border bg-code px-2 py-1 font-mono leading-5"
      >
        {text || "(nothing)"}
      </ScrollBox>
    </div>
  );
  return (
    <section aria-label={path} class="flex-none divide-y rounded-lg border text-xs">
      <header class="flex flex-wrap items-center gap-1.5 rounded-t-lg bg-muted px-2.5 py-1.5">
        <h3 class="wrap-anywhere min-w-32 flex-1 font-mono">{path}</h3>
        {button(deletedBy === "ours" ? "Delete it" : "Use our file", "ours")}
        {button(deletedBy === "theirs" ? "Delete it" : "Use their file", "theirs")}
      </header>
      <Show when={hunks.length === 0}>
        <div class="flex items-center justify-between gap-2 px-2.5 py-2">
          <p class="text-muted-foreground">
            {deletedBy ? DELETED[deletedBy] : "It has no conflict markers: it is binary, or has been edited."}
          </p>
          {!deletedBy && button("Keep it as it is", "as-is")}
        </div>
      </Show>
      {hunks.map(({ line, ours, theirs }, hunk) => (
        <fieldset aria-label={`Line ${line}`} class="flex min-w-0 flex-col gap-2 px-2.5 py-2">
          <div class="grid gap-2 sm:grid-cols-2">
            {pane(`Ours, at line ${line}`, ours)}
            {pane("Theirs", theirs)}
          </div>
          <div class="flex flex-wrap gap-1.5">
            {button("Take ours", "ours", hunk)}
            {button("Take theirs", "theirs", hunk)}
            {button("Take both", "both", hunk)}
          </div>
        </fieldset>
      ))}
    </section>
  );
}
