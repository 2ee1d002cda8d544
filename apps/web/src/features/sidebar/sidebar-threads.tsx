import type { Project } from "@trestle/protocol/project";
import ChevronRight from "lucide-solid/icons/chevron-right";
import FolderPlus from "lucide-solid/icons/folder-plus";
import ListFilter from "lucide-solid/icons/list-filter";
import Plus from "lucide-solid/icons/plus";
import {
  type Accessor,
  createMemo,
  createSignal,
  type JSX,
  onCleanup,
  type ParentProps,
  Show,
} from "solid-js";
import { Virtualizer } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { environments, hasSeveral } from "../../client/environments.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { Badge } from "../../ui/badge.tsx";
import { IconButton } from "../../ui/button.tsx";
import { lazyPart } from "../../ui/lazy-part.tsx";
import { Menu } from "../../ui/menu.tsx";
import { registerCommands } from "../../workbench/command-registry.ts";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { changeLayout, layout } from "../../workbench/layout.ts";
import { useNewThread } from "../../workbench/new-thread.ts";
import { openAddProject, projectActions } from "../projects/project-actions.ts";
import { holdAbove, listRows, type RowKey, threadIdsIn } from "./rows.ts";
import { ROW, ROW_BUTTONS, ThreadRow } from "./thread-row.tsx";
import { filter, selected, setShowsSnoozed, showsSnoozed, toggleFilter } from "./triage.ts";

const FilterBar = lazyPart(() => import("./filter-bar.tsx"));
const SelectionBar = lazyPart(() => import("./selection-bar.tsx"));

/** How long the list may move after the user has changed it themselves. */
const OWN_CHANGE_MS = 1500;

export function SidebarThreads(): JSX.Element {
  const [pointed, setPointed] = createSignal<RowKey>();
  const wanted = createMemo(() => listRows(environments()));
  const rows = createMemo<RowKey[]>((shown) => holdAbove(shown, wanted(), pointed()), [], {
    // Most changes to a thread leave the list as it is.
    equals: (a, b) => a.length === b.length && a.every((key, index) => key === b[index]),
  });
  let freeUntil = 0;
  const letGo = (): void => {
    freeUntil = performance.now() + OWN_CHANGE_MS;
    setPointed();
  };
  // Whoever is typing is not aiming.
  const onKey = ({ key }: KeyboardEvent): unknown => key === "Shift" || setPointed();
  window.addEventListener("keydown", onKey, { capture: true });
  onCleanup(() => window.removeEventListener("keydown", onKey, { capture: true }));
  registerCommands(() => [
    { id: "sidebar.filter", title: "Filter the threads", icon: ListFilter, run: toggleFilter },
  ]);
  return (
    <>
      <Show when={filter()}>
        <FilterBar />
      </Show>
      <div
        class="min-h-0 flex-1 overflow-y-auto px-2 pb-2"
        on:pointerleave={() => setPointed()}
        on:click={({ target }) => target.closest("button") && letGo()}
      >
        <Virtualizer data={rows()}>
          {(key) => (
            <div
              on:pointermove={({ pointerType }) =>
                pointerType === "mouse" && performance.now() > freeUntil && setPointed(key)
              }
            >
              <Row key={key} order={() => threadIdsIn(rows())} />
            </div>
          )}
        </Virtualizer>
      </div>
      <Show when={selected().length > 0}>
        <SelectionBar shown={threadIdsIn(wanted())} />
      </Show>
    </>
  );
}

function Row(props: { key: RowKey; order: Accessor<string[]> }): JSX.Element {
  const [kind = "", environmentId, id = ""] = props.key.split(" ");
  if (kind === "needs-you") return <Heading title="Needs you" />;
  if (kind === "pinned") return <Heading title="Pinned" />;
  if (kind === "no-match") return <p class="px-2 py-1 text-sidebar-muted">No thread matches.</p>;
  if (kind === "snoozed") {
    return (
      <button
        type="button"
        class={`${ROW} mt-3 h-7 w-full gap-2 px-2 text-sidebar-muted pointer-coarse:h-10`}
        aria-expanded={showsSnoozed()}
        onClick={() => setShowsSnoozed(!showsSnoozed())}
      >
        <ChevronRight class={showsSnoozed() ? "rotate-90" : ""} />
        {id} snoozed
      </button>
    );
  }
  return (
    <InEnvironment environment={environments().find((environment) => environment.id === environmentId)}>
      <EnvironmentRow kind={kind} id={id} order={props.order} />
    </InEnvironment>
  );
}

function Heading(props: ParentProps<{ title: string }>): JSX.Element {
  return (
    <div class="flex min-h-9 items-center gap-2 pt-3 pr-0.5 pl-2 text-sidebar-muted">
      <h2 class="mr-auto truncate font-medium text-xs">{props.title}</h2>
      {props.children}
    </div>
  );
}

function EnvironmentHeading(): JSX.Element {
  const environment = useEnvironment();
  const { isOwner, name, state } = environment;
  return (
    <Heading title={hasSeveral() ? name() : "Projects"}>
      <Show when={hasSeveral() && state() !== "online"}>
        <ConnectionMark state={state()} />
      </Show>
      <Show when={environment.isMain}>
        <IconButton
          icon={ListFilter}
          label="Filter the threads"
          size="icon-sm"
          class="-mr-1.5"
          aria-pressed={filter() !== null}
          onClick={toggleFilter}
        />
      </Show>
      <Show when={isOwner} fallback={hasSeveral() && <Badge>Read-only</Badge>}>
        <IconButton
          icon={FolderPlus}
          label={hasSeveral() ? `Add project in ${name()}` : "Add project"}
          size="icon-sm"
          onClick={() => openAddProject(environment)}
        />
      </Show>
    </Heading>
  );
}

function EnvironmentRow(props: { kind: string; id: string; order: Accessor<string[]> }): JSX.Element {
  const { projects, threads } = useEnvironment();
  const { kind, id: value } = props;
  switch (kind) {
    case "environment":
      return <EnvironmentHeading />;
    case "no-projects":
      return (
        <p class="px-2 py-1 text-sidebar-muted">
          {projects.rows().length > 0 ? "Every project is hidden." : "No projects yet."}
        </p>
      );
    case "project":
      return <Show when={projects.find(value)}>{(project) => <ProjectRow project={project()} />}</Show>;
    case "no-threads":
      return <p class="flex h-7 items-center pl-7.5 text-sidebar-muted">No threads</p>;
    default:
      return (
        <Show when={threads.find(value)}>
          {(thread) => <ThreadRow thread={thread()} shortcut={kind === "urgent"} order={props.order} />}
        </Show>
      );
  }
}

function ProjectRow(props: { project: Project }): JSX.Element {
  const environment = useEnvironment();
  const newThread = useNewThread();
  const collapsed = (): boolean => layout.collapsedProjects.includes(props.project.id);
  const toggle = (): void => {
    const others = layout.collapsedProjects.filter((id) => id !== props.project.id);
    changeLayout({ collapsedProjects: collapsed() ? others : [...others, props.project.id] });
  };
  return (
    <div class={`${ROW} h-7 pr-0.5 pointer-coarse:h-10`}>
      <button
        type="button"
        class="flex h-full min-w-0 flex-1 items-center gap-2 rounded-md px-2 font-medium"
        title={props.project.path}
        data-row-stop
        aria-expanded={!collapsed()}
        onClick={toggle}
      >
        <ChevronRight class={`text-sidebar-muted transition-transform ${collapsed() ? "" : "rotate-90"}`} />
        <span class="truncate">{props.project.name}</span>
      </button>
      <Show when={environment.isOwner}>
        <div class={ROW_BUTTONS}>
          <Menu
            label={`Actions for ${props.project.name}`}
            size="icon-sm"
            actions={projectActions(environment, props.project)}
          />
          <IconButton
            icon={Plus}
            label={`New thread in ${props.project.name}`}
            size="icon-sm"
            onClick={() => newThread(props.project.id)}
          />
        </div>
      </Show>
    </div>
  );
}
