import { useNavigate } from "@solidjs/router";
import SquareKanban from "lucide-solid/icons/square-kanban";
import { type Accessor, createSignal } from "solid-js";
import { environments, marked } from "../../client/environments.ts";
import { pathIn } from "../../client/page-environment.ts";
import type { Command } from "../../workbench/command-registry.ts";
import { taskPath } from "./paths.ts";

type Entry = Command & { hint: string };

/** Every task, for the palette to search. Each environment's are added when it answers. */
export function createTaskEntries(): Accessor<Entry[]> {
  const navigate = useNavigate();
  const [entries, setEntries] = createSignal<Entry[]>([]);
  for (const environment of environments()) {
    const entryFor = ({ key, title }: { key: string; title: string }): Entry => ({
      id: `${environment.id} ${key}`,
      title: `${key} ${title}`,
      icon: SquareKanban,
      hint: marked("Task", environment),
      run: () => navigate(pathIn(environment, taskPath(key))),
    });
    environment.api.tasks.titles.query().then(
      (titles) => setEntries((others) => [...others, ...titles.map(entryFor)]),
      // The palette is of use without them, and the sidebar says what is wrong.
      () => {},
    );
  }
  return entries;
}
