import { messageOf } from "@trestle/protocol/refusal";
import { RECIPE_FILE, type Script } from "@trestle/protocol/workspace";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import Wrench from "lucide-solid/icons/wrench";
import { createEffect, createSignal, type JSX, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorText, Spinner } from "../../ui/states.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { ScriptText } from "./script-text.tsx";

/** For a worktree whose setup waits for consent, holds up the agent, or has failed. */
export default function SetupBanner(): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const dismiss = (): Promise<boolean> =>
    attempt("Could not dismiss this", () => api.workspace.dismissSetup.mutate({ threadId: thread.id }));
  return (
    <Switch fallback={<Waiting onSkip={dismiss} />}>
      <Match when={thread.setup === "failed"}>
        <Failure onDismiss={dismiss} />
      </Match>
      <Match when={thread.setup === "needs-consent"}>
        <Consent onSkip={dismiss} />
      </Match>
    </Switch>
  );
}

function Waiting(props: { onSkip(): void }): JSX.Element {
  return (
    <section aria-label="Setup" class="flex flex-none flex-wrap items-center gap-2 border-b py-2 pr-2 pl-4">
      <Spinner class="text-muted-foreground" />
      <p class="min-w-64 flex-1">This worktree is being set up. The agent starts when that ends.</p>
      <div class="ml-auto flex gap-2">
        <ShowOutput />
        <Button title="Start the agent now, while setup goes on" onClick={() => props.onSkip()}>
          Skip
        </Button>
      </div>
    </section>
  );
}

function ShowOutput(): JSX.Element {
  const { terminals } = useThread();
  return (
    <Show when={terminals.all.find(({ purpose }) => purpose === "setup")}>
      {(terminal) => (
        <Button onClick={() => terminals.reveal(terminal(), { focus: true })}>Show output</Button>
      )}
    </Show>
  );
}

function Consent(props: { onSkip(): void }): JSX.Element {
  const { api, state } = useEnvironment();
  const { thread } = useThread();
  const setup = { threadId: thread.id, name: "setup" } as const;
  const [script, setScript] = createSignal<Script | null>();
  const [problem, setProblem] = createSignal<string>();
  const load = (): Promise<unknown> =>
    api.workspace.script.query(setup).then(
      (found) => [
        setScript(found),
        setProblem(found ? undefined : "The project no longer has a setup command."),
      ],
      (error: unknown) => setProblem(messageOf(error)),
    );
  createEffect(() => state() === "online" && load());
  const allow = async (): Promise<void> => {
    const start = (): unknown => api.workspace.start.mutate({ ...setup, consent: script()?.fingerprint });
    // It may have changed since it was shown.
    if (!(await attempt("Setup did not start", start))) await load();
  };
  return (
    <section aria-label="Setup" class="flex flex-none gap-2 border-b bg-warning/8 px-4 py-3">
      <Wrench class="mt-0.75 text-warning" />
      <div class="flex min-w-0 flex-1 flex-col gap-2">
        <p>
          <span class="font-medium">Set up this worktree?</span> The command in the project's {RECIPE_FILE} is
          new or has changed. It runs with your rights, here and in each new worktree.
          {thread.waitsForSetup && " The agent waits until you decide."}
        </p>
        <Show when={script()}>{(found) => <ScriptText script={found()} />}</Show>
        <ErrorText message={problem()} />
        <div class="flex gap-2">
          <Button
            variant="default"
            consequential={script()?.fingerprint}
            disabled={!script()}
            onClick={allow}
          >
            Allow and run
          </Button>
          <Button onClick={() => props.onSkip()}>Skip</Button>
        </div>
      </div>
    </section>
  );
}

function Failure(props: { onDismiss(): void }): JSX.Element {
  const { api } = useEnvironment();
  const { thread } = useThread();
  const retry = (): Promise<boolean> =>
    attempt("Setup did not start", () => api.workspace.retrySetup.mutate({ threadId: thread.id }));
  return (
    <section
      role="alert"
      aria-label="Setup"
      class="flex flex-none flex-wrap items-center gap-2 border-b bg-destructive/8 py-2 pr-2 pl-4"
    >
      <p class="wrap-anywhere flex min-w-64 flex-1 gap-2 whitespace-pre-wrap text-destructive-foreground">
        <CircleAlert class="mt-0.75" />
        {thread.setupProblem}
      </p>
      <ShowOutput />
      <Button onClick={retry}>Try again</Button>
      <Button variant="ghost-muted" onClick={() => props.onDismiss()}>
        Dismiss
      </Button>
    </section>
  );
}
