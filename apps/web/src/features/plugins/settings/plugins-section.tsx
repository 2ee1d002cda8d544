import type { Plugin } from "@trestle/protocol/plugin";
import Compass from "lucide-solid/icons/compass";
import Plus from "lucide-solid/icons/plus";
import { createMemo, For, type JSX, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { Button } from "../../../ui/button.tsx";
import { createFileDrop } from "../../../ui/file-drop.ts";
import { Loading } from "../../../ui/states.tsx";
import { attempt } from "../../../ui/toasts.tsx";
import { openDialog } from "../../../workbench/dialog-host.tsx";
import { RowList, SectionLayout } from "../../../workbench/section-layout.tsx";
import { droppedFolder, type LocalFolder } from "./local-folder.ts";
import { PluginRow } from "./plugin-row.tsx";
import { UiSources } from "./ui-sources.tsx";

const openAddPlugin = (folder?: LocalFolder): void =>
  openDialog(() => import("./add-plugin-dialog.tsx"), { folder });

export default function PluginsSection(): JSX.Element {
  const { api, plugins, isOwner } = useEnvironment();
  if (isOwner) api.plugins.lookForSandbox.mutate().catch(() => {});
  const sorted = createMemo(() => plugins.rows().toSorted((a, b) => a.name.localeCompare(b.name)));
  const rows = (): Plugin[] => sorted().filter(({ bundled }) => !bundled);
  const included = (): Plugin[] => sorted().filter(({ bundled }) => bundled);
  const drop = createFileDrop((transfer) =>
    attempt("Could not read the folder", async () => openAddPlugin(await droppedFolder(transfer))),
  );
  // The whole page takes a drop, so that one that misses does not make the browser leave it.
  if (isOwner) drop.acceptOn(document.documentElement);
  return (
    <SectionLayout
      title="Plugins"
      description="Plugins written for PlaneAI or T3 Code run here as they are."
      actions={
        <Show when={isOwner}>
          <Button onClick={() => openDialog(() => import("./discover-dialog.tsx"), {})}>
            <Compass />
            Discover
          </Button>
          <Button onClick={() => openAddPlugin()}>
            <Plus />
            Add plugin
          </Button>
        </Show>
      }
    >
      <Switch>
        <Match when={rows().length > 0}>
          <RowList label="Plugins">
            <For each={rows()}>{(plugin) => <PluginRow plugin={plugin} />}</For>
          </RowList>
        </Match>
        <Match when={plugins.fresh()}>
          <p class="rounded-lg border border-dashed px-3.5 py-3 text-muted-foreground">
            No plugins added yet.{" "}
            {isOwner && "Drop a plugin's folder or .tgz on this page, or choose Add plugin."}
          </p>
        </Match>
        <Match when>
          <Loading label="Loading plugins…" />
        </Match>
      </Switch>
      <Show when={included().length > 0}>
        <h3 class="-mb-2 font-medium text-muted-foreground">Included with Trestle</h3>
        <RowList label="Included with Trestle">
          <For each={included()}>{(plugin) => <PluginRow plugin={plugin} />}</For>
        </RowList>
      </Show>
      <UiSources />
      <Show when={drop.isOver()}>
        <div class="pointer-events-none fixed inset-2 z-60 grid place-items-center rounded-xl border-2 border-ring border-dashed bg-background/85 font-medium text-base">
          Drop a plugin's folder or .tgz to install it
        </div>
      </Show>
    </SectionLayout>
  );
}
