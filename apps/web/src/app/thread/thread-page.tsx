import { A, useParams } from "@solidjs/router";
import Eye from "lucide-solid/icons/eye";
import GitBranch from "lucide-solid/icons/git-branch";
import PanelRight from "lucide-solid/icons/panel-right";
import { For, type JSX, lazy, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { environments } from "../../client/environments.ts";
import { pathIn } from "../../client/page-environment.ts";
import { followGaze } from "../../features/attention/gaze.ts";
import { ThreadComposer } from "../../features/composer/thread-composer.tsx";
import { PluginSlot } from "../../features/plugins/planeai/slot.tsx";
import { pluginActions } from "../../features/plugins/planeai/thread-actions.ts";
import { registerPreview } from "../../features/preview/register.ts";
import { createTurnReview, registerReview } from "../../features/review/register.ts";
import { TaskLink } from "../../features/tasks/task-links.tsx";
import { registerThreadTools, ThreadTools } from "../../features/terminal/thread-tools.tsx";
import { restoreThread, threadActions } from "../../features/threads/thread-actions.ts";
import { Timeline } from "../../features/timeline/timeline.tsx";
import { Button, IconButton } from "../../ui/button.tsx";
import { isNarrow, isTouch } from "../../ui/media.ts";
import { Menu } from "../../ui/menu.tsx";
import { Loading } from "../../ui/states.tsx";
import { EnvironmentName } from "../../workbench/environment-name.tsx";
import { withShortcut } from "../../workbench/keybindings.ts";
import { isOpen, setOpen } from "../../workbench/layout.ts";
import { NotFound } from "../../workbench/not-found.tsx";
import { setPanelChosen } from "../../workbench/panel-registry.ts";
import { Additions } from "../../workbench/parts.tsx";
import { openThread, ThreadContext, useThread } from "../../workbench/thread-context.ts";
import { ThreadScope, useIsAddressed } from "../../workbench/thread-scope.ts";
import { isOpenThread, setupNeedsYou, stateOf } from "../../workbench/thread-state.tsx";
import { TitleBar } from "../../workbench/title-bar.tsx";
import { TurnReviewContext } from "../../workbench/turn-review.ts";
import { createConversationActions } from "./conversation-actions.ts";
import { Meters } from "./meters.tsx";
import { createPaneIds } from "./pane-ids.ts";
import { RightPanel } from "./right-panel.tsx";
import { registerThreadCommands } from "./thread-commands.ts";

const PaneControls = lazy(() => import("./pane-controls.tsx"));
const QueueBanner = lazy(() => import("./queue-banner.tsx"));
const ThumbBar = lazy(() => import("./thumb-bar.tsx"));
const AgentView = lazy(() => import("../../features/terminal/agent-view.tsx"));
const PluginAgent = lazy(() => import("../../features/plugins/planeai/agent/pane.tsx"));
const Drawer = lazy(() => import("../../features/terminal/drawer.tsx"));
const LandedBanner = lazy(() => import("../../features/threads/landed-banner.tsx"));
const SetupBanner = lazy(() => import("../../features/terminal/setup-banner.tsx"));

export default function ThreadPage(): JSX.Element {
  const environment = useEnvironment();
  const params = useParams<{ id: string }>();
  const hasHeardFromAll = (): boolean =>
    environments().every(({ threads, isMain, isAway }) => threads.fresh() || (isAway() && !isMain));
  const missing = (): JSX.Element => (
    <Show when={hasHeardFromAll()} fallback={<Loading label="Loading the thread…" />}>
      <NotFound
        title="There is no such thread"
        description="Its project may have been removed, or it belongs to an environment that is offline or was not added."
      />
    </Show>
  );
  const paneIds = createPaneIds(environment, () => params.id);
  return (
    <div class="flex min-h-0 flex-1">
      <For each={paneIds()}>
        {(id) => (
          <Show
            when={environment.threads.find(id)}
            keyed
            fallback={<div class="flex flex-1 flex-col">{missing()}</div>}
          >
            {(thread) => (
              <ThreadContext.Provider value={openThread(environment, thread)}>
                <ThreadScope.Provider value={thread.id}>
                  <ThreadView isPaired={paneIds().length > 1} />
                </ThreadScope.Provider>
              </ThreadContext.Provider>
            )}
          </Show>
        )}
      </For>
    </div>
  );
}

function ThreadView(props: { isPaired: boolean }): JSX.Element {
  const environment = useEnvironment();
  const { thread, terminals, branch } = useThread();
  const isAddressed = useIsAddressed();
  let pane!: HTMLDivElement;
  setPanelChosen(false);
  registerThreadCommands();
  registerReview();
  registerPreview();
  registerThreadTools();
  const conversationActions = environment.isOwner ? createConversationActions() : () => [];
  if (environment.isOwner) followGaze(environment, thread);
  return (
    // One element, or the panel's coming and going would move the other pane, which then loses its scroll position.
    <div class="contents">
      <div
        ref={pane}
        data-pane={props.isPaired ? (isAddressed() ? "focused" : "other") : undefined}
        class="flex min-w-0 flex-1 flex-col border-t-transparent data-[pane=focused]:border-t-primary"
        classList={{ "border-t-2 border-r": props.isPaired }}
        inert={isNarrow() && isOpen("panel")}
      >
        <TitleBar title={thread.title} context={[<EnvironmentName />, <BranchLabel branch={branch()} />]}>
          <Show when={thread.attemptId && environment.isOwner}>
            <A
              href={pathIn(environment, `/attempts/${thread.attemptId}`)}
              class="button"
              data-variant="ghost-muted"
              data-size="sm"
            >
              Compare
            </A>
          </Show>
          <TaskLink taskKey={thread.taskKey} />
          <Show when={!isNarrow() && isAddressed()}>
            <PluginChips class="max-w-[35%] shrink-100" />
          </Show>
          <ThreadTools />
          <Show when={environment.isOwner}>
            <Menu
              label="Thread actions"
              actions={[
                ...pluginActions(environment, thread),
                ...conversationActions(),
                ...threadActions(environment, thread),
              ]}
            />
          </Show>
          <Show when={!isOpen("panel")}>
            <IconButton
              icon={PanelRight}
              label="Show panel"
              title={withShortcut("Show panel", "panel.toggle")}
              onClick={() => setOpen("panel", true)}
            />
          </Show>
          <Show when={props.isPaired}>
            <PaneControls pane={pane} />
          </Show>
        </TitleBar>
        {/* On a phone they would leave the title no room. */}
        <Show when={isNarrow()}>
          <PluginChips class="flex-none border-b px-2 py-0.5 above-toasts" />
        </Show>
        <Show
          when={
            environment.isOwner && (setupNeedsYou(thread) || (thread.waitsForSetup && isOpenThread(thread)))
          }
        >
          <SetupBanner />
        </Show>
        <Show when={thread.landed && isOpenThread(thread) && thread.activity === "idle"}>
          <LandedBanner />
        </Show>
        <Show when={environment.isOwner && thread.landing && thread.landing.state !== "landed"}>
          <QueueBanner />
        </Show>
        <Switch fallback={<Chat />}>
          <Match when={thread.kind === "terminal" && isOpenThread(thread)}>
            <AgentView />
          </Match>
          <Match when={thread.kind === "plugin" && thread.status === "active" && environment.isOwner}>
            <PluginAgent />
          </Match>
        </Switch>
        {/* The timeline is silent, since a screen reader would read each word as it streams. */}
        <p class="sr-only" aria-live="polite">
          Thread state: {stateOf(thread)}
        </p>
        <Show when={terminals.drawerOpen()}>
          <Drawer />
        </Show>
        <Show when={isNarrow() && isTouch()}>
          <ThumbBar />
        </Show>
      </div>
      <Show when={isOpen("panel") && isAddressed()}>
        <RightPanel />
      </Show>
    </div>
  );
}

function PluginChips(props: { class: string }): JSX.Element {
  const { thread } = useThread();
  return (
    <div class={`flex items-center gap-1 overflow-x-auto empty:hidden ${props.class}`}>
      <PluginSlot placement="titlebar" thread={thread} />
      <PluginSlot placement="session.panel" />
      <Additions place="header" context={{ threadId: thread.id, projectId: thread.projectId }} />
    </div>
  );
}

function Chat(): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  return (
    <>
      <TurnReviewContext.Provider value={createTurnReview()}>
        <Timeline />
      </TurnReviewContext.Provider>
      <div class="mx-auto w-full max-w-3xl flex-none px-3 pb-2 md:px-6 md:pb-[max(1rem,env(safe-area-inset-bottom))]">
        <Show when={thread.kind === "plugin"}>
          <p class="pb-2 text-center text-muted-foreground">
            The agent's plugin keeps its replies, and shows them to the owner of an active thread.
          </p>
        </Show>
        <Switch fallback={<ThreadComposer />}>
          <Match when={!environment.isOwner}>
            <p class="flex items-center justify-center gap-2 py-2 text-muted-foreground">
              <Eye />
              You are watching as a guest.
            </p>
          </Match>
          <Match when={thread.status !== "active"}>
            <div class="flex items-center justify-between gap-3 rounded-xl border bg-muted py-2.5 pr-2.5 pl-4">
              <p>This thread is {stateOf(thread).toLowerCase()}. Restore it to carry on where it left off.</p>
              <Button onClick={() => restoreThread(environment, thread.id)}>Restore</Button>
            </div>
          </Match>
        </Switch>
        <Meters />
      </div>
    </>
  );
}

function BranchLabel(props: { branch: string | null }): JSX.Element {
  return (
    <Show when={props.branch}>
      {/* With no room for a readable part of it, the name wraps out of sight. */}
      <span
        title={props.branch ?? ""}
        class="flex h-[1lh] min-w-3 shrink-100 flex-wrap items-center gap-x-1 overflow-hidden text-muted-foreground text-xs max-md:hidden"
      >
        <GitBranch class="h-[1lh] w-3" />
        <span class="max-w-max grow basis-12 truncate">{props.branch}</span>
      </span>
    </Show>
  );
}
