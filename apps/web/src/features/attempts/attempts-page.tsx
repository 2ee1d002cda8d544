import { useNavigate, useParams } from "@solidjs/router";
import { newId } from "@trestle/protocol/ids";
import type { Thread } from "@trestle/protocol/thread";
import { createMemo, createSignal, For, type JSX, mapArray, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { environmentOfThread, ownedEnvironments } from "../../client/environments.ts";
import { createQuery } from "../../client/query.tsx";
import { InEnvironment } from "../../client/scope.tsx";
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
  // The first attempt's id is theirs too, and machines' clocks may differ.
  const all = createMemo(() =>
    ownedEnvironments()
      .flatMap((environment) => environment.threads.rows().filter(({ attemptId }) => attemptId === params.id))
      .sort((a, b) => Number(b.id === params.id) - Number(a.id === params.id)),
  );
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
  const page = useEnvironment();
  const machineOf = ({ id }: Thread): Environment => environmentOfThread(id) ?? page;
  const navigate = useNavigate();
  const news = createMemo(() => props.threads.map(({ updatedAt, activity }) => [updatedAt, activity]).join());
  const summaries = createMemo(
    mapArray(
      () => [...new Set(props.threads.map(machineOf))],
      (machine) =>
        createQuery(() => {
          news();
          return machine.api.attempts.summaries.query({ attemptId: props.attemptId });
        }, machine),
    ),
  );
  const [against, setAgainst] = createSignal(BASE);
  const active = (): Thread[] => props.threads.filter(({ status }) => status === "active");
  const followUp = page.drafts
    .about("thread", props.threads.find((thread) => machineOf(thread) === page)?.id ?? "", "attempts")
    .field("follow-up", "");

  const sendToAll = (event: SubmitEvent): void => {
    event.preventDefault();
    if (followUp.get().trim() === "") return;
    for (const thread of active())
      machineOf(thread).outbox.send(thread.id, { id: newId(), text: followUp.get(), files: [] });
    followUp.discard();
  };
  const pick = (thread: Thread): Promise<boolean> =>
    attempt("Could not pick it", async () => {
      const others = props.threads.filter((other) => other !== thread && isOpenThread(other));
      await machineOf(thread).api.attempts.pick.mutate({ threadId: thread.id });
      for (const other of others.filter((each) => machineOf(each) !== machineOf(thread)))
        void attempt(`The attempt on ${machineOf(other).name()} was not archived`, () =>
          machineOf(other).api.threads.archive.mutate({ threadId: other.id }),
        );
      navigate(threadPath(thread));
      const run = (): unknown =>
        attempt("Could not undo", () =>
          Promise.all(
            others.map((other) => machineOf(other).api.threads.restore.mutate({ threadId: other.id })),
          ),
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
      <ErrorText
        message={summaries()
          .find(({ problem }) => problem())
          ?.problem()}
      />
      <div class="flex min-h-0 flex-1 snap-x divide-x overflow-x-auto">
        <For each={props.threads}>
          {(thread, index) => (
            <InEnvironment environment={machineOf(thread)}>
              <AttemptColumn
                thread={thread}
                number={index() + 1}
                summary={summaries()
                  .flatMap(({ value }) => value() ?? [])
                  .find(({ threadId }) => threadId === thread.id)}
                against={props.threads.find(({ id }) => id === against())}
                onPick={
                  props.threads.some((other) => other !== thread && isOpenThread(other))
                    ? () => pick(thread)
                    : undefined
                }
              />
            </InEnvironment>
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
              placeholder="A follow-up for every attempt"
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
