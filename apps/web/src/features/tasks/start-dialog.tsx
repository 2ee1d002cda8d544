import { useNavigate } from "@solidjs/router";
import { messageOf } from "@trestle/protocol/refusal";
import type { TaskBrief } from "@trestle/protocol/task";
import type { Mode } from "@trestle/protocol/thread";
import Ban from "lucide-solid/icons/ban";
import Bot from "lucide-solid/icons/bot";
import GitBranch from "lucide-solid/icons/git-branch";
import { type Accessor, createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { ScrollBox } from "../../ui/scroll-box.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { modesFor } from "../../workbench/modes.ts";
import { threadPath } from "../../workbench/thread-state.tsx";
import { agentOptions, PLACES } from "../home/new-thread.tsx";

// The agent carries over to the next task. Access does not: more of it is chosen each time.
const [chosenProvider, setProvider] = createSignal<string>();

export default function StartDialog(props: { taskKey: string; blockers: Accessor<string[]> }): JSX.Element {
  const { api, providers, threads } = useEnvironment();
  const navigate = useNavigate();
  const key = props.taskKey;
  const [mode, setMode] = createSignal<Mode>("approval-required");
  const [worktree, setWorktree] = createSignal(true);
  const [brief, setBrief] = createSignal<TaskBrief>();
  const [problem, setProblem] = createSignal<string>();
  api.tasks.brief.query({ key }).then(setBrief, (error: unknown) => setProblem(messageOf(error)));
  const provider = (): string | undefined =>
    (
      providers()?.find((info) => info.key === chosenProvider()) ??
      providers()?.find((info) => info.isDefault)
    )?.key;

  const start = async (): Promise<void> => {
    const thread = await api.tasks.start.mutate({
      key,
      provider: provider(),
      mode: mode(),
      worktree: worktree(),
    });
    threads.include(thread);
    navigate(threadPath(thread));
  };

  return (
    <FormDialog title={`Start ${key}`} class="max-w-lg" submitLabel="Start" focusSubmit onSubmit={start}>
      <Show when={props.blockers().length > 0}>
        <p class="flex gap-2 text-warning-foreground">
          <Ban class="mt-0.75" />
          This task still waits for {new Intl.ListFormat("en").format(props.blockers())}.
        </p>
      </Show>
      <ErrorText message={problem()} />
      <section aria-label="What the agent is sent" class="flex min-h-24 flex-col rounded-lg border bg-code">
        <ScrollBox class="wrap-anywhere max-h-52 flex-1 overflow-y-auto whitespace-pre-wrap px-3 py-2">
          {brief()?.prompt}
        </ScrollBox>
        <Show when={worktree() && brief()}>
          <p class="flex items-center gap-1.5 border-t px-3 py-1.5 font-mono text-muted-foreground text-xs">
            <GitBranch class="size-3" />
            <span class="truncate">{brief()?.branch}</span>
          </p>
        </Show>
      </section>
      <div class="-mx-2 flex flex-wrap gap-0.5">
        <Picker
          label="Agent"
          icon={Bot}
          options={agentOptions(providers())}
          value={provider()}
          onChange={setProvider}
        />
        <Picker
          label="Access"
          options={modesFor(providers()?.find((info) => info.key === provider())?.kind)}
          value={mode()}
          onChange={setMode}
        />
        <Picker
          label="Runs in"
          options={PLACES}
          value={worktree() ? "worktree" : "checkout"}
          onChange={(place) => setWorktree(place === "worktree")}
        />
      </div>
    </FormDialog>
  );
}
