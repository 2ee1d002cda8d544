import type { Plugin } from "@trestle/protocol/plugin";
import type { PluginConfinement, PluginSandbox, Refused } from "@trestle/protocol/sandbox";
import { For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { Button } from "../../../ui/button.tsx";
import { Choice } from "../../../ui/choice.tsx";
import { FormDialog } from "../../../ui/dialog.tsx";
import { ErrorText } from "../../../ui/states.tsx";
import { createGrantForm } from "../../../workbench/grant-fields.tsx";
import { explainReach } from "./reach.ts";

type Way = "declared" | "all" | "chosen";

function wayOf({ isChosen, grants }: PluginSandbox): Way {
  if (!grants) return "all";
  return isChosen ? "chosen" : "declared";
}

export default function SandboxDialog(props: { plugin: Plugin; sandbox: PluginSandbox }): JSX.Element {
  const { api, drafts } = useEnvironment();
  const { plugin, sandbox } = props;
  const form = drafts.about("plugin", plugin.id, "sandbox");
  const way = form.field<Way>("way", () => wayOf(sandbox));
  const grants = createGrantForm(form, () => sandbox.grants);
  const save = (): Promise<unknown> => {
    const choices: Record<Way, PluginConfinement | null> = {
      declared: null,
      all: sandbox.declared && { all: true },
      chosen: grants.read(),
    };
    return api.plugins.confine.mutate({ id: plugin.id, confinement: choices[way.get()] });
  };
  const allow = (refused: Refused): void => {
    way.set("chosen");
    grants.add({ [refused.kind]: [refused.grant] });
  };
  const Option = (own: { way: Way; label: string; description?: string }): JSX.Element => (
    <Choice
      name="way"
      label={own.label}
      description={own.description}
      checked={way.get() === own.way}
      onChange={() => way.set(own.way)}
    />
  );

  return (
    <FormDialog
      title={`Sandbox of ${plugin.name}`}
      class="max-w-lg"
      submitLabel={plugin.enabled ? "Save and restart it" : "Save"}
      drafts={form}
      onSubmit={save}
    >
      <ErrorText
        message={
          sandbox.problem && `${sandbox.problem} Until then, a plugin that you confine does not start.`
        }
      />
      <fieldset aria-label="What its backend may use">
        <Show when={sandbox.declared}>
          {(declared) => (
            <Option
              way="declared"
              label="What it declares"
              description={explainReach(declared()).join("\n")}
            />
          )}
        </Show>
        <Option
          way="chosen"
          label="Only what I grant"
          description="Its own folders, and what you list below."
        />
        <Option way="all" label="Everything" description={explainReach(null).join()} />
      </fieldset>
      <Show when={sandbox.refused.length > 0}>
        <section aria-label="Refused" class="flex-none divide-y rounded-lg border">
          <For each={sandbox.refused}>
            {(refused) => (
              <div class="flex items-center gap-2 py-1 pr-1 pl-3">
                <p class="wrap-anywhere min-w-0 flex-1">
                  <span class="text-muted-foreground">
                    Refused {refused.kind === "hosts" ? "a connection" : "a write"} to{" "}
                  </span>
                  {refused.target}
                </p>
                <Button
                  size="sm"
                  disabled={way.get() === "chosen" && grants.read()[refused.kind].includes(refused.grant)}
                  onClick={() => allow(refused)}
                >
                  Grant
                </Button>
              </div>
            )}
          </For>
        </section>
      </Show>
      <Show when={way.get() === "chosen"}>
        <grants.Fields />
      </Show>
    </FormDialog>
  );
}
