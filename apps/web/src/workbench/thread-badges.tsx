import type { ThreadBadge } from "@trestle/protocol/plugin-requests";
import type { Thread } from "@trestle/protocol/thread";
import { Index, type JSX } from "solid-js";
import { useEnvironment } from "../client/context.ts";
import { influence } from "./parts.tsx";

/** The marks that plugins have put on a thread. One that has landed needs none. */
export function ThreadBadges(props: { thread: Thread }): JSX.Element {
  const environment = useEnvironment();
  const badges = (): (ThreadBadge & { name: string })[] => [
    ...environment.plugins
      .rows()
      .flatMap(({ name, ui }) =>
        (ui?.badges ?? []).flatMap((badge) => (badge.threadId === props.thread.id ? { ...badge, name } : [])),
      ),
    ...(influence()?.badges(environment, props.thread.id) ?? []),
  ];
  return (
    <Index each={props.thread.landed ? [] : badges()}>
      {(badge) => (
        // Its tint needs a plain ground, also on a selected row.
        <span class="flex min-w-0 rounded-sm bg-background">
          <span
            class="badge min-w-0 shrink"
            data-variant={badge().level}
            title={`${badge().name}: ${badge().tooltip ?? badge().label}`}
          >
            <span class="truncate">{badge().label}</span>
          </span>
        </span>
      )}
    </Index>
  );
}
