import type { ProcessGroups } from "@trestle/system/process-groups";
import { forgetLoginVariables } from "../platform/login-environment.ts";
import { type ProgramResult, type RunOptions, runProgram } from "../platform/run-program.ts";
import { GIT_LOCATION_UNSET } from "../workspace/git/git.ts";
import type { SearchPath } from "./search-path.ts";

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
}
