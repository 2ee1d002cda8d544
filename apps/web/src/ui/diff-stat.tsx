import { type JSX, Show } from "solid-js";

export function DiffStat(props: { diffs: Record<"additions" | "deletions", number>[] }): JSX.Element {
  const sum = (field: "additions" | "deletions"): number =>
    props.diffs.reduce((total, diff) => total + diff[field], 0);
  return (
    <Show when={props.diffs.length > 0}>
      <span class="flex flex-none gap-1.5 font-mono text-xs">
        <span class="text-success-foreground">+{sum("additions")}</span>
        <span class="text-destructive-foreground">−{sum("deletions")}</span>
      </span>
    </Show>
  );
}
