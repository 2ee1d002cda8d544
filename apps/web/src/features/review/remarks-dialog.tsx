import type { ThreadPull } from "@trestle/protocol/pull-request";
import { createSignal, For, type JSX } from "solid-js";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { closeSheet } from "../../workbench/layout.ts";
import type { Subject } from "./notes.ts";
import { sendRemarks } from "./remark-card.tsx";

export default function RemarksDialog(props: { subject: Subject; pull: ThreadPull }): JSX.Element {
  const { comments, number } = props.pull;
  const [chosen, setChosen] = createSignal(comments.map(({ id }) => id));
  return (
    <FormDialog
      title={`Comments on #${number}`}
      submitLabel="Send to the agent"
      class="max-w-lg"
      disabled={chosen().length === 0}
      onSubmit={() => sendRemarks(props.subject, chosen()).then(closeSheet)}
    >
      <div>
        <For each={comments}>
          {({ id, place, remarks }) => (
            <Choice
              label={
                place ? (
                  <span class="font-mono text-xs">
                    {place.line ? `${place.path}:${place.line}` : place.path}
                  </span>
                ) : (
                  "The whole change"
                )
              }
              description={remarks.map(({ author, text }) => `${author}: ${text}`).join("\n")}
              checked={chosen().includes(id)}
              onChange={(checked) =>
                setChosen((ids) => (checked ? [...ids, id] : ids.filter((each) => each !== id)))
              }
            />
          )}
        </For>
      </div>
    </FormDialog>
  );
}
