import { useNavigate } from "@solidjs/router";
import { newId } from "@trestle/protocol/ids";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { threadPath } from "../../workbench/thread-state.tsx";
import { AgentChoice } from "./agent-choice.tsx";

export default function ForkDialog(props: { thread: Thread; turn?: number }): JSX.Element {
  const { api, threads } = useEnvironment();
  const navigate = useNavigate();
  const { thread, turn } = props;
  const [provider, setProvider] = createSignal(thread.provider);
  const id = newId();
  const fork = async (): Promise<void> => {
    const forked = await api.history.fork.mutate({ threadId: thread.id, id, turn, provider: provider() });
    threads.include(forked);
    navigate(threadPath(forked));
  };
  return (
    <FormDialog title={`Fork "${thread.title}"?`} submitLabel="Fork" focusSubmit onSubmit={fork}>
      <p class="text-muted-foreground">
        A new thread gets a worktree of its own, with the conversation and the files as they were after{" "}
        {turn ? `turn ${turn}` : "the last turn"}. It leaves out what was edited, committed or undone since.
      </p>
      <AgentChoice value={provider()} onChange={setProvider} />
    </FormDialog>
  );
}
