import type { Thread } from "@trestle/protocol/thread";
import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { AgentChoice } from "./agent-choice.tsx";

export default function HandOnDialog(props: { thread: Thread }): JSX.Element {
  const { api } = useEnvironment();
  const [provider, setProvider] = createSignal(props.thread.provider);
  return (
    <FormDialog
      title="Go on with another agent"
      submitLabel="Go on"
      disabled={provider() === props.thread.provider}
      onSubmit={() => api.threads.configure.mutate({ threadId: props.thread.id, provider: provider() })}
    >
      <p class="text-muted-foreground">
        It works on the same files, and gets a recap of the conversation with your next message.
      </p>
      <AgentChoice value={provider()} onChange={setProvider} />
    </FormDialog>
  );
}
