import type { RegistryAgent } from "@trestle/protocol/agent-setup";
import { createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";

/** The agents of the ACP registry, which is fetched only when this opens. */
export default function RegistryDialog(): JSX.Element {
  const environment = useEnvironment();
  const agents = createQuery(() => environment.api.agentSetup.registry.query());
  const [filter, setFilter] = createSignal("");
  const matches = ({ name, description }: RegistryAgent): boolean =>
    `${name} ${description}`.toLowerCase().includes(filter().toLowerCase());
  const install = ({ id }: RegistryAgent): void =>
    openDialog(() => import("./install-dialog.tsx"), { source: { registry: id } }, environment);
  return (
    <Dialog title="Agents in the ACP registry" class="max-w-xl">
      <div class="flex-none px-4 py-2">
        <input
          autofocus
          class="field"
          aria-label="Filter"
          placeholder="Filter…"
          onInput={(event) => setFilter(event.currentTarget.value)}
        />
      </div>
      <Show
        when={agents.value()}
        fallback={<Pending what="the registry" problem={agents.problem()} onRetry={agents.reload} />}
      >
        <ul aria-label="Agents" class="divide-y overflow-y-auto px-4 pb-2">
          <For
            each={agents.value()?.filter(matches)}
            fallback={<li class="py-3 text-muted-foreground">No agent matches.</li>}
          >
            {(agent) => (
              <li class="flex items-center gap-3 py-2">
                <div class="wrap-anywhere min-w-0 flex-1">
                  <span class="font-medium">{agent.name}</span>{" "}
                  <span class="text-muted-foreground text-xs">{agent.version}</span>
                  <p class="line-clamp-2 text-muted-foreground text-xs">{agent.description}</p>
                </div>
                <Show when={agent.supported} fallback={<Badge>Not for this machine</Badge>}>
                  <Button aria-label={`Install ${agent.name}…`} onClick={() => install(agent)}>
                    Install…
                  </Button>
                </Show>
              </li>
            )}
          </For>
        </ul>
      </Show>
    </Dialog>
  );
}
