import type { SignInMethod, SignInPage } from "@trestle/protocol/agent-setup";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";
import type { ThreadTerminals } from "../../workbench/thread-terminals.ts";

/** Offers the agent's own ways to sign in. The bridge goes on with the waiting message afterwards. */
export default function SignInDialog({
  thread,
  terminals,
}: {
  thread: Thread;
  terminals: ThreadTerminals;
}): JSX.Element {
  const environment = useEnvironment();
  const { agentSetup } = environment.api;
  const threadId = thread.id;
  const methods = createQuery(() => agentSetup.signInMethods.query({ threadId }));
  const [chosenId, choose] = createSignal<string>();
  const chosen = (): SignInMethod | undefined =>
    methods.value()?.find(({ id }) => id === chosenId()) ?? methods.value()?.[0];
  const form = environment.drafts.about("provider", thread.provider, "sign-in");
  const key = form.field("key", "", { inMemory: () => true });
  const [page, setPage] = createSignal<SignInPage | null>(null);
  onCleanup(agentSetup.watchSignIn.subscribe({ threadId }, { onData: setPage }).unsubscribe);
  let isWaiting = false;
  onCleanup(() => {
    // If this fails, the bridge gives up by itself.
    if (isWaiting) agentSetup.cancelSignIn.mutate({ threadId }).catch(() => {});
    isWaiting = false;
  });

  const signIn = async (): Promise<void> => {
    const { id: methodId = "", needs } = chosen() ?? {};
    isWaiting = true;
    const terminal = await agentSetup.signIn
      .mutate({ threadId, methodId, key: needs === "key" ? key.get() : undefined })
      // Closing the dialog cancels it, which is no news to the user.
      .catch((error: unknown) => (isWaiting ? Promise.reject(error) : null));
    isWaiting = false;
    if (terminal) terminals.reveal(terminal, { focus: true });
  };
  return (
    <FormDialog
      title={`Sign in to ${providerLabel(environment, thread.provider)}`}
      submitLabel={chosen()?.needs === "terminal" ? "Open a terminal" : "Sign in"}
      disabled={!chosen() || (chosen()?.needs === "key" && key.get().trim() === "")}
      drafts={form}
      onSubmit={signIn}
    >
      <Show
        when={methods.value()}
        fallback={<Pending what="the ways to sign in" problem={methods.problem()} onRetry={methods.reload} />}
      >
        <div role="radiogroup" aria-label="Method">
          <For
            each={methods.value()}
            fallback={<p>This agent offers no way to sign in from here. Use its own program.</p>}
          >
            {(method) => (
              <Choice
                name="method"
                label={method.label}
                description={method.description}
                checked={method === chosen()}
                onChange={() => choose(method.id)}
              />
            )}
          </For>
        </div>
      </Show>
      <Show when={chosen()?.needs === "key"}>
        <TextField label="API key" type="password" value={key.get()} onChange={key.set} />
      </Show>
      <Show when={page()}>
        {(shown) => (
          <p role="status" class="wrap-anywhere whitespace-pre-wrap rounded-md border p-2.5">
            {shown().message}
            <a
              href={shown().url}
              target="_blank"
              rel="noopener noreferrer"
              class="mt-1 block text-primary underline"
            >
              {shown().url}
            </a>
          </p>
        )}
      </Show>
    </FormDialog>
  );
}
