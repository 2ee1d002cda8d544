import type { LandMethod } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import { createSignal, For, type JSX, type Signal } from "solid-js";
import type { Environment } from "../client/environment.ts";
import { Choice } from "../ui/choice.tsx";

export const METHODS: Record<LandMethod, { label: string; description: string }> = {
  merge: { label: "Merge", description: "Keeps its commits as they are." },
  squash: { label: "Squash", description: "Makes one commit of them all." },
  rebase: { label: "Rebase", description: "Replays its commits on the base, with no merge commit." },
};

/** It begins as the one by which the project's threads last landed. */
export const createMethod = ({
  environment,
  thread,
}: {
  environment: Environment;
  thread: Thread;
}): Signal<LandMethod> => createSignal(environment.projects.find(thread.projectId)?.landBy ?? "merge");

export function MethodChoice(props: { value: LandMethod; onChange(method: LandMethod): void }): JSX.Element {
  return (
    <fieldset aria-label="Method">
      <For each={Object.keys(METHODS) as LandMethod[]}>
        {(method) => (
          <Choice
            name="method"
            {...METHODS[method]}
            checked={props.value === method}
            onChange={() => props.onChange(method)}
          />
        )}
      </For>
    </fieldset>
  );
}
