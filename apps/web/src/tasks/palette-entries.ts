import { useNavigate } from "@solidjs/router";
import SquareKanban from "lucide-solid/icons/square-kanban";
import { type Accessor, createSignal } from "solid-js";
import type { Command } from "../commands/registry.ts";
import { useEnvironment } from "../environments/context.ts";
import { taskPath } from "./paths.ts";

/** Every task, for the palette to search. Empty until the bridge answers. */
export function createTaskEntries(): Accessor<(Command & { hint: string })[]> {
  const { api } = useEnvironment();
  const navigate = useNavigate();
  const [titles, setTitles] = createSignal<{ key: string; title: string }[]>([]);
  // The palette is of use without them, and the connection's own banner says what is wrong.
  api.tasks.titles.query().then(setTitles, () => {});
  return () =>
    titles().map(({ key, title }) => ({
      id: key,
      title: `${key} ${title}`,
      icon: SquareKanban,
      hint: "Task",
      run: () => navigate(taskPath(key)),
    }));
}
