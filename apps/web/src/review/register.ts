import FileDiff from "lucide-solid/icons/file-diff";
import FileSearch from "lucide-solid/icons/file-search";
import { lazy } from "solid-js";
import { type Command, registerCommands } from "../commands/registry.ts";
import { useEnvironment } from "../environments/context.ts";
import { openQuickOpen } from "../files/open-file.tsx";
import { enterPanel, type Panel, registerPanels } from "../panels/registry.ts";
import { useThread } from "../threads/thread-context.ts";
import { attempt } from "../ui/toasts.tsx";
import { holdKeys } from "../ui/type-ahead.ts";
import { REVIEW_STEPS, type ReviewStep } from "./steps.ts";

const PANELS: Panel[] = [
  { id: "changes", title: "Changes", leading: true, component: lazy(() => import("./changes-panel.tsx")) },
  { id: "files", title: "Files", leading: true, component: lazy(() => import("../files/files-panel.tsx")) },
];

/** The panels and commands for reviewing the thread on screen. Their code loads on first use. */
export function registerReview(): void {
  const environment = useEnvironment();
  const { thread } = useThread();
  const steps = Object.entries(REVIEW_STEPS).map(
    ([id, title]): Command => ({
      id,
      title,
      keywords: "git",
      consequential: true,
      run: () =>
        holdKeys(import("./actions.ts"), ({ takeStep }) =>
          attempt(`${title} failed`, () => takeStep({ environment, thread }, id as ReviewStep)),
        ),
    }),
  );
  registerPanels(() => PANELS);
  registerCommands(() => [
    {
      id: "changes.open",
      title: "Show changes",
      keywords: "diff review",
      icon: FileDiff,
      run: () => enterPanel("changes"),
    },
    { id: "files.open", title: "Show files", run: () => enterPanel("files") },
    { id: "files.find", title: "Open a file…", icon: FileSearch, run: () => openQuickOpen(thread.id) },
    ...(environment.isOwner && thread.status !== "destroyed" ? steps : []),
  ]);
}
