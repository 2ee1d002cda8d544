import { z } from "zod";
import { QuestionValues } from "./question.ts";
import { Message } from "./thread.ts";

export const Answer = z.object({
  /** The oldest one that is waiting, if left out. */
  requestId: z.string().optional(),
  choice: z.union(
    [z.enum(["approve", "reject"]), z.object({ optionId: z.string() }), z.object({ values: QuestionValues })],
    "Give an approval, an option, or an object whose values are text, numbers, true, false or lists of text",
  ),
  /** What to change in a plan that is rejected. The agent gets it next. */
  revision: Message.optional(),
});
export type Answer = z.infer<typeof Answer>;
