import { useNavigate, useParams } from "@solidjs/router";
import { newId } from "@trestle/protocol/ids";
import type { Thread } from "@trestle/protocol/thread";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { Picker } from "../../ui/picker.tsx";
import { ErrorText, Loading } from "../../ui/states.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { NotFound } from "../../workbench/not-found.tsx";
import { OwnerOnly } from "../../workbench/owner-only.tsx";
import { isOpenThread, threadPath } from "../../workbench/thread-state.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { AttemptColumn } from "./attempt-column.tsx";

const BASE = "base";

export default function AttemptsPage(): JSX.Element {
  const { threads } = useEnvironment();
  const params = useParams<{ id: string }>();
  const all = createMemo(() => threads.rows().filter(({ attemptId }) => attemptId === params.id));
  const missing = (): JSX.Element =>
    threads.fresh() ? (
      <NotFound title="There are no such attempts" description="Their project may have been removed." />
    ) : (
      <Loading label="Loading the attempts…" />
    );
  return (
    <OwnerOnly what="Attempts">
      <Show when={all().length > 0 && params.id} keyed fallback={missing()}>
        {(attemptId) => <Comparison attemptId={attemptId} threads={all()} />}
      </Show>
    </OwnerOnly>
  );
}

function Comparison(props: { attemptId: string; threads: Thread[] }): JSX.Element {
  const { api, drafts, outbox } = useEnvironment();
  const navigate = useNavigate();
  const news = createMemo(() => props.threads.map(({ updatedAt, activity }) => [updatedAt, activity]).join());
  const summaries = createQuery(() => {
    news();
    return api.attempts.summaries.query({ attemptId: props.attemptId });
  });
  const [against, setAgainst] = createSignal(BASE);
  const active = (): Thread[] => props.threads.filter(({ status }) => status === "active");
  const followUp = drafts.about("thread", props.threads[0]?.id ?? "", "attempts").field("follow-up", "");

  const sendToAll = (event: SubmitEvent): void => {
    event.preventDefault();
    if (followUp.get().trim() === "") return;
    for (const { id } of active()) outbox.send(id, { id: newId(), text: followUp.get(), files: [] });
    followUp.discard();
  };
  const pick = (thread: Thread): Promise<boolean> =>
    attempt("Could not pick it", async () => {
      const others = props.threads.filter((other) => other !== thread && isOpenThread(other));
      await api.attempts.pick.mutate({ threadId: thread.id });
      navigate(threadPath(thread));
      const run = (): unknown =>
        attempt("Could not undo", () =>
          Promise.all(others.map(({ id: threadId }) => api.threads.restore.mutate({ threadId }))),
        );
      toast({
        title: `Archived ${count(others.length, "other attempt")}`,
        description: "Their worktrees are kept.",
        action: { label: "Undo", run },
      });
    });

  return (
    <div data-t3-region="attempts" class="flex min-h-0 flex-1 flex-col">
      <TitleBar title={props.threads[0]?.title ?? "Attempts"}>
        <Picker
          label="Compare"
          value={against()}
          onChange={setAgainst}
          options={[
            { id: BASE, label: "Against the base" },
            ...props.threads.map(({ id }, index) => ({ id, label: `Against attempt ${index + 1}` })),
          ]}
        />
      </TitleBar>
      <ErrorText message={summaries.problem()} />
      <div class="flex min-h-0 flex-1 snap-x divide-x overflow-x-auto">
        <For each={props.threads}>
          {(thread, index) => (
            <AttemptColumn
              thread={thread}
              number={index() + 1}
              summary={summaries.value()?.find(({ threadId }) => threadId === thread.id)}
              against={props.threads.find(({ id }) => id === against())}
              onPick={
                props.threads.some((other) => other !== thread && isOpenThread(other))
                  ? () => pick(thread)
                  : undefined
              }
            />
          )}
        </For>
      </div>
      <Show when={active().length > 1}>
        <form
          class="flex flex-none items-end gap-2 border-t p-3 pb-[max(0.75rem,env(safe-area-inset-bottom))]"
          onSubmit={sendToAll}
        >
          <div class="min-w-0 flex-1">
            <TextArea
              label="Follow-up"
              rows={2}
              placeholder={`A follow-up for all ${active().length}`}
              value={followUp.get()}
              onChange={followUp.set}
            />
          </div>
          <Button type="submit" variant="default" disabled={followUp.get().trim() === ""}>
            Send to all
          </Button>
        </form>
      </Show>
    </div>
  );
}
