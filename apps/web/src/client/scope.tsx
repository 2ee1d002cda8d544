import { For, type JSX, type ParentProps, Show } from "solid-js";
import { EnvironmentContext } from "./context.ts";
import type { Environment } from "./environment.ts";

/** Its children are about this environment, and are made anew for another. */
export function InEnvironment(props: ParentProps<{ environment: Environment | undefined }>): JSX.Element {
  return (
    <Show when={props.environment} keyed>
      {(environment) => (
        <EnvironmentContext.Provider value={environment}>{props.children}</EnvironmentContext.Provider>
      )}
    </Show>
  );
}

/** Its children are made once for each. */
export function InEach(props: ParentProps<{ of: Environment[] }>): JSX.Element {
  return (
    <For each={props.of}>
      {(environment) => <InEnvironment environment={environment}>{props.children}</InEnvironment>}
    </For>
  );
}
