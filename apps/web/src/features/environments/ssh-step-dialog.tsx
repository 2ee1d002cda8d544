import { messageOf } from "@trestle/protocol/refusal";
import { createSignal, type JSX, onCleanup, Show, useContext } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { CloseDialog } from "../../ui/close-dialog.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorText } from "../../ui/states.tsx";
import { toast } from "../../ui/toasts.tsx";
import { SshProgress } from "./ssh-progress.tsx";

/** The step begins as the dialog opens. An upgrade goes on if it is closed, and a sign-in does not. */
export default function SshStepDialog({
  name,
  step,
}: {
  name: string;
  step: "connect" | "upgrade";
}): JSX.Element {
  const { ssh } = useEnvironment().api;
  const close = useContext(CloseDialog);
  const [problem, setProblem] = createSignal<string>();
  let [isShown, isRunning] = [true, false];
  const cancel = (): void => void (isRunning && ssh.cancel.mutate({ name }).catch(() => {}));
  onCleanup(() => {
    isShown = false;
    if (step === "connect") cancel();
  });
  const start = async (): Promise<void> => {
    setProblem();
    isRunning = true;
    const outcome = await ssh[step].mutate({ name, canAnswer: true }).catch(messageOf);
    isRunning = false;
    if (typeof outcome === "string") {
      if (isShown) setProblem(outcome);
      else if (step === "upgrade")
        toast({ tone: "error", title: `${name} was not upgraded`, description: outcome });
      return;
    }
    if (isShown) close();
    if (step === "upgrade") toast({ title: `${name} runs Trestle ${outcome.version}` });
  };
  void start();
  return (
    <Dialog title={step === "connect" ? `Connect to ${name}` : `Upgrade ${name}`} class="max-w-xl">
      <div class="flex min-h-0 flex-col gap-3 overflow-y-auto px-4 py-2">
        <Show when={problem()} fallback={<SshProgress name={name} />}>
          <ErrorText message={problem()} />
        </Show>
      </div>
      <footer class="flex justify-end gap-2 px-4 pt-2 pb-4">
        <Button onClick={() => [step === "upgrade" && cancel(), close()]}>Cancel</Button>
        <Show when={problem()}>
          <Button variant="default" onClick={start}>
            Try again
          </Button>
        </Show>
      </footer>
    </Dialog>
  );
}
