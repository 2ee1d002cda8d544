import { A } from "@solidjs/router";
import SquareKanban from "lucide-solid/icons/square-kanban";
import { type JSX, Show } from "solid-js";
import { closeSheet } from "../shell/layout.ts";
import { taskPath } from "./paths.ts";

export function BoardLink(): JSX.Element {
  return (
    <A
      href="/tasks"
      class="mt-2 flex h-7 items-center gap-2 rounded-md px-2 pointer-coarse:h-10 hover:bg-sidebar-hover"
      activeClass="bg-sidebar-selected!"
      onClick={closeSheet}
    >
      <SquareKanban class="text-sidebar-muted" />
      Tasks
    </A>
  );
}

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
