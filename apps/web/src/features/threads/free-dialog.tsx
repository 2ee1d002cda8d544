import { messageOf } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { count } from "../../ui/format.ts";
import { SampleList } from "../../ui/sample-list.tsx";
import { ErrorText, Loading } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";

export default function FreeDialog(props: { threads: Thread[] }): JSX.Element {
  const { api } = useEnvironment();
  const { threads } = props;
  const isOne = threads.length === 1;
  const leftOut = createQuery(async () => {
    const folders: string[] = [];
    for (const { id, title } of threads)
      for (const folder of (await api.threads.diskUse.query({ threadId: id })).leftOut)
        folders.push(isOne ? folder : `${title}: ${folder}`);
    return folders;
  });
  const free = async (): Promise<void> => {
    const problems: string[] = [];
    for (const { id } of threads)
      await api.threads.free
        .mutate({ threadId: id })
        .catch((error: unknown) => problems.push(messageOf(error)));
    if (problems.length > 0) throw new Error(problems.join("\n"));
    toast({ tone: "success", title: `Freed ${count(threads.length, "worktree")}` });
  };
  return (
    <FormDialog
      title={
        isOne ? `Free the worktree of "${threads[0]?.title}"?` : `Free ${count(threads.length, "worktree")}?`
      }
      submitLabel="Free"
      disabled={!leftOut.value()}
      onSubmit={free}
    >
      <p class="text-muted-foreground">
        {isOne ? "The thread" : "Each thread"} is archived, and only what git cannot write again stays on the
        disk. Restore brings back all of it, however much later.
      </p>
      {!isOne && <SampleList sample={{ total: threads.length, items: threads.map(({ title }) => title) }} />}
      <ErrorText message={leftOut.problem()} />
      <Show
        when={leftOut.value()}
        fallback={leftOut.problem() ? null : <Loading label="Looking for build folders…" />}
      >
        {(folders) => (
          <Show when={folders().length > 0}>
            <p>These are left out, since a build makes them anew:</p>
            <SampleList sample={{ total: folders().length, items: folders() }} />
          </Show>
        )}
      </Show>
    </FormDialog>
  );
}
