import FileDiff from "lucide-solid/icons/file-diff";
import FileSearch from "lucide-solid/icons/file-search";
import { lazy } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { attempt } from "../../ui/toasts.tsx";
import { holdKeys } from "../../ui/type-ahead.ts";
import { type Command, registerCommands } from "../../workbench/command-registry.ts";
import { enterPanel, type Panel, registerPanels } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import type { TurnReview } from "../../workbench/turn-review.ts";
import { openQuickOpen, openTextSearch } from "../files/find-file.ts";
import { REVIEW_STEPS, type ReviewStep } from "./steps.ts";

const FilesPanel = lazy(() => import("../editor/files-panel.tsx"));

const PANELS: Panel[] = [
  { id: "changes", title: "Changes", leading: true, component: lazy(() => import("./changes-panel.tsx")) },
  { id: "files", title: "Files", leading: true, component: FilesPanel },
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
        holdKeys(import("./take-step.ts"), ({ takeStep }) =>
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
    {
      id: "files.search",
      title: "Search in files",
      keywords: "grep text",
      run: () => holdKeys(FilesPanel.preload(), openTextSearch),
    },
    ...(environment.isOwner && thread.status !== "destroyed" ? steps : []),
  ]);
}

export function createTurnReview(): TurnReview {
  const subject = { environment: useEnvironment(), thread: useThread().thread };
  const step = (name: keyof TurnReview) => (turn: number) =>
    attempt("That did not work", async () =>
      (await import("./take-step.ts")).TURN_STEPS[name](subject, turn),
    );
  return { show: step("show"), undo: step("undo"), redo: step("redo") };
}
