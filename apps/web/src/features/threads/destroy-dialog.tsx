import { LIMITS } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import type { TaskCompletion } from "@trestle/protocol/task";
import type { Sample, Thread, WorkAtRisk } from "@trestle/protocol/thread";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { SampleList } from "../../ui/sample-list.tsx";
import { ErrorText, Loading } from "../../ui/states.tsx";
import { CompletionChoice } from "../tasks/completion.tsx";

export default function DestroyDialog(props: { thread: Thread }): JSX.Element {
  const { api } = useEnvironment();
  const { id: threadId, title, worktree } = props.thread;
  const [work, setWork] = createSignal<WorkAtRisk>();
  const [problem, setProblem] = createSignal<string>();
  api.threads.workAtRisk.query({ threadId }).then(setWork, (error: unknown) => setProblem(messageOf(error)));
  const [completion, setCompletion] = createSignal<TaskCompletion | null>(null);
  // Off to begin with: a thread is as often destroyed because its attempt failed.
  const [complete, setComplete] = createSignal(false);
  api.tasks.completion
    .query({ threadId })
    .then(setCompletion, (error: unknown) => setProblem(messageOf(error)));
  const destroy = async (): Promise<void> => {
    await api.threads.destroy.mutate({ threadId });
    if (complete()) await api.tasks.complete.mutate({ threadId });
  };
  return (
    <FormDialog
      title={`Destroy "${title}"?`}
      submitLabel="Destroy"
      destructive
      disabled={work()?.nestedRepositories.total !== 0}
      onSubmit={destroy}
    >
      <p class="text-muted-foreground">
        {worktree
          ? `Its worktree and branch are removed. Commits, edits, untracked and ignored files are saved first, and Settings → Archive can bring them back for ${LIMITS.destroyedDays} days.`
          : "This thread runs in the project's own folder, which is left exactly as it is."}
      </p>
      <Show when={completion()}>
        {(move) => <CompletionChoice completion={move()} checked={complete()} onChange={setComplete} />}
      </Show>
      <ErrorText message={problem()} />
      <Show when={work()} fallback={problem() ? null : <Loading label="Looking for unsaved work…" />}>
        {(found) => (
          <>
            <Group
              title="Repositories to push or move first"
              fate="blocks"
              sample={found().nestedRepositories}
            />
            <Group title="Large folders that a build makes anew" fate="deleted" sample={found().leftOut} />
            <Group title="Commits on no other branch" fate="saved" sample={found().commits} />
            <Group title="Edited files" fate="saved" sample={found().edited} />
            <Group title="Untracked files" fate="saved" sample={found().untracked} />
            <Group title="Ignored files" fate="saved" sample={found().ignored} />
          </>
        )}
      </Show>
    </FormDialog>
  );
}

const FATES = { saved: "Saved", deleted: "Left out", blocks: "Cannot be saved" };

function Group(props: { title: string; fate: keyof typeof FATES; sample: Sample }): JSX.Element {
  return (
    <Show when={props.sample.total > 0}>
      <section aria-label={props.title}>
        <h3 class="mb-1 flex items-center justify-between gap-2 font-medium">
          {props.title}
          <Badge variant={props.fate === "saved" ? "success" : "error"}>{FATES[props.fate]}</Badge>
        </h3>
        <SampleList sample={props.sample} />
      </section>
    </Show>
  );
}
