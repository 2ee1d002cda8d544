import type { ProviderInfo } from "@trestle/protocol/provider";
import Bot from "lucide-solid/icons/bot";
import Server from "lucide-solid/icons/server";
import X from "lucide-solid/icons/x";
import { Index, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { environmentOfProject, ownedEnvironments } from "../../client/environments.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { IconButton } from "../../ui/button.tsx";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { ModelChoice } from "../../workbench/model-choice.tsx";
import { createTwins } from "../machines/twins.ts";
import type { NewThreadChoices, Rival } from "./new-thread-choices.ts";

const HERE = "here";

const agentsOn = (environment: Environment): ProviderInfo[] =>
  environment.providers()?.filter(({ available }) => available) ?? [];

/** The agents that get the prompt besides the first, each on any machine that has the repository. */
export default function MoreAttempts(props: {
  choices: NewThreadChoices;
  agentOptions(providers: ProviderInfo[]): PickerOption<string>[];
}): JSX.Element {
  const here = useEnvironment();
  const { base, project, rivals, setRivals } = props.choices;
  const twins = createTwins();
  const elsewhere = (): PickerOption<string>[] =>
    ownedEnvironments()
      .filter((environment) => environment !== here && environment.state() === "online")
      .flatMap((environment) =>
        (twins.of(project()?.id, environment) ?? []).map(({ id, path }) => ({
          id,
          label: environment.name(),
          description: path,
        })),
      );
  return (
    <ul aria-label="More attempts" class="px-1">
      <Index each={rivals()}>
        {(rival, index) => {
          const set = (next: Rival): void => setRivals(rivals().with(index, next));
          const machine = (): Environment => environmentOfProject(rival().projectId ?? "") ?? here;
          const setAgent = (provider: string, projectId: string | undefined): void =>
            set({ provider, ...(projectId && { projectId }) });
          const moveTo = (id: string): void => {
            const agents = agentsOn(environmentOfProject(id) ?? here);
            const agent =
              agents.find(({ key }) => key === rival().provider) ?? agents.find(({ isDefault }) => isDefault);
            setAgent(agent?.key ?? rival().provider, id === HERE ? undefined : id);
          };
          return (
            <li class="flex items-center gap-0.5">
              <span class="flex-none px-2 text-muted-foreground">Attempt {index + 2}</span>
              <Picker
                label={`Agent of attempt ${index + 2}`}
                icon={Bot}
                options={props.agentOptions(agentsOn(machine()))}
                value={rival().provider}
                onChange={(provider) => setAgent(provider, rival().projectId)}
              />
              <InEnvironment environment={machine()}>
                <ModelChoice
                  provider={rival().provider}
                  value={rival().model}
                  onChange={(model) => set({ ...rival(), model })}
                />
              </InEnvironment>
              <Show when={elsewhere().length > 0 || rival().projectId}>
                <Picker
                  label={`Machine of attempt ${index + 2}`}
                  icon={Server}
                  options={[{ id: HERE, label: here.name() }, ...elsewhere()]}
                  value={rival().projectId ?? HERE}
                  onChange={moveTo}
                />
              </Show>
              <IconButton
                icon={X}
                size="icon-sm"
                label={`Remove attempt ${index + 2}`}
                onClick={() => setRivals(rivals().toSpliced(index, 1))}
              />
            </li>
          );
        }}
      </Index>
      <Show when={rivals().some(({ projectId }) => projectId)}>
        <li class="px-2 text-muted-foreground text-xs">
          Each starts from its own machine's copy of {base() ?? "the base"}.
        </li>
      </Show>
    </ul>
  );
}
