import type { Environment } from "../client/environment.ts";
import type { PickerOption } from "../ui/picker.tsx";

/** A branch that a thread works on says which. */
export function branchOptions(
  { threads }: Environment,
  projectId: string | undefined,
  names: string[],
): PickerOption<string>[] {
  const own = threads
    .snapshot()
    .filter((thread) => thread.projectId === projectId && thread.worktree && thread.status !== "destroyed");
  const titles = new Map(own.map(({ branch, title }) => [branch, `Thread: ${title}`]));
  return names.map((name) => ({ id: name, label: name, description: titles.get(name) }));
}
