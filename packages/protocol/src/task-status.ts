import { z } from "zod";

// Apart from the rest of a task, whose schemas a start does not need.
export const TaskStatus = z.enum(["todo", "in_progress", "in_review", "done"]);
export type TaskStatus = z.infer<typeof TaskStatus>;
