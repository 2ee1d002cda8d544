import type { Thread } from "@trestle/protocol/thread";
import Check from "lucide-solid/icons/check";
import X from "lucide-solid/icons/x";
import { type JSX, Show } from "solid-js";
import { Spinner } from "../ui/states.tsx";

const CHECK_WORDS = {
  running: "Checking",
  passed: "Check passed",
  failed: "Check failed",
  stale: "Check is stale",
};

const MARKS = {
  running: () => <Spinner class="size-3" />,
  passed: () => <Check class="size-3 text-success" />,
  failed: () => <X class="size-3 text-destructive" />,
  stale: () => <span class="size-2 rounded-full border border-current border-dashed" />,
};

/** While an agent works, its files are changing under the last result. */
export const checkOf = ({ check, turn }: Thread): Thread["check"] =>
  turn && check && check !== "running" ? "stale" : check;

/** With `worded`, it says in words what it shows. */
export function CheckMark(props: { check: Thread["check"]; worded?: boolean }): JSX.Element {
  return (
    <Show when={props.check}>
      {(check) => (
        <span class="relative flex flex-none items-center gap-1" title={CHECK_WORDS[check()]}>
          {MARKS[check()]()}
          <span classList={{ "sr-only": !props.worded }}>{CHECK_WORDS[check()]}</span>
        </span>
      )}
    </Show>
  );
}
