import type { McpServerInfo } from "@trestle/protocol/mcp-server";
import Plus from "lucide-solid/icons/plus";
import Trash from "lucide-solid/icons/trash";
import { createSignal, For, type JSX, onCleanup, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { ErrorText } from "../../ui/states.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { Row, RowList } from "../../workbench/section-layout.tsx";

export function McpServerList(): JSX.Element {
  const { api, projects } = useEnvironment();
  const [servers, setServers] = createSignal<McpServerInfo[]>([]);
  const [problem, setProblem] = createSignal<string>();
  onCleanup(
    api.mcpServers.watch.subscribe(undefined, {
      onData: setServers,
      onError: ({ message }) => setProblem(message),
    }).unsubscribe,
  );
  const remove = ({ name, projectId }: McpServerInfo): void =>
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: `Remove ${name}?`,
      text: "Its secrets are deleted with it. Agents that are at work keep it until they next start.",
      submitLabel: "Remove",
      destructive: true,
      onConfirm: () => api.mcpServers.remove.mutate({ name, projectId }),
    });
  return (
    <section aria-label="MCP servers" class="mt-4 flex flex-col gap-3">
      <header class="flex flex-wrap items-end gap-x-6 gap-y-3">
        <div class="min-w-56 flex-1">
          <h2 class="font-semibold text-base">MCP servers</h2>
          <p class="text-muted-foreground">Your own tools, which every chat agent is given.</p>
        </div>
        <Button onClick={() => openDialog(() => import("./add-mcp-server-dialog.tsx"), {})}>
          <Plus />
          Add server
        </Button>
      </header>
      <ErrorText message={problem()} />
      <Show when={servers().length > 0}>
        <RowList label="Servers">
          <For each={servers()}>
            {(server) => (
              <Row
                title={server.name}
                badges={
                  <>
                    <Badge>
                      {server.projectId === null
                        ? "All projects"
                        : (projects.find(server.projectId)?.name ?? "A removed project")}
                    </Badge>
                    <Show when={server.secretNames.length}>
                      {(total) => <Badge>{count(total(), "secret")}</Badge>}
                    </Show>
                  </>
                }
                subtitle={
                  <span class="font-mono">
                    {"url" in server.target
                      ? server.target.url
                      : [server.target.command, ...server.target.args].join(" ")}
                  </span>
                }
                actions={
                  <IconButton icon={Trash} label={`Remove ${server.name}…`} onClick={() => remove(server)} />
                }
              />
            )}
          </For>
        </RowList>
      </Show>
    </section>
  );
}
