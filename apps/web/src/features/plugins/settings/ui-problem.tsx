import type { Plugin } from "@trestle/protocol/plugin";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../../client/context.ts";
import { Button } from "../../../ui/button.tsx";
import { ErrorText } from "../../../ui/states.tsx";
import { pluginKey } from "../ui-plugins.ts";
import { retryUi, uiProblem } from "../web-halves/state.ts";

/** What has gone wrong with a plugin's UI in this browser, which the bridge cannot know. */
export function UiProblem(props: { plugin: Plugin }): JSX.Element {
  const key = pluginKey(useEnvironment().id, props.plugin.id);
  return (
    <Show when={uiProblem(key, props.plugin.ui?.revision)}>
      {(problem) => (
        <div class="flex items-start justify-between gap-3">
          <ErrorText message={problem()} />
          <Button size="sm" class="-my-0.5" onClick={() => retryUi(key)}>
            Try again
          </Button>
        </div>
      )}
    </Show>
  );
}
