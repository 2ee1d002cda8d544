import { z } from "zod";
import { Grants } from "./sandbox.ts";

export const RECIPE_FILE = "trestle.json";

/** One that is left empty is no command. */
const Command = z
  .string()
  .trim()
  .max(4000)
  .nullable()
  .transform((command) => command || undefined);

const Pattern = z
  .string()
  .trim()
  .min(1)
  .refine(
    (pattern) => !pattern.startsWith("/") && !pattern.split("/").includes(".."),
    "Name files inside the project, by a relative path",
  );

/** A project's `trestle.json`: what makes a new worktree ready to run, and tells whether its work is good. */
export const Recipe = z.lazy(() =>
  z.object({
    setup: Command.optional(),
    copy: z.array(Pattern).max(100).default([]),
    run: Command.optional(),
    check: Command.optional(),
    /** What it asks the user to grant its sandboxes. */
    sandbox: Grants.optional(),
  }),
);
export type Recipe = z.infer<typeof Recipe>;

export const ScriptName = z.enum(["setup", "run", "check"]);
export type ScriptName = z.infer<typeof ScriptName>;

/** Those that run in a terminal. */
export const TerminalScript = ScriptName.exclude(["check"]);
export type TerminalScript = z.infer<typeof TerminalScript>;

export interface Script {
  command: string;
  /** Consent is given to this, so that it covers only what the user was shown. */
  fingerprint: string;
  allowed: boolean;
}
