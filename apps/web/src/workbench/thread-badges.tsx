import type { Thread } from "@trestle/protocol/thread";
import { For, type JSX } from "solid-js";
import { useEnvironment } from "../client/context.ts";

/** The marks that plugins have put on a thread. One that has landed needs none. */
export function ThreadBadges(props: { thread: Thread }): JSX.Element {
  const { plugins } = useEnvironment();
  return (
    <For each={props.thread.landed ? [] : plugins.rows()}>
      {(plugin) => (
        <For each={plugin.ui?.badges?.filter(({ threadId }) => threadId === props.thread.id)}>
          {(badge) => (
            // Its tint needs a plain ground, also on a selected row.
            <span class="flex flex-none rounded-sm bg-background">
              <span
                class="badge"
                data-variant={badge.level}
                title={`${plugin.name}: ${badge.tooltip ?? badge.label}`}
              >
                {badge.label}
              </span>
            </span>
          )}
        </For>
      )}
    </For>
  );
}
