import { useNavigate } from "@solidjs/router";
import type { Project } from "@trestle/protocol/project";
import type { Thread } from "@trestle/protocol/thread";
import { cloneProject, moveThread } from "@trestle/protocol/transfers";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { ownedEnvironments } from "../../client/environments.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { TextField } from "../../ui/text-field.tsx";
import { toast } from "../../ui/toasts.tsx";
import { threadPath } from "../../workbench/thread-state.tsx";
import { Draft } from "../composer/draft.ts";
import { AgentChoice } from "../history/agent-choice.tsx";
import { createTransfer, usualClonePath } from "./carriage.tsx";
import { createTwins } from "./twins.ts";

/** With no project, the repository is cloned there first. */
interface Place {
  environment: Environment;
  project?: Project;
}

export default function MoveDialog({ thread }: { thread: Thread }): JSX.Element {
  const from = useEnvironment();
  const navigate = useNavigate();
  const twins = createTwins();
  const { run, Progress } = createTransfer();
  const places = (): Place[] =>
    ownedEnvironments()
      .filter((environment) => environment !== from && environment.state() === "online")
      .flatMap((environment) => {
        const found = twins.of(thread.projectId, environment);
        return found?.length === 0
          ? { environment }
          : (found ?? []).map((project) => ({ environment, project }));
      });
  const keyOf = ({ environment, project }: Place): string => project?.id ?? environment.id;
  const [picked, pick] = createSignal<Place>();
  const chosen = (): Place | undefined => {
    const wanted = picked();
    if (!wanted) return places()[0];
    const there = places().filter(({ environment }) => environment === wanted.environment);
    return there.find((place) => keyOf(place) === keyOf(wanted)) ?? there[0];
  };
  const path = from.drafts
    .about("project", thread.projectId, "clone")
    .field("path", usualClonePath(from.projects.find(thread.projectId)?.path));
  const [agent, setAgent] = createSignal(thread.provider);
  const hasAgent = (): boolean =>
    chosen()
      ?.environment.providers()
      ?.some(({ key, available }) => key === agent() && available) ?? false;
  let isShown = true;
  onCleanup(() => {
    isShown = false;
  });

  const move = async (): Promise<void> => {
    const place = chosen();
    if (!place) return;
    pick(place);
    const to = place.environment;
    const copy = await run(from, to, async (carriage) => {
      const { id: projectId } =
        place.project ?? (await cloneProject(carriage, thread.projectId, path.get().trim()));
      return moveThread(carriage, { threadId: thread.id, projectId, provider: agent() });
    });
    to.threads.include(copy);
    const unsent = new Draft(from.drafts, thread.id);
    if (!unsent.isEmpty) new Draft(to.drafts, copy.id).putBack(unsent.toMessage());
    if (isShown) navigate(threadPath(copy));
    else toast({ title: `Moved "${copy.title}" to ${to.name()}` });
  };

  return (
    <FormDialog title={`Move "${thread.title}"`} submitLabel="Move" disabled={!hasAgent()} onSubmit={move}>
      <p class="text-muted-foreground">
        Its commits, uncommitted work and conversation go straight to the other machine. Ignored files stay
        here. This thread is archived once the copy is whole.
      </p>
      <div role="radiogroup" aria-label="Where to">
        <For each={places()} fallback={<p>No other environment of yours has answered yet.</p>}>
          {(place) => (
            <Choice
              name="place"
              label={place.environment.name()}
              description={place.project?.path ?? "It lacks this repository, which is cloned there first."}
              checked={keyOf(place) === keyOf(chosen() ?? place)}
              onChange={() => pick(place)}
            />
          )}
        </For>
      </div>
      <Show when={chosen() && !chosen()?.project}>
        <TextField label="New folder there" spellcheck={false} value={path.get()} onChange={path.set} />
      </Show>
      <InEnvironment environment={chosen()?.environment}>
        <AgentChoice value={agent()} onChange={setAgent} />
        <Show when={!hasAgent()}>
          <p class="text-warning-foreground">
            That agent is not installed there. Choose another, or install it in Settings.
          </p>
        </Show>
      </InEnvironment>
      <Progress />
    </FormDialog>
  );
}
