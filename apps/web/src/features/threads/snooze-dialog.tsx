import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Choice } from "../../ui/choice.tsx";
import { FormDialog } from "../../ui/dialog.tsx";
import { dateTime } from "../../ui/format.ts";

const HOUR_MS = 3_600_000;
const MORNING = 9;

function morningIn(days: number): number {
  const date = new Date();
  date.setDate(date.getDate() + days);
  return date.setHours(MORNING, 0, 0, 0);
}

export default function SnoozeDialog(props: { thread: Thread }): JSX.Element {
  const { api } = useEnvironment();
  const times = {
    "For an hour": Date.now() + HOUR_MS,
    "For four hours": Date.now() + 4 * HOUR_MS,
    "Until tomorrow": morningIn(1),
    "Until Monday": morningIn((8 - new Date().getDay()) % 7 || 7),
  };
  const [chosen, setChosen] = createSignal<keyof typeof times>("For an hour");
  return (
    <FormDialog
      title={`Snooze "${props.thread.title}"`}
      submitLabel="Snooze"
      focusSubmit
      onSubmit={() => api.threads.mark.mutate({ threadId: props.thread.id, snoozedUntil: times[chosen()] })}
    >
      <p class="text-muted-foreground">
        It comes back sooner if its agent finishes a turn or asks something new.
      </p>
      <fieldset aria-label="How long">
        <For each={Object.keys(times) as (keyof typeof times)[]}>
          {(label) => (
            <Choice
              name="time"
              label={label}
              description={dateTime(times[label])}
              checked={chosen() === label}
              onChange={() => setChosen(label)}
            />
          )}
        </For>
      </fieldset>
    </FormDialog>
  );
}
