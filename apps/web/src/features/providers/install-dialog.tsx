import type { InstallSource } from "@trestle/protocol/agent-setup";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { toast } from "../../ui/toasts.tsx";

/** Shows what an install will run, and then its progress. It goes on if the dialog is closed. */
export default function InstallDialog({
  source,
  onInstalled,
}: {
  source: InstallSource;
  onInstalled?(): void;
}): JSX.Element {
  const { agentSetup } = useEnvironment().api;
  const plan = createQuery(() => agentSetup.plan.query({ source }));
  const [progress, setProgress] = createSignal<Record<string, string>>({});
  onCleanup(agentSetup.watchInstalls.subscribe(undefined, { onData: setProgress }).unsubscribe);
  const line = (): string | undefined => progress()[plan.value()?.key ?? ""];
  const install = async (): Promise<void> => {
    const { label } = await agentSetup.install.mutate({ source, consent: plan.value()?.fingerprint ?? "" });
    toast({ tone: "success", title: `${label} is installed` });
    onInstalled?.();
  };
  return (
    <FormDialog
      title={`Install ${plan.value()?.label ?? "an agent"}`}
      class="max-w-lg"
      submitLabel="Install"
      disabled={!plan.value() || line() !== undefined}
      onSubmit={install}
    >
      <Show when={plan.value()} fallback={<Pending what="the plan" problem={plan.problem()} />}>
        {(found) => (
          <>
            <p class="wrap-anywhere">
              This runs with your rights, in <code class="text-xs">{found().folder}</code>.
              {found().replaces && ` It replaces the command of your provider "${found().key}".`}
            </p>
            <ol
              aria-label="Steps"
              class="divide-y rounded-md border bg-code font-mono text-code-foreground text-xs leading-5"
            >
              <For each={found().steps}>{(step) => <li class="wrap-anywhere px-2.5 py-1.5">{step}</li>}</For>
            </ol>
            <p role="status" class="truncate text-muted-foreground text-xs empty:hidden">
              {line()}
            </p>
          </>
        )}
      </Show>
    </FormDialog>
  );
}
