import { A } from "@solidjs/router";
import type { Project } from "@trestle/protocol/project";
import type { Thread } from "@trestle/protocol/thread";
import ChevronRight from "lucide-solid/icons/chevron-right";
import FolderPlus from "lucide-solid/icons/folder-plus";
import Plus from "lucide-solid/icons/plus";
import { createMemo, type JSX, type ParentProps, Show } from "solid-js";
import { Virtualizer } from "virtua/solid";
import { useEnvironment } from "../../client/context.ts";
import { environments, hasSeveral } from "../../client/environments.ts";
import { InEnvironment } from "../../client/scope.tsx";
import { Badge } from "../../ui/badge.tsx";
import { IconButton } from "../../ui/button.tsx";
import { age } from "../../ui/format.ts";
import { Menu } from "../../ui/menu.tsx";
import { ConnectionMark } from "../../workbench/connection-mark.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { changeLayout, closeSheet, layout } from "../../workbench/layout.ts";
import { useNewThread } from "../../workbench/new-thread.ts";
import { ThreadIndicator, threadPath } from "../../workbench/thread-state.tsx";
import { PluginSlot } from "../plugins/planeai/slot.tsx";
import { pluginActions } from "../plugins/planeai/thread-actions.ts";
import { openAddProject, projectActions } from "../projects/project-actions.ts";
import { threadActions } from "../threads/thread-actions.ts";
import { projectRows, type RowKey, urgentRows } from "./rows.ts";

const ROW = "group relative flex h-7 items-center rounded-md pointer-coarse:h-10 hover:bg-sidebar-hover";
// A row's buttons show while it is pointed at or focused, and always where there is no pointer.
const ROW_BUTTONS =
  "flex w-0 overflow-hidden group-hover:w-auto group-has-focus-visible:w-auto has-data-expanded:w-auto pointer-coarse:w-auto";

export function SidebarThreads(): JSX.Element {
  const rows = createMemo(
    () => [
      ...urgentRows(environments().filter(({ isAway, isOwner }) => isOwner && !isAway())),
      ...environments().flatMap(projectRows),
    ],
    [],
    // Most changes to a thread leave the list as it is.
    { equals: (a, b) => a.length === b.length && a.every((key, index) => key === b[index]) },
  );
  return (
    <div class="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
      <Virtualizer data={rows()}>{(key) => <Row key={key} />}</Virtualizer>
    </div>
  );
}

function Row(props: { key: RowKey }): JSX.Element {
  const [kind = "", environmentId, id = ""] = props.key.split(" ");
  if (kind === "needs-you") return <Heading title="Needs you" />;
  return (
    <InEnvironment environment={environments().find((environment) => environment.id === environmentId)}>
      <EnvironmentRow kind={kind} id={id} />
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

function EnvironmentRow(props: { kind: string; id: string }): JSX.Element {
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
          {(thread) => <ThreadRow thread={thread()} shortcut={kind === "urgent"} />}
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
    <div class={`${ROW} pr-0.5`}>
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

/** A `shortcut` row repeats a thread that is also under its project, and is never the selected one. */
function ThreadRow(props: { thread: Thread; shortcut: boolean }): JSX.Element {
  const environment = useEnvironment();
  return (
    <div class={`${ROW} pr-0.5 ${props.shortcut ? "" : "has-aria-[current=page]:bg-sidebar-selected"}`}>
      <A
        href={threadPath(props.thread)}
        data-row-stop
        class="flex h-full min-w-0 flex-1 items-center gap-2 rounded-md pr-1.5 pl-2"
        title={props.thread.title}
        onClick={closeSheet}
      >
        <ThreadIndicator thread={props.thread} />
        <span
          class="flex-1 truncate"
          classList={{ "font-medium": props.thread.unread, "text-sidebar-muted": environment.isAway() }}
        >
          {props.thread.title}
        </span>
        <Show when={props.shortcut}>
          <EnvironmentName />
        </Show>
        <PluginSlot placement="session.meta" thread={props.thread} />
        <PluginSlot placement="session.indicator" thread={props.thread} />
        <span
          class="text-sidebar-muted text-xs tabular-nums"
          classList={{ "group-hover:hidden": environment.isOwner }}
        >
          {age(props.thread.updatedAt)}
        </span>
      </A>
      <Show when={environment.isOwner}>
        <div class={ROW_BUTTONS}>
          <Menu
            label={`Actions for ${props.thread.title}`}
            size="icon-sm"
            actions={[
              ...pluginActions(environment, props.thread),
              ...threadActions(environment, props.thread),
            ]}
          />
        </div>
      </Show>
    </div>
  );
}
