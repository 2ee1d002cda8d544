import { isQueued } from "@trestle/protocol/landing-queue";
import type { BranchState, Checkpoint, Commit, Diff } from "@trestle/protocol/review";
import Columns from "lucide-solid/icons/columns-2";
import ListTree from "lucide-solid/icons/list-tree";
import Pilcrow from "lucide-solid/icons/pilcrow";
import Redo from "lucide-solid/icons/redo-2";
import Undo from "lucide-solid/icons/undo-2";
import { type JSX, Show } from "solid-js";
import { Button, IconButton } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count, dateTime } from "../../ui/format.ts";
import { Picker, type PickerOption } from "../../ui/picker.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { WidenButton } from "../../workbench/widen-button.tsx";
import { release } from "../queue/queue-actions.ts";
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

const UNSEEN: PickerOption<ScopeId> = {
  id: "unseen",
  label: "Since I last looked",
  description: "Since you left this tab, or started a turn with it open",
};

const QUEUED: PickerOption<ScopeId> = {
  id: "queued",
  label: "Since it was queued",
  description: "How conflicts were settled, and whatever else has changed",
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

export function Toolbar(props: {
  diff: Diff;
  branches: BranchState[];
  checkpoints: Checkpoint[];
}): JSX.Element {
  const review = useReview();
  const { subject, notes, scope } = review;
  const turn = (): number | undefined => scopeOf(scope()).turn;
  const bases = (): string[] => [...new Set(props.branches.flatMap(({ base }) => base ?? []))];
  const commits = (): Commit[] =>
    props.branches.flatMap(({ repository, commits }) =>
      commits.map((commit) => ({ ...commit, subject: (repository && `${repository}: `) + commit.subject })),
    );
  const options = (): PickerOption<ScopeId>[] => [
    {
      id: "all",
      label: "All changes",
      description: bases().length > 0 ? `Since it left ${bases().join(" and ")}` : null,
    },
    ...(subject.environment.isOwner ? [UNSEEN] : []),
    ...(subject.environment.isOwner && isQueued(subject.thread.landing) ? [QUEUED] : []),
    ...(bases().length > 0 && (commits().length > 0 || scope() === "uncommitted") ? [UNCOMMITTED] : []),
    ...[...commits(), ...props.checkpoints].sort((a, b) => b.at - a.at).map(optionOf),
  ];
  const shown = (): Checkpoint | undefined => props.checkpoints.find(({ number }) => number === turn());
  const viewed = (): number => props.diff.files.filter((file) => isViewed(review, file)).length;
  const markSeen = (): Promise<boolean> =>
    attempt("Could not mark them", () =>
      subject.environment.api.review.markSeen.mutate({ threadId: subject.thread.id }),
    );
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
          icon={Pilcrow}
          label="Ignore whitespace"
          class={PRESSED}
          aria-pressed={diffLook().ignoreWhitespace ?? false}
          onClick={() => toggleLook("ignoreWhitespace")}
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
          <Show when={scope() === "queued" && subject.thread.landing?.tree}>
            {(tree) => (
              <Button
                size="sm"
                variant="default"
                consequential={tree()}
                class="ml-auto"
                onClick={() => release(subject.environment, subject.thread)}
              >
                Approve
              </Button>
            )}
          </Show>
          <Show when={scope() === "unseen"}>
            <Button size="sm" consequential class="ml-auto text-foreground" onClick={markSeen}>
              Mark as seen
            </Button>
          </Show>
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
