import { messageOf } from "@trestle/protocol/refusal";
import Sparkles from "lucide-solid/icons/sparkles";
import { createSignal, type JSX, Show } from "solid-js";
import type { DraftField } from "../../client/drafts.ts";
import { providerLabel } from "../../client/environment.ts";
import { Button } from "../../ui/button.tsx";
import { ErrorText, Spinner } from "../../ui/states.tsx";
import type { Subject } from "./notes.ts";

interface Props {
  subject: Subject;
  fields: DraftField<string>[];
  /** A text for each of the fields. */
  draft(): Promise<string[]>;
}

/** Has the thread's agent fill in some fields. What the user had written there is one click away. */
export function DraftButton(props: Props): JSX.Element {
  const { environment, thread } = props.subject;
  const [working, setWorking] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const [replaced, setReplaced] = createSignal<string[]>();
  const fill = (texts: string[]): void => {
    for (const [index, field] of props.fields.entries()) field.set(texts[index] ?? "");
  };
  const draft = async (): Promise<void> => {
    if (working()) return;
    setWorking(true);
    setProblem();
    try {
      const texts = await props.draft();
      if (!replaced() && props.fields.some((field) => field.isChanged()))
        setReplaced(props.fields.map((field) => field.get()));
      fill(texts);
    } catch (error) {
      setProblem(messageOf(error));
    } finally {
      setWorking(false);
    }
  };
  return (
    <Show when={thread.kind === "acp"}>
      <div class="-mt-1 flex flex-wrap gap-1.5">
        <Button size="sm" onClick={draft}>
          {working() ? <Spinner /> : <Sparkles />}
          Draft with {providerLabel(environment, thread.provider)}
        </Button>
        <Show when={replaced()}>
          {(texts) => (
            <Button size="sm" variant="ghost-muted" onClick={() => [fill(texts()), setReplaced()]}>
              Back to my text
            </Button>
          )}
        </Show>
      </div>
      <ErrorText message={problem()} />
    </Show>
  );
}
