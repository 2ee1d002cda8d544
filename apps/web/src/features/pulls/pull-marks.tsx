import type { Check, PullRequest } from "@trestle/protocol/pull-request";
import CircleCheck from "lucide-solid/icons/circle-check";
import CircleDashed from "lucide-solid/icons/circle-dashed";
import CircleMinus from "lucide-solid/icons/circle-minus";
import CircleX from "lucide-solid/icons/circle-x";
import type { JSX } from "solid-js";
import { Dynamic } from "solid-js/web";
import { Badge } from "../../ui/badge.tsx";
import type { Icon } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";

// In the order in which they decide a pull request's summary.
const STATES: Record<Check["state"], { icon: Icon; color: string }> = {
  failed: { icon: CircleX, color: "text-destructive" },
  pending: { icon: CircleDashed, color: "text-warning" },
  passed: { icon: CircleCheck, color: "text-success" },
  skipped: { icon: CircleMinus, color: "text-muted-foreground" },
};

const REVIEWS = {
  approved: { label: "Approved", variant: "success" },
  "changes-requested": { label: "Changes requested", variant: "error" },
  required: { label: "Needs review", variant: "warning" },
} as const;

export function PullBadges(props: {
  pull: Pick<PullRequest, "draft" | "review" | "conflicting">;
}): JSX.Element {
  const { draft, review, conflicting } = props.pull;
  return (
    <>
      {draft && <Badge>Draft</Badge>}
      {review && <Badge variant={REVIEWS[review].variant}>{REVIEWS[review].label}</Badge>}
      {conflicting && <Badge variant="error">Conflicts</Badge>}
    </>
  );
}

export function Checks(props: { checks: Check[] }): JSX.Element {
  const sorted = Object.keys(STATES).flatMap((state) =>
    props.checks.filter((check) => check.state === state),
  );
  const state = sorted[0]?.state;
  if (!state) return <p class="text-muted-foreground text-xs">No checks</p>;
  const mark = (of: Check["state"]): JSX.Element => (
    <Dynamic component={STATES[of].icon} class={STATES[of].color} />
  );
  return (
    <details class="text-xs">
      <summary class="flex w-fit cursor-pointer items-center gap-1.5 rounded-sm hover:underline">
        {mark(state)}
        {sorted.filter((check) => check.state === state).length} of {count(sorted.length, "check")} {state}
      </summary>
      <ul class="mt-1 flex flex-col gap-1 pl-5">
        {sorted.map((check) => (
          <li class="flex items-center gap-1.5">
            {mark(check.state)}
            <a
              href={check.url ?? undefined}
              target="_blank"
              rel="noopener noreferrer"
              class="truncate [[href]]:hover:underline"
            >
              {check.name}
            </a>
            <span class="text-muted-foreground">{check.state}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
