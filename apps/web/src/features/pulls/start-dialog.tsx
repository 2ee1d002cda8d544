import { useNavigate } from "@solidjs/router";
import { newId } from "@trestle/protocol/ids";
import type { PullRequest } from "@trestle/protocol/pull-request";
import type { Mode } from "@trestle/protocol/thread";
import Bot from "lucide-solid/icons/bot";
import { createSignal, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { TextArea } from "../../ui/text-area.tsx";
import { MODES } from "../../workbench/modes.ts";
import { threadPath } from "../../workbench/thread-state.tsx";
import { agentOptions } from "../home/new-thread.tsx";

interface Props {
  projectId: string;
  pull: PullRequest;
  /** Makes the failed checks its first message. */
  withChecks: boolean;
}

export default function StartFromPullDialog(props: Props): JSX.Element {
  const { api, drafts, providers, threads } = useEnvironment();
  const navigate = useNavigate();
  const { number, title, fork, head } = props.pull;
  const id = newId();
  const text = drafts.about("project", props.projectId, "pulls").field(String(number), "");
  const [mode, setMode] = createSignal<Mode>("approval-required");
  const [chosen, setChosen] = createSignal<string>();
  const provider = (): string => chosen() ?? providers()?.find((info) => info.isDefault)?.key ?? "";

  const start = async (): Promise<void> => {
    const message = !props.withChecks && text.get().trim() ? { id: newId(), text: text.get() } : undefined;
    const request = { id, projectId: props.projectId, number, provider: provider(), mode: mode(), message };
    const thread = await api.pulls.startThread.mutate(request);
    threads.include(thread);
    if (props.withChecks) await api.pulls.sendFailedChecks.mutate({ threadId: id, number });
    navigate(threadPath(thread));
  };

  return (
    <FormDialog
      title={`Start a thread on #${number}`}
      submitLabel="Start"
      class="max-w-lg"
      disabled={provider() === ""}
      focusSubmit={props.withChecks}
      drafts={props.withChecks ? undefined : text}
      onSubmit={start}
    >
      <p class="wrap-anywhere text-muted-foreground">
        It gets a worktree with the commits of "{title}", and pushes to {head}.
        {props.withChecks && " The agent is sent the failed checks."}
      </p>
      <Show when={fork}>
        <p class="text-warning-foreground">
          This code comes from {fork}. Your setup script, git hooks and the agent may run it on this machine.
        </p>
      </Show>
      <Show when={!props.withChecks}>
        <TextArea
          autofocus
          label="First message"
          placeholder="What should the agent do? (optional)"
          value={text.get()}
          onChange={text.set}
        />
      </Show>
      <div class="-mx-2 flex flex-wrap gap-0.5">
        <Picker label="Access" options={MODES} value={mode()} onChange={setMode} />
        <Picker
          label="Agent"
          icon={Bot}
          options={agentOptions(providers())}
          value={provider()}
          onChange={setChosen}
        />
      </div>
    </FormDialog>
  );
}
