import type { Thread } from "@trestle/protocol/thread";
import { createSignal, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { FixingAccess, putInSandbox } from "./fixing-access.tsx";

export default function FixDialog(props: { thread: Thread; onStart(): Promise<unknown> }): JSX.Element {
  const environment = useEnvironment();
  const [sandboxed, setSandboxed] = createSignal(true);
  const start = async (): Promise<void> => {
    if (sandboxed()) await putInSandbox(environment, [props.thread]);
    await props.onStart();
  };
  return (
    <FormDialog title="Fix until it passes" submitLabel="Start" focusSubmit onSubmit={start}>
      <p class="text-muted-foreground">The agent is handed each failure, for a few rounds, without you.</p>
      <FixingAccess threads={[props.thread]} sandboxed={sandboxed()} onChange={setSandboxed} />
    </FormDialog>
  );
}
