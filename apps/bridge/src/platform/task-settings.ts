import { TaskStatus } from "@trestle/protocol/task-status";
import { z } from "zod";

const DEFAULT_TEMPLATES = {
  branch: "{key:lower}/{title:slug}",
  name: "{key:upper}: {title}",
  prompt: "Implement task {key}: {title}\n\n{description}",
};

const DEFAULT_MOVES = {
  on_start: "in_progress",
  on_restart: "in_progress",
  on_resume: "in_progress",
  on_notify: "in_review",
  on_land: "done",
  on_complete: "done",
} as const;

export type Moment = keyof typeof DEFAULT_MOVES;

const Template = z.string().nullish();
const Move = z.object({ move_to: TaskStatus }).nullish();

/** `task_management` in `config.json`. */
export const TaskSettings = z
  .object({
    templates: z.object({ branch: Template, name: Template, prompt: Template }).nullish(),
    on_start: Move,
    on_restart: Move,
    on_resume: Move,
    on_notify: Move,
    on_land: Move,
    on_complete: Move,
  })
  .nullish();
export type TaskSettings = z.infer<typeof TaskSettings>;

export function templateFor(settings: TaskSettings, part: keyof typeof DEFAULT_TEMPLATES): string {
  return settings?.templates?.[part] ?? DEFAULT_TEMPLATES[part];
}

/** A move that is left out has its default. Null turns it off, and a null section turns off all of them. */
export function moveFor(settings: TaskSettings, moment: Moment): TaskStatus | null {
  if (settings === null || settings?.[moment] === null) return null;
  return settings?.[moment]?.move_to ?? DEFAULT_MOVES[moment];
}
