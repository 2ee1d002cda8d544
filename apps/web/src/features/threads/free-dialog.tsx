import { LIMITS, MiB } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { count, fileSize } from "../../ui/format.ts";
import { SampleList } from "../../ui/sample-list.tsx";
import { ErrorText, Loading } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";

export default function FreeDialog(props: { threads: Thread[] }): JSX.Element {
  const { api } = useEnvironment();
  const { threads } = props;
  const isOne = threads.length === 1;
  const survey = async (): Promise<{ bytes: number; leftOut: string[] }> => {
    const found = { bytes: 0, leftOut: [] as string[] };
    for (const { id, title } of threads) {
      const { bytes, leftOut } = await api.threads.diskUse.query({ threadId: id });
      found.bytes += bytes ?? 0;
      found.leftOut.push(...leftOut.map((folder) => (isOne ? folder : `${title}: ${folder}`)));
    }
    return found;
  };
  const before = createQuery(survey);
  const free = async (): Promise<void> => {
    const problems: string[] = [];
    for (const { id } of threads)
      await api.threads.free
        .mutate({ threadId: id })
        .catch((error: unknown) => problems.push(messageOf(error)));
    if (problems.length > 0) throw new Error(problems.join("\n"));
    const gained = (before.value()?.bytes ?? 0) - (await survey()).bytes;
    const description =
      gained > 0 ? `That gave back ${fileSize(gained)}.` : "There was next to nothing to give back.";
    toast({ tone: "success", title: `Freed ${count(threads.length, "worktree")}`, description });
  };
  return (
    <FormDialog
      title={
        isOne ? `Free the worktree of "${threads[0]?.title}"?` : `Free ${count(threads.length, "worktree")}?`
      }
      submitLabel="Free"
      disabled={!before.value()}
      onSubmit={free}
    >
      <p class="text-muted-foreground">
        {isOne ? "The thread" : "Each thread"} is archived. Uncommitted work and ignored files are kept,
        except build folders over {LIMITS.savedBuildFolderBytes / MiB} MiB. You can restore{" "}
        {isOne ? "it" : "them"} at any time.
      </p>
      {!isOne && <SampleList sample={{ total: threads.length, items: threads.map(({ title }) => title) }} />}
      <ErrorText message={before.problem()} />
      <Show
        when={before.value()?.leftOut}
        fallback={before.problem() ? null : <Loading label="Looking for build folders…" />}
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
