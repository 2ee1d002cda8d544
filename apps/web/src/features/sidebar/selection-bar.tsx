import { isAtWork } from "@trestle/protocol/activity";
import type { Thread } from "@trestle/protocol/thread";
import X from "lucide-solid/icons/x";
import { createEffect, type JSX, Show } from "solid-js";
import type { Environment } from "../../client/environment.ts";
import { environmentOfThread } from "../../client/environments.ts";
import { Button, IconButton } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { attempt, toast } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { askToQueue, hasWorkToLand } from "../queue/queue-actions.ts";
import { selected, setSelected } from "./triage.ts";

/** Resolves with the threads for which it worked. */
async function forEach(ids: string[], step: "archive" | "restore"): Promise<string[]> {
  const run = (threadId: string): Promise<boolean> =>
    attempt(`Could not ${step} a thread`, () =>
      environmentOfThread(threadId)?.api.threads[step].mutate({ threadId }),
    );
  const results = await Promise.all(ids.map(run));
  return ids.filter((_, index) => results[index]);
}

export default function SelectionBar(props: { shown: string[] }): JSX.Element {
  const owned = (): string[] => props.shown.filter((id) => environmentOfThread(id)?.isOwner);
  // Nothing is archived that is out of sight.
  createEffect(() => {
    const shown = new Set(props.shown);
    if (selected().some((id) => !shown.has(id))) setSelected(selected().filter((id) => shown.has(id)));
  });
  const archive = async (ids: string[]): Promise<void> => {
    setSelected([]);
    const archived = await forEach(ids, "archive");
    if (archived.length > 0)
      toast({
        title: `Archived ${count(archived.length, "thread")}`,
        action: { label: "Undo", run: () => forEach(archived, "restore") },
      });
  };
  const chosen = (): Thread[] => selected().flatMap((id) => environmentOfThread(id)?.threads.find(id) ?? []);
  const landable = (): Environment | false | undefined => {
    const [environment, ...others] = new Set(selected().map(environmentOfThread));
    return others.length === 0 && chosen().every(hasWorkToLand) && environment;
  };
  const askToArchive = (): void => {
    const ids = selected();
    const busy = chosen().filter(isAtWork);
    if (busy.length === 0) return void archive(ids);
    openDialog(() => import("../../ui/confirm-dialog.tsx"), {
      title: `Archive ${count(ids.length, "thread")}?`,
      text: `That stops the agents that are at work in ${busy.map(({ title }) => `"${title}"`).join(", ")}.`,
      submitLabel: "Archive",
      onConfirm: () => archive(ids),
    });
  };
  return (
    <section
      aria-label="Selection"
      class="flex flex-none items-center gap-1 border-sidebar-border border-y py-1.5 pr-2 pl-4"
    >
      <p role="status" class="flex-1 truncate">
        {selected().length} selected
      </p>
      <Button size="sm" variant="ghost-muted" onClick={() => setSelected(owned())}>
        All
      </Button>
      <Show when={landable()}>
        {(environment) => (
          <Button size="sm" onClick={() => [askToQueue(environment(), chosen()), setSelected([])]}>
            Land…
          </Button>
        )}
      </Show>
      <Button size="sm" consequential onClick={askToArchive}>
        Archive
      </Button>
      <IconButton icon={X} label="Select none" size="icon-sm" onClick={() => setSelected([])} />
    </section>
  );
}
