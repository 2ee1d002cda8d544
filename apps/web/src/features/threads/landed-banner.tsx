import GitMerge from "lucide-solid/icons/git-merge";
import type { JSX } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { askToArchive } from "./thread-actions.ts";

export default function LandedBanner(): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const askToFree = (): void =>
    openDialog(() => import("./free-dialog.tsx"), { threads: [{ ...thread }] }, environment);
  return (
    <section
      aria-label="Landed"
      class="above-toasts flex flex-none flex-wrap items-center gap-2 border-b bg-success/8 py-1.5 pr-2 pl-3"
    >
      <GitMerge class="text-success" />
      <p class="wrap-anywhere min-w-32 flex-1">This work has landed in {thread.baseBranch}.</p>
      {environment.isOwner && (
        <div class="flex gap-1.5">
          <Button size="sm" consequential onClick={() => askToArchive(environment, thread)}>
            Archive
          </Button>
          <Button size="sm" variant="ghost" onClick={askToFree}>
            Free its worktree…
          </Button>
        </div>
      )}
    </section>
  );
}
