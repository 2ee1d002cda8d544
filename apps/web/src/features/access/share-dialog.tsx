import type { Thread } from "@trestle/protocol/thread";
import Check from "lucide-solid/icons/check";
import Clock from "lucide-solid/icons/clock";
import X from "lucide-solid/icons/x";
import { createSignal, For, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { FormDialog } from "../../ui/dialog.tsx";
import { Picker } from "../../ui/picker.tsx";
import { makeLink } from "./links.ts";
import { Caution } from "./parts.tsx";

const HOUR_MS = 3_600_000;

const LIFETIMES = [
  { id: "1", label: "1 hour" },
  { id: "24", label: "24 hours" },
  { id: "168", label: "7 days" },
  { id: "720", label: "30 days" },
];

const SEEN = {
  thread: [
    "This thread's whole conversation, its attachments and its task",
    "Its changes, and the project's files that git does not ignore",
    "Its terminals, with what they have printed so far",
  ],
  environment: [
    "Every project, task and conversation, archived and future ones too",
    "All changes, and the files that git does not ignore",
    "Every terminal, with what it has printed so far",
    "What plugins show to readers, and their settings that are not secret",
  ],
};

/** Without a thread, it shares the whole environment. */
export default function ShareDialog(props: { thread?: Pick<Thread, "id" | "title"> }): JSX.Element {
  const environment = useEnvironment();
  const [hours, setHours] = createSignal("24");
  return (
    <FormDialog
      title={props.thread ? `Share "${props.thread.title}"` : `Share all of ${environment.name()}`}
      class="max-w-lg"
      submitLabel="Make link"
      focusSubmit
      onSubmit={() =>
        makeLink(environment, {
          role: "guest",
          threadId: props.thread?.id,
          expiresInMs: Number(hours()) * HOUR_MS,
        })
      }
    >
      <p class="text-muted-foreground">Whoever opens the link can follow this, live:</p>
      <ul class="flex flex-col gap-1">
        <For each={SEEN[props.thread ? "thread" : "environment"]}>
          {(exposed) => (
            <li class="flex gap-2">
              <Check class="mt-0.75 text-success" />
              {exposed}
            </li>
          )}
        </For>
        <li class="flex gap-2">
          <X class="mt-0.75 text-muted-foreground" />
          They cannot send, approve, type or change anything
        </li>
      </ul>
      <Caution>
        Output can contain secrets. Files that git ignores are hidden, but your guest will see a secret that a
        command has printed or the agent has repeated.
      </Caution>
      <div class="flex items-center gap-1">
        Access ends after
        <Picker
          label="Access ends after"
          icon={Clock}
          options={LIFETIMES}
          value={hours()}
          onChange={setHours}
        />
      </div>
    </FormDialog>
  );
}
