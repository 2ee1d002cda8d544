import { newId } from "@trestle/protocol/ids";
import AppWindow from "lucide-solid/icons/app-window";
import Play from "lucide-solid/icons/play";
import { createSignal, For, type JSX, Match, Show, Switch } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { EmptyState } from "../../ui/states.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import { findCommand, runCommand } from "../../workbench/command-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { PageErrors } from "./page-errors.tsx";
import { PageFrame } from "./page-frame.tsx";
import { describeErrors } from "./page-text.ts";
import { createPreview, type Preview } from "./preview.ts";
import { PreviewBar, portLabel } from "./preview-bar.tsx";

const [narrow, setNarrow] = createSignal(false);

export default function PreviewPanel(): JSX.Element {
  const { isOwner, outbox } = useEnvironment();
  const { thread } = useThread();
  const preview = createPreview();
  const { page, set } = preview;
  const sendErrors = (): void => {
    outbox.send(thread.id, { id: newId(), text: describeErrors(preview.address(), page.errors), files: [] });
    set({ errors: [] });
    toast({ tone: "success", title: "Sent the errors to the agent" });
  };
  return (
    <div class="flex min-h-0 flex-1 flex-col">
      <PreviewBar preview={preview} narrow={narrow()} onNarrow={setNarrow} />
      <Switch
        fallback={<Pending what="the preview" problem={page.problem} onRetry={() => preview.go(page.path)} />}
      >
        <Match when={page.link}>
          {(link) => (
            <PageFrame link={link()} pointing={page.pointing} narrow={narrow()} onReport={preview.hear} />
          )}
        </Match>
        <Match when={page.server && page.server.answering === null && !page.problem}>
          <NothingListening preview={preview} />
        </Match>
      </Switch>
      <Show when={!page.hasStorage && page.errors.some((error) => /storage|database|indexeddb/i.test(error))}>
        <p class="flex-none border-t bg-warning-surface px-3 py-1.5 text-warning-foreground text-xs">
          This browser gives a framed page no storage, so these errors may not be the page's fault. Open it in
          a tab, or allow third-party cookies for Trestle.
        </p>
      </Show>
      <Show when={page.errors.length > 0}>
        <PageErrors
          errors={page.errors}
          onClear={() => set({ errors: [] })}
          onSend={isOwner && thread.status === "active" ? sendErrors : undefined}
        />
      </Show>
    </div>
  );
}

function NothingListening(props: { preview: Preview }): JSX.Element {
  const { isOwner } = useEnvironment();
  const { thread } = useThread();
  const { page, go } = props.preview;
  const hasOffers = (): boolean => (page.server?.offered.length ?? 0) > 0;
  const title = (): string => {
    if (thread.preview) return `Nothing is listening on port ${thread.preview.port}`;
    return hasOffers() ? "Choose a port" : "Nothing is listening";
  };
  const description = (): string => {
    if (!isOwner) return "The page shows here once its server runs.";
    if (hasOffers()) return "This thread's programs listen on these.";
    return findCommand("workspace.run")
      ? "Start the project's server, or type the port of one that runs on this thread's machine."
      : "The run command has started, and has not opened a port yet.";
  };
  return (
    <EmptyState icon={AppWindow} title={title()} description={description()}>
      <div class="flex flex-wrap justify-center gap-2">
        <For each={page.server?.offered}>
          {(each) => (
            <Button onClick={() => attempt("Could not open that", () => go("/", each.port))}>
              {portLabel(each)}
            </Button>
          )}
        </For>
        <Show when={findCommand("workspace.run")}>
          <Button
            variant={hasOffers() ? "outline" : "default"}
            consequential
            onClick={() => runCommand(findCommand("workspace.run"))}
          >
            <Play />
            Run
          </Button>
        </Show>
      </div>
    </EmptyState>
  );
}
