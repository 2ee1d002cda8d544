import { LIMITS } from "@trestle/protocol/limits";
import type { Task, TaskBrief } from "@trestle/protocol/task";
import { type TaskSettings, templateFor } from "../../platform/task-settings.ts";

// A branch is a file, and file names end at 255 bytes.
const BRANCH_BYTES = 200;

const TRANSFORMS = new Map<string | undefined, (value: string) => string>([
  ["lower", (value) => value.toLowerCase()],
  ["upper", (value) => value.toUpperCase()],
  [
    "slug",
    (value) =>
      value
        .toLowerCase()
        .replace(/[^a-z0-9_]+/g, "-")
        .replace(/^-|-$/g, ""),
  ],
]);

/** One pass, so braces in a task's own text stay as they are. */
export function render(template: string, task: Task): string {
  const { key, title, status, description, priority, blockedBy } = task;
  const variables = new Map(
    Object.entries({ key, title, status, description, priority, blocked_by: blockedBy.join(", ") }),
  );
  return template.replace(/\{(\w+)(?::(\w+))?\}/g, (_, variable: string, transform: string | undefined) => {
    const value = String(variables.get(variable) ?? "");
    return TRANSFORMS.get(transform)?.(value) ?? value;
  });
}

export function briefFor(task: Task, settings: TaskSettings): TaskBrief {
  const fill = (part: keyof TaskBrief): string => render(templateFor(settings, part), task).trim();
  const branch = Buffer.from(fill("branch")).toString("utf8", 0, BRANCH_BYTES);
  const name = fill("name").replace(/\s+/g, " ").slice(0, LIMITS.titleCharacters);
  // Either cut may have split a character.
  return {
    branch: branch.replace(/[-/.\uFFFD]+$/, "") || task.key.toLowerCase(),
    name: name.replace(/\p{Surrogate}$/u, "").trim() || task.key,
    prompt: fill("prompt"),
  };
}
