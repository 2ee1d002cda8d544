import type { ProgramResult, RunOptions } from "../../platform/run-program.ts";
import { asFlags, type GitOptions } from "./git.ts";

// Hooks may run a whole test suite.
const DEADLINE_MS = 15 * 60_000;
const FETCH_DEADLINE_MS = 120_000;

// Preferences that would make a step do something other than what its button says.
const OVERRIDDEN = [
  "submodule.recurse=false",
  "merge.autoStash=false",
  "rebase.autoStash=false",
  "rebase.autoSquash=false",
  "rebase.updateRefs=false",
  "rebase.rebaseMerges=false",
  "pull.twohead=ort",
  "color.ui=false",
];

interface Programs {
  run(command: string, args: string[], options: RunOptions & { deadlineMs: number }): Promise<ProgramResult>;
}

/** Runs git for something that the user asked for, so with their hooks, filters, identity, signing and credentials. */
export class UserGit {
  private readonly fetches = new Map<string, Promise<ProgramResult>>();

  constructor(private readonly programs: Programs) {}

  run(
    cwd: string,
    args: string[],
    { input, env, config = [], deadlineMs = DEADLINE_MS }: GitOptions & { deadlineMs?: number } = {},
  ): Promise<ProgramResult> {
    const options = { cwd, input, deadlineMs, env: { GIT_EDITOR: "true", ...env } };
    return this.programs.run("git", [...asFlags([...OVERRIDDEN, ...config]), ...args], options);
  }

  /** Those who ask for the same at once share one fetch, since a second would fail on the first one's lock. */
  fetch(cwd: string, remote: string, ...refspecs: string[]): Promise<ProgramResult> {
    const flags = ["--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules"];
    const key = JSON.stringify([cwd, remote, refspecs]);
    const fetching =
      this.fetches.get(key) ??
      this.run(cwd, ["fetch", ...flags, "--", remote, ...refspecs], {
        deadlineMs: FETCH_DEADLINE_MS,
        env: { LC_ALL: "C" },
      }).finally(() => this.fetches.delete(key));
    this.fetches.set(key, fetching);
    return fetching;
  }
}
