import { isAtWork } from "@trestle/protocol/activity";
import type { Project } from "@trestle/protocol/project";
import { createMemo, For, type JSX, onCleanup } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import type { Environment } from "../../client/environment.ts";
import { ownedEnvironments } from "../../client/environments.ts";
import { createQuery } from "../../client/query.tsx";
import { isIncompatible } from "../../client/versions.ts";
import { count } from "../../ui/format.ts";
import { isPageVisible } from "../../ui/media.ts";
import { CONNECTION } from "../../workbench/connection-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { createTwins, type Twins } from "./twins.ts";

const LOAD_EVERY_MS = 10_000;

interface Props {
  project: Project | undefined;
  onChoose(projectId: string): void;
}

/** Shows how busy each machine is, and takes the next thread to the same repository on another. */
export default function Machines(props: Props): JSX.Element {
  const twins = createTwins();
  return (
    <ul aria-label="Machines" class="grid grid-cols-[repeat(auto-fill,minmax(9.5rem,1fr))] gap-1.5 px-1">
      <For each={ownedEnvironments()}>
        {(environment) => <Machine {...props} environment={environment} twins={twins} />}
      </For>
    </ul>
  );
}

function Machine(props: Props & { environment: Environment; twins: Twins }): JSX.Element {
  const here = useEnvironment();
  const { environment, twins } = props;
  const { api, name, state, threads } = environment;
  const load = createQuery(() => api.environment.load.query(), environment);
  const timer = setInterval(() => isPageVisible() && load.reload(), LOAD_EVERY_MS);
  onCleanup(() => clearInterval(timer));
  const working = createMemo(
    () => threads.snapshot().filter((thread) => thread.status === "active" && isAtWork(thread)).length,
  );
  const found = (): Project[] | undefined => twins.of(props.project?.id, environment);
  const isHere = environment === here;
  const canClone = (): boolean => !isHere && found()?.length === 0 && twins.isRepository(props.project?.id);
  const standing = (): string => {
    if (isIncompatible(environment)) return "Needs an upgrade";
    if (state() !== "online") return CONNECTION[state()].label;
    const { average, cores } = load.value() ?? {};
    const busy = average !== undefined && cores ? ` · ${Math.round((100 * average) / cores)}% load` : "";
    return count(working(), "agent") + busy;
  };
  const choose = (): void => {
    const [twin, { project, onChoose }] = [found()?.[0], props];
    if (isHere || !project) return;
    if (twin) onChoose(twin.id);
    else
      openDialog(
        () => import("./clone-dialog.tsx"),
        { project, to: environment, onCloned: ({ id }) => onChoose(id) },
        here,
      );
  };
  return (
    <li class="flex">
      <button
        type="button"
        aria-pressed={isHere}
        disabled={!isHere && (state() !== "online" || !(canClone() || found()?.length))}
        title={canClone() ? `${name()} lacks ${props.project?.name}. Clone it there` : `Start on ${name()}`}
        class="min-w-0 flex-1 rounded-md border px-2.5 py-1.5 text-left enabled:hover:bg-muted aria-pressed:border-primary"
        onClick={choose}
      >
        <span class="flex items-center gap-1.5">
          <span class={`size-1.5 flex-none rounded-full ${CONNECTION[state()].color}`} />
          <span class="flex-1 truncate font-medium">{name()}</span>
          <span class="text-info-foreground text-xs">{state() === "online" && canClone() && "Clone…"}</span>
        </span>
        <span class="block truncate text-muted-foreground text-xs tabular-nums">{standing()}</span>
      </button>
    </li>
  );
}
