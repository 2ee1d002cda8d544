import type { Plugin } from "@trestle/protocol/plugin";
import { For, type JSX } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { FormDialog } from "../../../ui/dialog.tsx";
import { ErrorText } from "../../../ui/states.tsx";
import { explainReach } from "./reach.ts";

/** The second step of adding a plugin that declares what it needs. */
export default function AddedDialog(props: { plugin: Plugin }): JSX.Element {
  const { api } = useEnvironment();
  const { id, name, permissions, sandbox } = props.plugin;
  const lists = {
    "On this machine, it may use": explainReach(sandbox?.grants ?? null),
    "In Trestle, it may": permissions,
  };
  return (
    <FormDialog
      title={`Added ${name}`}
      class="max-w-lg"
      submitLabel="Turn on"
      cancelLabel="Not now"
      onSubmit={() => api.plugins.enable.mutate({ id })}
    >
      <For each={Object.entries(lists).filter(([, lines]) => lines.length > 0)}>
        {([title, lines]) => (
          <div>
            <h3 class="text-muted-foreground">{title}</h3>
            <p class="wrap-anywhere whitespace-pre-line">{lines.join("\n")}</p>
          </div>
        )}
      </For>
      <ErrorText
        message={
          sandbox?.problem &&
          `Here it would not be confined, and would run with your rights. ${sandbox.problem}`
        }
      />
    </FormDialog>
  );
}
