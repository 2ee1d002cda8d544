import { type JSX, type ParentProps, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { CopyButton } from "../../ui/copy.tsx";
import { dateTime } from "../../ui/format.ts";
import { modeLabel } from "../../workbench/modes.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { stateOf, ThreadIndicator } from "../../workbench/thread-state.tsx";
import { describeContext } from "./meters.tsx";

const PROCESS = { running: "Running", starting: "Starting", stopped: "Starts with the next message" };

export function DetailsPanel(): JSX.Element {
  const environment = useEnvironment();
  const { thread, detail, branch } = useThread();
  const model = (): string | undefined => {
    const id = thread.model ?? detail.offer?.models.current;
    return detail.offer?.models.choices.find((choice) => choice.id === id)?.label ?? id ?? undefined;
  };
  return (
    <div data-t3-region="thread-details" class="flex-1 divide-y overflow-y-auto px-4">
      <Group title="Agent">
        <Fact name="State">
          <span class="flex items-center gap-1.5">
            <ThreadIndicator thread={thread} />
            {stateOf(thread)}
          </span>
        </Fact>
        <Fact name="Provider">{providerLabel(environment, thread.provider)}</Fact>
        <Show when={model()}>
          <Fact name="Model">{model()}</Fact>
        </Show>
        <Fact name="Access">
          {thread.plan ? `${modeLabel(thread.mode)}, planning` : modeLabel(thread.mode)}
        </Fact>
        <Show when={thread.status === "active"}>
          <Fact name="Process">{PROCESS[detail.agent]}</Fact>
        </Show>
        <Show when={detail.usage}>{(usage) => <Fact name="Context">{describeContext(usage())}</Fact>}</Show>
      </Group>
      <Group title="Workspace">
        <Fact name="Project">{environment.projects.find(thread.projectId)?.name}</Fact>
        <Fact name="Runs in">{thread.worktree ? "Its own worktree" : "The project's folder"}</Fact>
        <Show when={branch()}>{(name) => <Copyable name="Branch" value={name()} />}</Show>
        <Show when={thread.baseBranch}>{(base) => <Copyable name="Base" value={base()} />}</Show>
        <Copyable name="Folder" value={thread.cwd} keepEnd />
        <Show when={thread.port}>{(port) => <Copyable name="Port" value={String(port())} />}</Show>
      </Group>
      <Group title="Thread">
        <Fact name="Started">{dateTime(thread.createdAt)}</Fact>
        <Copyable name="ID" value={thread.id} />
      </Group>
    </div>
  );
}

function Group(props: ParentProps<{ title: string }>): JSX.Element {
  return (
    <section class="py-3">
      <h2 class="mb-1 font-medium">{props.title}</h2>
      <dl>{props.children}</dl>
    </section>
  );
}

function Fact(props: ParentProps<{ name: string }>): JSX.Element {
  return (
    <div class="group flex gap-2 py-1">
      <dt class="w-18 flex-none text-muted-foreground">{props.name}</dt>
      <dd class="wrap-anywhere min-w-0 flex-1">{props.children}</dd>
    </div>
  );
}

/** `keepEnd` cuts the start of a long value, for a path, whose last part says the most. */
function Copyable(props: { name: string; value: string; keepEnd?: boolean }): JSX.Element {
  return (
    <Fact name={props.name}>
      <div class="flex items-start gap-1">
        <span
          class="min-w-0 flex-1 truncate text-left font-mono text-xs leading-5"
          dir={props.keepEnd ? "rtl" : undefined}
          title={props.value}
        >
          <bdi dir="ltr">{props.value}</bdi>
        </span>
        <CopyButton
          text={props.value}
          label={`Copy ${props.name.toLowerCase()}`}
          class="-my-0.5 opacity-0 pointer-coarse:opacity-100 focus-visible:opacity-100 group-hover:opacity-100"
        />
      </div>
    </Fact>
  );
}
