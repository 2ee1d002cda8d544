import { z } from "zod";

const isWithin = (pattern: string): boolean => !/^!?\/|(^!?|\/)\.\.(\/|$)|\0/.test(pattern);

/** A search of the text in a thread's files. */
export const TextSearch = z.object({
  text: z
    .string()
    .min(1, "Give some text to search for")
    .max(500)
    .refine((text) => !/[\n\0]/.test(text), "A search is for text within one line"),
  regex: z.boolean().default(false),
  ignoreCase: z.boolean().default(false),
  /** Folders, files or patterns such as `*.ts`. One that begins with `!` is left out. */
  paths: z
    .array(z.string().min(1).max(500).refine(isWithin, "A path has to be within the thread's folder"))
    .max(20)
    .default([]),
});
export type TextSearch = z.infer<typeof TextSearch>;

export interface TextMatch {
  path: string;
  line: number;
  /** The line, or of a long one the part around its first match. */
  text: string;
}

/** The matches that have come since the last of these. */
export interface TextMatches {
  matches: TextMatch[];
  /** In the last one. `cut` means that there were more than the limit. */
  end?: "complete" | "cut";
}
