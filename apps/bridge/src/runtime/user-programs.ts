import type { ProcessGroups } from "@trestle/system/process-groups";
import { forgetLoginVariables } from "../platform/login-environment.ts";
import { type ProgramResult, type RunOptions, runProgram } from "../platform/run-program.ts";
import { GIT_LOCATION_UNSET } from "../workspace/git/git.ts";
import type { SearchPath } from "./search-path.ts";

// Hooks may run a whole test suite.
const DEADLINE_MS = 15 * 60_000;

// Preferences that would make a step do something other than what its button says.
const OVERRIDDEN = [
  "rerere.enabled=false",
  "submodule.recurse=false",
  "merge.autoStash=false",
  "color.ui=false",
];

interface GitOptions {
  input?: string;
  config?: string[];
  deadlineMs?: number;
}

/** Runs the user's own programs, with their variables and no terminal on which to ask questions. */
export class UserPrograms {
  constructor(
    private readonly groups: ProcessGroups,
    private readonly searchPath: SearchPath,
  ) {}

  async run(
    command: string,
    args: string[],
    options: RunOptions & { deadlineMs: number },
  ): Promise<ProgramResult> {
    const env = {
      ...(await this.searchPath.environment()),
      ...GIT_LOCATION_UNSET,
      GIT_TERMINAL_PROMPT: "0",
      ...options.env,
    };
    const result = await runProgram(command, args, { ...options, env, groups: this.groups });
    // The user may install it before they try again.
    if (!result.started) forgetLoginVariables();
    return result;
  }

  /** For something that the user asked for, so with their hooks, identity, signing and credentials. */
  git(
    cwd: string,
    args: string[],
    { input, config = [], deadlineMs = DEADLINE_MS }: GitOptions = {},
  ): Promise<ProgramResult> {
    const settings = [...OVERRIDDEN, ...config].flatMap((setting) => ["-c", setting]);
    return this.run("git", [...settings, ...args], { cwd, input, deadlineMs, env: { GIT_EDITOR: "true" } });
  }
}
