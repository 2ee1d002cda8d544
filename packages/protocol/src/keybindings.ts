import { z } from "zod";
import { parseChord } from "./chords.ts";
import { parseWhen } from "./when.ts";

export const MOST_RULES = 256;

/** One entry of `keybindings.json`. A command that starts with `-` takes the key away from that command. */
export const KeybindingRule = z.lazy(() =>
  z.object({
    key: z
      .string()
      .max(64)
      .refine((key) => parseChord(key, false), 'Write modifiers and one key, such as "mod+shift+k"'),
    command: z
      .string()
      .max(256)
      .regex(/^-?[^\s-]\S*$/, 'Write the id of a command, such as "thread.new"'),
    when: z
      .string()
      .max(256, { abort: true })
      .refine(parseWhen, "Write names joined by !, &&, || and parentheses")
      .optional(),
  }),
);
export type KeybindingRule = z.infer<typeof KeybindingRule>;

export interface KeybindingsFile {
  path: string;
  /** The valid rules in order. While the file cannot be read at all, those that it last held. */
  rules: KeybindingRule[];
  problems: string[];
}
