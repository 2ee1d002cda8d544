import type { Thread } from "@trestle/protocol/thread";
import type { TurnSummary } from "@trestle/protocol/turn";
import Copy from "lucide-solid/icons/copy";
import GitFork from "lucide-solid/icons/git-fork";
import History from "lucide-solid/icons/rotate-ccw";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { copyText } from "../../ui/browser.ts";
import { Button } from "../../ui/button.tsx";
import { DiffStat } from "../../ui/diff-stat.tsx";
import { count, dateTime, duration, money } from "../../ui/format.ts";
import { Menu, type MenuAction } from "../../ui/menu.tsx";
import { attempt } from "../../ui/toasts.tsx";
import { CheckMark } from "../../workbench/check-mark.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { showPanel } from "../../workbench/panel-registry.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { useTurnReview } from "../../workbench/turn-review.ts";

export function TurnFooter(props: { turn: TurnSummary }): JSX.Element {
  const { isOwner } = useEnvironment();
  const { thread, transcript } = useThread();
  const review = useTurnReview();
  const facts = (): string => {
    const { startedAt, endedAt, cost, currency, fileCount, undone } = props.turn;
    const took = (endedAt ?? startedAt) - startedAt;
    const files = fileCount ? `${count(fileCount, "file")}${undone ? ", undone" : ""}` : "";
    return [took > 0 && duration(took), cost !== null && currency && money(cost, currency), files]
      .filter(Boolean)
      .join(" · ");
  };
  const check = (): Thread["check"] =>
    thread.check === "running" && transcript.turns().at(-1)?.number === props.turn.number
      ? "running"
      : props.turn.check;
  const answer = (): string | undefined => {
    const next = transcript.turns().find(({ firstItem }) => firstItem > props.turn.firstItem)?.firstItem;
    const bodies = transcript
      .entries()
      .flatMap(({ id, item }) => (id >= props.turn.firstItem && id < (next ?? id + 1) ? item().body : []));
    const last = bodies.findLast((body) => body.type === "agent" && body.parent === undefined);
    return last?.type === "agent" ? last.text : undefined;
  };
  const actions = (): MenuAction[] => {
    const turn = props.turn.number;
    const copy = {
      label: "Copy the answer",
      icon: Copy,
      run: () => attempt("Could not copy", () => copyText(answer() ?? "")),
    };
    if (!isOwner || thread.kind !== "acp" || thread.repositories.length > 0) return [copy];
    const fork = {
      label: "Fork from here…",
      icon: GitFork,
      run: () => openDialog(() => import("../history/fork-dialog.tsx"), { thread, turn }),
    };
    const rewind = {
      label: "Rewind to before this turn…",
      icon: History,
      run: () => openDialog(() => import("../history/rewind-dialog.tsx"), { thread, turn }),
    };
    return [copy, fork, ...(thread.status === "active" ? [rewind] : [])];
  };
  return (
    <footer
      data-turn={props.turn.number}
      class="flex min-h-6 flex-wrap items-center gap-x-1 pb-1 text-muted-foreground text-xs"
    >
      <span
        class="pr-1 empty:hidden"
        title={`Turn ${props.turn.number}, ended ${dateTime(props.turn.endedAt ?? 0)}`}
      >
        {facts()}
      </span>
      <Show when={props.turn.fileCount}>
        <Show when={!props.turn.undone && props.turn.additions + props.turn.deletions > 0}>
          <DiffStat diffs={[props.turn]} />
        </Show>
        <Button
          size="sm"
          variant="ghost-muted"
          aria-label={`Review turn ${props.turn.number}`}
          onClick={() => review?.show(props.turn.number)}
        >
          Review
        </Button>
        <Show when={isOwner}>
          <Button
            size="sm"
            variant="ghost-muted"
            consequential={props.turn.undone ? "redo" : "undo"}
            aria-label={`${props.turn.undone ? "Redo" : "Undo"} turn ${props.turn.number}`}
            onClick={() => review?.[props.turn.undone ? "redo" : "undo"](props.turn.number)}
          >
            {props.turn.undone ? "Redo" : "Undo"}
          </Button>
        </Show>
      </Show>
      <Show when={check()}>
        <Button size="sm" variant="ghost-muted" onClick={() => showPanel("changes")}>
          <CheckMark check={check()} worded />
        </Button>
      </Show>
      <Menu label={`Actions for turn ${props.turn.number}`} size="icon-sm" actions={actions()} />
    </footer>
  );
}
