import { createSignal, type JSX } from "solid-js";
import { FormDialog } from "../../ui/dialog.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { ModelChoice } from "../../workbench/model-choice.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { AgentChoice } from "../history/agent-choice.tsx";
import { notesOf, type Subject } from "./notes.ts";

export default function OpinionDialog(props: { subject: Subject }): JSX.Element {
  const { environment, thread } = props.subject;
  const usable = (environment.providers() ?? []).filter(({ kind, available }) => kind === "acp" && available);
  const [provider, setProvider] = createSignal(
    (usable.find(({ key }) => key !== thread.provider) ?? usable[0])?.key,
  );
  const [model, setModel] = createSignal<string>();
  // It takes minutes, and Changes shows how it goes.
  const ask = async (): Promise<void> => {
    const request = { threadId: thread.id, provider: provider() ?? "", model: model() };
    void attempt("Could not get a second opinion", () => environment.api.opinions.ask.mutate(request));
    notesOf(props.subject).set({ scope: "all" });
    showPanel("changes");
  };
  return (
    <FormDialog
      title="Ask for a second opinion"
      submitLabel="Review"
      focusSubmit
      disabled={!provider()}
      onSubmit={ask}
    >
      <p class="text-muted-foreground">
        The agent is given your messages and the changes as text, so it can change nothing. Its findings
        appear in Changes, where you keep or drop them.
      </p>
      <div class="flex flex-wrap">
        <AgentChoice value={provider()} onChange={(key) => [setProvider(key), setModel()]} />
        <ModelChoice provider={provider()} value={model()} onChange={setModel} />
      </div>
    </FormDialog>
  );
}
