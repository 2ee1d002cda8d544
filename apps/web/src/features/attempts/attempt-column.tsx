import { A } from "@solidjs/router";
import type { AttemptSummary } from "@trestle/protocol/attempts";
import type { Thread } from "@trestle/protocol/thread";
import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { Button } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { duration, money } from "../../ui/format.ts";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { CheckMark, checkOf } from "../../workbench/check-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { isOpenThread, stateOf, ThreadIndicator, threadPath } from "../../workbench/thread-state.tsx";
import { startCheck } from "../checks/check-actions.ts";
import { restoreThread } from "../threads/thread-actions.ts";
import { Markdown } from "../timeline/markdown.tsx";
import { AttemptDiff } from "./attempt-diff.tsx";

interface Props {
  thread: Thread;
  number: number;
  summary: AttemptSummary | undefined;
  /** Without it, the diff is from the base. */
  against: Thread | undefined;
  onPick?(): void;
}

export function AttemptColumn(props: Props): JSX.Element {
  const environment = useEnvironment();
  const { thread } = props;
  const agent = (): string => {
    const models = environment.providers()?.find(({ key }) => key === thread.provider)?.offer?.models;
    const model = models?.choices.find(({ id }) => id === thread.model)?.label ?? thread.model;
    return [providerLabel(environment, thread.provider), model ?? []].flat().join(", ");
  };
  const isApart = (): boolean => props.against !== undefined && !environment.threads.find(props.against.id);
  const cost = (): string => {
    const { cost: amount = null, currency } = props.summary ?? {};
    return amount !== null && currency ? money(amount, currency) : "Not reported";
  };
  return (
    <section
      aria-label={`Attempt ${props.number}`}
      class="flex min-w-[min(20rem,88vw)] flex-1 basis-0 snap-start flex-col"
    >
      <header class="above-toasts flex h-10 flex-none items-center gap-2 border-b pr-2 pl-3">
        <h2 class="min-w-0 flex-1 truncate font-medium">
          <A href={threadPath(thread)} class="hover:underline" title="Open its thread">
            {props.number}. {agent()}
          </A>
        </h2>
        <EnvironmentName />
        <Show when={thread.kind === "acp" && thread.turn && thread.attention}>
          <Button
            size="sm"
            variant="default"
            onClick={() => openDialog(() => import("../timeline/request-dialog.tsx"), { thread })}
          >
            Answer
          </Button>
        </Show>
        <Show
          when={isOpenThread(thread)}
          fallback={
            <Button size="sm" variant="ghost-muted" onClick={() => restoreThread(environment, thread.id)}>
              Restore
            </Button>
          }
        >
          <Show when={props.onPick}>
            <Button size="sm" consequential onClick={() => props.onPick?.()}>
              Pick
            </Button>
          </Show>
        </Show>
      </header>
      <ScrollBox class="min-h-0 flex-1 overflow-y-auto">
        <dl class="border-b px-3 py-2 text-xs">
          <Fact name="State">
            <ThreadIndicator thread={thread} />
            {stateOf(thread)}
          </Fact>
          <Fact name="Check">
            {thread.check ? <CheckMark check={checkOf(thread)} worded /> : "Not checked"}
            <Show when={isOpenThread(thread) && !thread.turn && (thread.check ?? "stale") === "stale"}>
              <Button
                size="sm"
                variant="ghost-muted"
                class="-my-1"
                onClick={() => startCheck(environment, thread, "run")}
              >
                Check
              </Button>
            </Show>
          </Fact>
          <Fact name="Time">{props.summary?.workedMs ? duration(props.summary.workedMs) : "None yet"}</Fact>
          <Fact name="Cost">{cost()}</Fact>
          <Fact name="Lines">
            <DiffStat diffs={[thread]} />
          </Fact>
        </dl>
        <ScrollBox class="h-40 overflow-y-auto border-b px-3 py-2">
          <Show
            when={props.summary?.answer}
            fallback={
              <p class="text-muted-foreground">
                {thread.kind === "acp" ? "No answer yet." : "Its answer is in its thread."}
              </p>
            }
          >
            {(answer) => <Markdown text={answer()} streaming={false} />}
          </Show>
        </ScrollBox>
        <Show
          when={props.against !== thread}
          fallback={<p class="p-3 text-muted-foreground">The others show how they differ from this one.</p>}
        >
          <Show when={isApart()}>
            <p class="border-b p-3 text-muted-foreground">
              That attempt is on another machine, so this one is shown against its base.
            </p>
          </Show>
          <AttemptDiff thread={thread} against={isApart() ? undefined : props.against} />
        </Show>
      </ScrollBox>
    </section>
  );
}

function Fact(props: ParentProps<{ name: string }>): JSX.Element {
  return (
    <div class="flex h-6 items-center gap-2">
      <dt class="w-12 flex-none text-muted-foreground">{props.name}</dt>
      <dd class="flex min-w-0 items-center gap-1.5">{props.children}</dd>
    </div>
  );
}
