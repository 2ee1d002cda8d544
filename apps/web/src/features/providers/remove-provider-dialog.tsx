import type { ProviderInfo } from "@trestle/protocol/provider";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { count } from "../../ui/format.ts";
import { SampleList } from "../../ui/sample-list.tsx";

export default function RemoveProviderDialog(props: { provider: ProviderInfo }): JSX.Element {
  const { api, threads } = useEnvironment();
  const { key, label } = props.provider;
  const titles = (): string[] =>
    threads
      .rows()
      .filter(({ provider, status }) => provider === key && status !== "destroyed")
      .map(({ title, status }) => (status === "archived" ? `${title} (archived)` : title));
  return (
    <FormDialog
      title={`Remove ${label}?`}
      submitLabel="Remove"
      destructive
      onSubmit={() => api.providers.remove.mutate({ key })}
    >
      <Show when={titles().length > 0} fallback={<p class="text-muted-foreground">No thread uses it.</p>}>
        <p class="text-muted-foreground">
          {count(titles().length, "thread")} will no longer be able to start this agent. Conversations and
          files are kept.
        </p>
        <SampleList sample={{ items: titles(), total: titles().length }} />
      </Show>
    </FormDialog>
  );
}
