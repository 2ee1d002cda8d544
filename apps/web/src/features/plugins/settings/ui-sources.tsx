import { For, type JSX } from "solid-js";
import { environments } from "../../../client/environments.ts";
import { changePreferences } from "../../../client/roster.ts";
import { attempt } from "../../../ui/toasts.tsx";
import { Toggle } from "../../../ui/toggle.tsx";
import { Row, RowList } from "../../../workbench/section-layout.tsx";

export function UiSources(): JSX.Element {
  return (
    <section class="mt-2 flex flex-col gap-2">
      <div>
        <h3 class="font-medium">Load plugin UI from</h3>
        <p class="text-muted-foreground">
          Plugins' panels, commands, styles and themes reach this browser only from the environments that are
          on.
        </p>
      </div>
      <RowList label="Load plugin UI from">
        <For each={environments()}>
          {({ id, name, url, loadsPluginUi }) => (
            <Row
              title={name()}
              subtitle={url}
              actions={
                <Toggle
                  aria-label={`Load plugin UI from ${name()}`}
                  checked={loadsPluginUi()}
                  onChange={(pluginUi) =>
                    attempt("Could not save that", () => changePreferences(id, { pluginUi }))
                  }
                />
              }
            />
          )}
        </For>
      </RowList>
    </section>
  );
}
