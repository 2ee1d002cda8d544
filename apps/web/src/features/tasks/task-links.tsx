import { A } from "@solidjs/router";
import SquareKanban from "lucide-solid/icons/square-kanban";
import { type JSX, Show } from "solid-js";
import { taskPath } from "./paths.ts";

/** In a thread's title bar. */
export function TaskLink(props: { taskKey: string | null }): JSX.Element {
  return (
    <Show when={props.taskKey}>
      {(key) => (
        <A href={taskPath(key())} class="button px-2" data-variant="ghost-muted" title="Open the task">
          <SquareKanban />
          {key()}
        </A>
      )}
    </Show>
  );
}
