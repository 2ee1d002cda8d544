import type { ExportFormat } from "@trestle/protocol/conversation";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";

const KEPT_MS = 60_000;

const FORMATS = {
  markdown: { label: "Markdown", description: "To read or to share.", extension: "md" },
  json: { label: "JSON", description: "Every item and turn, for a program.", extension: "json" },
};

export default function ExportDialog(props: { thread: Thread }): JSX.Element {
  const { api } = useEnvironment();
  const [format, setFormat] = createSignal<ExportFormat>("markdown");
  const download = async (): Promise<void> => {
    const { text } = await api.history.export.query({ threadId: props.thread.id, format: format() });
    const href = URL.createObjectURL(new Blob([text]));
    Object.assign(document.createElement("a"), {
      href,
      download: `${props.thread.title.replace(/[.…]+$/, "")}.${FORMATS[format()].extension}`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  };
  return (
    <FormDialog title="Export the thread" submitLabel="Download" focusSubmit onSubmit={download}>
      <p class="text-muted-foreground">
        It includes all that the agent's tools printed, so look it over before you share it.
      </p>
      <fieldset aria-label="Format">
        <For each={Object.keys(FORMATS) as ExportFormat[]}>
          {(each) => (
            <Choice
              name="format"
              {...FORMATS[each]}
              checked={format() === each}
              onChange={() => setFormat(each)}
            />
          )}
        </For>
      </fieldset>
    </FormDialog>
  );
}
