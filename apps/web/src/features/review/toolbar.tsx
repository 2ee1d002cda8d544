import type { BranchState, Checkpoint, Commit, Diff } from "@trestle/protocol/review";
import Columns from "lucide-solid/icons/columns-2";
import ListTree from "lucide-solid/icons/list-tree";
import Redo from "lucide-solid/icons/redo-2";
import Undo from "lucide-solid/icons/undo-2";
import { type JSX, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { count, dateTime } from "../../ui/format.ts";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { WidenButton } from "../../workbench/widen-button.tsx";
import { DiffStat } from "../timeline/diff-view.tsx";
import { redo } from "./actions.ts";
import { isViewed } from "./file-card.tsx";
import { diffLook, toggleLook, useReview } from "./review-context.ts";
import { type ScopeId, scopeOf } from "./scope.ts";
import { askToUndo } from "./take-step.ts";

const PRESSED = "aria-pressed:bg-accent aria-pressed:text-accent-foreground";

const UNCOMMITTED: PickerOption<ScopeId> = {
  id: "uncommitted",
  label: "Uncommitted changes",
  description: "Since the last commit",
};

function optionOf(step: Checkpoint | Commit): PickerOption<ScopeId> {
  if ("id" in step) {
    const description = [step.id.slice(0, 7), step.author, dateTime(step.at)].join(" · ");
    return { id: `commit:${step.id}`, label: `Commit: ${step.subject}`, description };
  }
  const { number, kind, label, at, undone, fileCount } = step;
  return {
    id: `${number}`,
    label: kind === "turn" ? `Turn ${number}: ${label}` : label,
    description: [undone && "Undone", count(fileCount, "file"), dateTime(at)].filter(Boolean).join(" · "),
  };
}

export function Toolbar(props: { diff: Diff; branch: BranchState; checkpoints: Checkpoint[] }): JSX.Element {
  const review = useReview();
  const { subject, notes, scope } = review;
  const turn = (): number | undefined => scopeOf(scope()).turn;
  const options = (): PickerOption<ScopeId>[] => [
    {
      id: "all",
      label: "All changes",
      description: props.branch.base ? `Since it left ${props.branch.base}` : null,
    },
    ...(props.branch.base && (props.branch.commits.length > 0 || scope() === "uncommitted")
      ? [UNCOMMITTED]
      : []),
    ...[...props.branch.commits, ...props.checkpoints].sort((a, b) => b.at - a.at).map(optionOf),
  ];
  const shown = (): Checkpoint | undefined => props.checkpoints.find(({ number }) => number === turn());
  const viewed = (): number => props.diff.files.filter((file) => isViewed(review, file)).length;
  return (
    <div class="above-toasts flex-none border-b px-1 py-1">
      <div class="flex items-center gap-0.5">
        <Picker
          label="Show"
          options={options()}
          value={scope()}
          onChange={(id) => notes.set({ scope: id })}
        />
        <span class="flex-1" />
        <IconButton
          icon={ListTree}
          label="File tree"
          class={PRESSED}
          aria-pressed={diffLook().tree}
          onClick={() => toggleLook("tree")}
        />
        <IconButton
          icon={Columns}
          label="Split view"
          class={PRESSED}
          aria-pressed={diffLook().split}
          onClick={() => toggleLook("split")}
        />
        <WidenButton />
      </div>
      <Show when={props.diff.fileCount > 0 || shown()}>
        <div class="flex min-h-6 items-center gap-2 pr-1 pl-2 text-muted-foreground text-xs">
          <span class="truncate">
            {viewed().toLocaleString()} of {count(props.diff.fileCount, "file")} viewed
          </span>
          <DiffStat diffs={[props.diff]} />
          <Show when={subject.environment.isOwner && shown()}>
            {(checkpoint) => (
              <Button
                size="sm"
                consequential={checkpoint().undone ? "redo" : "undo"}
                class="ml-auto text-foreground"
                onClick={() =>
                  checkpoint().undone ? redo(subject, turn()) : askToUndo(subject, checkpoint())
                }
              >
                {checkpoint().undone ? <Redo /> : <Undo />}
                {checkpoint().undone ? "Redo" : "Undo"} {checkpoint().kind}
              </Button>
            )}
          </Show>
        </div>
      </Show>
    </div>
  );
}
