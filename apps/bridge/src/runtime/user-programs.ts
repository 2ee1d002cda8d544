import { type Ran, type Runner, runProgram } from "../platform/run-program.ts";

// Hooks may run a whole test suite.
const DEADLINE_MS = 15 * 60_000;

// Preferences that would make a step do something other than what its button says.
const OVERRIDDEN = [
  "rerere.enabled=false",
  "submodule.recurse=false",
  "merge.autoStash=false",
  "color.ui=false",
];

interface Options {
  input?: string;
  config?: string[];
  deadlineMs?: number;
}

/** Runs git for something that the user asked for, so with their hooks, identity, signing and credentials. */
export function gitAsUser(use: Runner, cwd: string, args: string[], options: Options = {}): Promise<Ran> {
  const { input, config = [], deadlineMs = DEADLINE_MS } = options;
  const settings = [...OVERRIDDEN, ...config].flatMap((setting) => ["-c", setting]);
  return runProgram(use, "git", [...settings, ...args], {
    cwd,
    input,
    deadlineMs,
    env: { GIT_EDITOR: "true" },
  });
}
