import type { LandMethod } from "@trestle/protocol/review";
import { createSignal, For, type JSX, type Signal } from "solid-js";
import { Choice } from "../../ui/choice.tsx";
import type { Subject } from "./notes.ts";

export const METHODS: Record<LandMethod, { label: string; description: string }> = {
  merge: { label: "Merge", description: "Keeps its commits as they are." },
  squash: { label: "Squash", description: "Makes one commit of them all." },
  rebase: { label: "Rebase", description: "Replays its commits on the base, with no merge commit." },
};

/** It begins as the one by which the project's threads last landed. */
export const createMethod = ({ environment, thread }: Subject): Signal<LandMethod> =>
  createSignal(environment.projects.find(thread.projectId)?.landBy ?? "merge");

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
