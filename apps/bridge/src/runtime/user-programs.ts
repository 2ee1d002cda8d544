import type { ProcessGroups } from "@trestle/system/process-groups";
import { forgetLoginVariables } from "../platform/login-environment.ts";
import { type ProgramResult, type RunOptions, runProgram } from "../platform/run-program.ts";
import { GIT_LOCATION_UNSET } from "../workspace/git/git.ts";
import type { Sandboxes } from "./sandbox/sandboxes.ts";
import type { SearchPath } from "./search-path.ts";

/** Runs the user's own programs, with their variables and no terminal on which to ask questions. */
export class UserPrograms {
  constructor(
    private readonly groups: ProcessGroups,
    private readonly sandboxes: Sandboxes,
    private readonly searchPath: SearchPath,
  ) {}

  /** With a `threadId`, it runs in that thread's sandbox if there is one. */
  async run(
    command: string,
    args: string[],
    { threadId = "", ...options }: RunOptions & { deadlineMs: number; threadId?: string },
  ): Promise<ProgramResult> {
    const { argv, env } = await this.sandboxes.enclose(threadId, {
      argv: [command, ...args],
      inherited: await this.searchPath.environment(),
      env: { ...GIT_LOCATION_UNSET, GIT_TERMINAL_PROMPT: "0", ...options.env },
    });
    const result = await runProgram(argv[0] ?? "", argv.slice(1), { ...options, env, groups: this.groups });
    await this.sandboxes.settle(threadId);
    // The user may install it before they try again.
    if (!result.started) forgetLoginVariables();
    return result;
  }
}
