import { useNavigate } from "@solidjs/router";
import { newId } from "@trestle/protocol/ids";
import type { Project } from "@trestle/protocol/project";
import { createEffect, createSignal, For, type JSX, on, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { dateTime } from "../../ui/format.ts";
import { closeSheet } from "../../workbench/layout.ts";
import { threadPath } from "../../workbench/thread-state.tsx";
import { AgentChoice } from "./agent-choice.tsx";

export default function ImportDialog(props: { project: Project }): JSX.Element {
  const { api, providers, threads } = useEnvironment();
  const navigate = useNavigate();
  const projectId = props.project.id;
  const usable = providers()?.filter(({ kind, available }) => kind === "acp" && available) ?? [];
  const [provider, setProvider] = createSignal(
    (usable.find(({ isDefault }) => isDefault) ?? usable[0])?.key ?? "",
  );
  const [chosen, setChosen] = createSignal<string>();
  const listed = createQuery(async () => {
    if (provider() === "") throw new Error("No ACP agent is installed. Settings → Providers installs one.");
    return api.history.importable.query({ projectId, provider: provider() });
  });
  createEffect(on(listed.value, (found) => setChosen(found?.[0]?.id)));
  const goOn = async (): Promise<void> => {
    const thread = await api.history.import.mutate({
      projectId,
      provider: provider(),
      conversation: chosen() ?? "",
      id: newId(),
    });
    threads.include(thread);
    closeSheet();
    navigate(threadPath(thread));
  };
  return (
    <FormDialog
      title="Import a conversation"
      submitLabel="Go on here"
      class="max-w-lg"
      disabled={listed.loading() || !chosen()}
      onSubmit={goOn}
    >
      <p class="text-muted-foreground">
        These were begun with the agent's own program in {props.project.name}. The thread runs in that folder
        too.
      </p>
      <AgentChoice value={provider()} onChange={setProvider} />
      <Show
        when={!listed.loading() && listed.value()}
        fallback={
          <Pending
            what="its conversations"
            problem={listed.loading() ? undefined : listed.problem()}
            onRetry={listed.reload}
          />
        }
      >
        {(found) => (
          <fieldset aria-label="Conversations" class="min-w-0">
            <For each={found()} fallback={<p>It has none here that is not a thread already.</p>}>
              {({ id, title, updatedAt }) => (
                <Choice
                  name="conversation"
                  label={title.slice(0, 200)}
                  description={updatedAt && dateTime(updatedAt)}
                  checked={chosen() === id}
                  onChange={() => setChosen(id)}
                />
              )}
            </For>
          </fieldset>
        )}
      </Show>
    </FormDialog>
  );
}
