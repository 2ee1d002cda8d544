import {
  Navigate,
  Route,
  Router,
  type RouteSectionProps,
  useBeforeLeave,
  useLocation,
} from "@solidjs/router";
import { messageOf } from "@trestle/protocol/refusal";
import CircleAlert from "lucide-solid/icons/circle-exclamation-point";
import {
  createEffect,
  ErrorBoundary,
  type JSX,
  lazy,
  on,
  onCleanup,
  resetErrorBoundaries,
  Show,
} from "solid-js";
import { BASE_PATH } from "../client/base-path.ts";
import { EnvironmentContext, useEnvironment } from "../client/context.ts";
import type { Environment } from "../client/environment.ts";
import { environments } from "../client/environments.ts";
import { createPageEnvironment } from "../client/page-environment.ts";
import { InEnvironment } from "../client/scope.tsx";
import { HomePage } from "../features/home/home-page.tsx";
import { PluginLayer } from "../features/plugins/plugin-layer.tsx";
import { Sidebar } from "../features/sidebar/sidebar.tsx";
import { TasksPage } from "../features/tasks/lazy-page.ts";
import { Button } from "../ui/button.tsx";
import { lazyPart } from "../ui/lazy-part.tsx";
import { isNarrow } from "../ui/media.ts";
import { EmptyState } from "../ui/states.tsx";
import { Toasts } from "../ui/toasts.tsx";
import { closeDialog, DialogHost, isDialogOpen } from "../workbench/dialog-host.tsx";
import { trackReturnPath } from "../workbench/framed-pages.ts";
import { listenForShortcuts } from "../workbench/keybindings.ts";
import { closeSheet, isOpen } from "../workbench/layout.ts";
import { NotFound } from "../workbench/not-found.tsx";
import { IS_SAFE_MODE } from "../workbench/safe-mode.ts";
import { threadInAddress, trackThreadInAddress } from "../workbench/thread-scope.ts";
import { registerAppCommands } from "./app-commands.ts";
import { ConnectionBanner } from "./connection-banner.tsx";

const SafeModeBanner = lazyPart(() => import("../features/plugins/safe-mode-banner.tsx"));
const PluginPage = lazy(() => import("../features/plugins/plugin-page.tsx"));
const SettingsPage = lazy(() => import("./settings/settings-page.tsx"));
export const ThreadPage = lazy(() => import("./thread/thread-page.tsx"));
const PullsPage = lazy(() => import("../features/pulls/pulls-page.tsx"));
const QueuePage = lazy(() => import("./queue/queue-page.tsx"));
const AttemptsPage = lazy(() => import("../features/attempts/attempts-page.tsx"));
const UsagePage = lazy(() => import("../features/usage/usage-page.tsx"));

export function App(props: { main: Environment }): JSX.Element {
  return (
    <EnvironmentContext.Provider value={props.main}>
      <Router base={BASE_PATH} root={Shell}>
        <Route path="/" component={HomePage} />
        <Route path="/threads/:id" component={ThreadPage} />
        <Route path="/plugins/:pluginId/:contributionId" component={PluginPage} />
        <Route path="/tasks/:key?" component={TasksPage} />
        <Route path="/pull-requests" component={PullsPage} />
        <Route path="/queue" component={QueuePage} />
        <Route path="/attempts/:id" component={AttemptsPage} />
        <Route path="/usage" component={UsagePage} />
        <Route
          path="/settings"
          component={() => <Navigate href={useEnvironment().isOwner ? "providers" : "appearance"} />}
        />
        <Route path="/settings/:section" component={SettingsPage} />
        <Route
          path="*"
          component={() => <NotFound title="There is no such page" description="Check the address." />}
        />
      </Router>
    </EnvironmentContext.Provider>
  );
}

/** The window belongs to the main environment. The page in it, and its dialogs, may belong to any. */
function Shell(props: RouteSectionProps): JSX.Element {
  const main = useEnvironment();
  const pageEnvironment = createPageEnvironment(main);
  const location = useLocation();
  trackThreadInAddress();
  // A dialog would go on to act on the page or the thread that was left.
  const leaveDialog = (): void => void (isDialogOpen() && closeDialog());
  createEffect(on(threadInAddress, (_, left) => left && leaveDialog()));
  addEventListener("popstate", leaveDialog);
  onCleanup(() => removeEventListener("popstate", leaveDialog));
  registerAppCommands(pageEnvironment);
  listenForShortcuts();
  trackReturnPath();
  // On a phone the sidebar and the panel look like pages of their own, so Back closes them first.
  useBeforeLeave((event) => {
    const isBack = typeof event.to === "number" && event.to < 0;
    if (!isBack || !isNarrow() || !(isOpen("sidebar") || isOpen("panel"))) return;
    event.preventDefault();
    closeSheet();
  });
  createEffect(
    on(
      () => location.pathname + location.search,
      () => {
        closeSheet();
        resetErrorBoundaries();
      },
    ),
  );
  // Code that could not be fetched while the bridge was away can be now.
  createEffect(on(main.state, (state) => state === "online" && resetErrorBoundaries(), { defer: true }));
  return (
    <div class="flex h-full">
      <Show when={isOpen("sidebar")}>
        <Sidebar />
      </Show>
      <main
        data-t3-region="main"
        class="flex min-w-0 flex-1 flex-col bg-background"
        inert={isNarrow() && isOpen("sidebar")}
      >
        <Show when={IS_SAFE_MODE}>
          <SafeModeBanner />
        </Show>
        <InEnvironment environment={pageEnvironment()}>
          <ConnectionBanner />
          <ErrorBoundary fallback={(error: unknown) => <PageFailure error={error} />}>
            {props.children}
          </ErrorBoundary>
        </InEnvironment>
      </main>
      <Show when={!IS_SAFE_MODE}>
        <PluginLayer environments={environments()} />
      </Show>
      <DialogHost pageEnvironment={pageEnvironment()} />
      <Toasts />
    </div>
  );
}

function PageFailure(props: { error: unknown }): JSX.Element {
  console.error(props.error);
  return (
    <EmptyState
      icon={CircleAlert}
      title="This page could not be shown"
      description={`${messageOf(props.error)} Your threads and drafts are safe.`}
    >
      <Button onClick={() => location.reload()}>Reload</Button>
    </EmptyState>
  );
}
