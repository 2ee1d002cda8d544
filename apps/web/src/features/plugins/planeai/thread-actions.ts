import type { Thread } from "@trestle/protocol/thread";
import Puzzle from "lucide-solid/icons/puzzle";
import type { Environment } from "../../../client/environment.ts";
import type { MenuAction } from "../../../ui/menu.tsx";
import { attempt } from "../../../ui/toasts.tsx";
import { influence } from "../../../workbench/parts.tsx";

/** What plugins have added to a thread's menu. */
export function pluginActions(environment: Environment, thread: Thread): MenuAction[] {
  const { api, plugins } = environment;
  const ofBackends = plugins.rows().flatMap(({ id, name, ui }) =>
    (ui?.actions ?? [])
      .filter(({ providers }) => providers.length === 0 || providers.includes(thread.provider))
      .map(({ id: action_id, label }) => ({
        label,
        icon: Puzzle,
        run: () =>
          attempt(`${name}: ${label} failed`, () =>
            api.plugins.invoke.mutate({
              id,
              method: "plugin.sessionAction",
              input: { action_id, session_id: thread.id },
            }),
          ),
      })),
  );
  return [...ofBackends, ...(influence()?.menuItems(environment, thread) ?? [])];
}
