import { A } from "@solidjs/router";
import ChartColumn from "lucide-solid/icons/chart-column";
import GitPullRequest from "lucide-solid/icons/git-pull-request";
import ListOrdered from "lucide-solid/icons/list-ordered";
import SquareKanban from "lucide-solid/icons/square-kanban";
import { createMemo, For, type JSX } from "solid-js";
import { Dynamic } from "solid-js/web";
import { useEnvironment } from "../../client/context.ts";
import { ownedEnvironments } from "../../client/environments.ts";
import { closeSheet } from "../../workbench/layout.ts";

const QUEUE = { id: "queue", label: "Landing queue", path: "/queue", icon: ListOrdered };

export const OWNER_PAGES = [
  QUEUE,
  { id: "pulls", label: "Pull requests", path: "/pull-requests", icon: GitPullRequest },
  { id: "usage", label: "Usage", path: "/usage", icon: ChartColumn },
];

const TASKS = { label: "Tasks", path: "/tasks", icon: SquareKanban };

/** The pages that the sidebar leads to. */
export function PageLinks(): JSX.Element {
  const { isOwner, isConfined } = useEnvironment();
  const hasQueue = createMemo(() =>
    ownedEnvironments().some(({ threads }) => threads.snapshot().some(({ landing }) => landing)),
  );
  return (
    <div class="mt-2">
      <For
        each={
          isConfined
            ? []
            : [TASKS, ...(isOwner ? OWNER_PAGES.filter((page) => page !== QUEUE || hasQueue()) : [])]
        }
      >
        {({ label, path, icon }) => (
          <A
            href={path}
            class="flex h-7 items-center gap-2 rounded-md px-2 pointer-coarse:h-10 hover:bg-sidebar-hover"
            activeClass="bg-sidebar-selected!"
            onClick={closeSheet}
          >
            <Dynamic component={icon} class="text-sidebar-muted" />
            {label}
          </A>
        )}
      </For>
    </div>
  );
}
