import { access, constants } from "node:fs/promises";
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

/** These need the user's credentials or key, or write what a sandbox may not. */
const OUTSIDE_SANDBOX = ["commit-tree", "fetch", "push", "submodule"];

const NO_HOOKS = "core.hooksPath=/dev/null";

export interface UserGitOptions extends GitOptions {
  deadlineMs?: number;
  /** For a sandboxed thread's files outside its sandbox, where a hook could be one that its agent wrote. */
  skipsHooks?: boolean;
}

interface Programs {
  run(
    command: string,
    args: string[],
    options: RunOptions & { deadlineMs: number; threadId?: string },
  ): Promise<ProgramResult>;
}

interface Sandboxes {
  /** The sandboxed thread whose worktree holds a folder. */
  threadAt(folder: string): string | undefined;
  /** A folder of hooks, with their variables, in which pre-push runs this one in the sandbox. */
  relayPrePush(
    threadId: string,
    cwd: string,
    hook: string,
  ): Promise<{ folder: string; env: NodeJS.ProcessEnv }>;
}

/**
 * Runs git for something that the user asked for, so with their hooks, filters, identity, signing and credentials. In a
 * sandboxed thread's worktree, it runs in that sandbox.
 */
export class UserGit {
  private readonly fetches = new Map<string, Promise<ProgramResult>>();

  constructor(
    private readonly programs: Programs,
    private readonly sandboxes: Sandboxes,
  ) {}

  isSandboxed(folder: string): boolean {
    return this.sandboxes.threadAt(folder) !== undefined;
  }

  async run(cwd: string, args: string[], options: UserGitOptions = {}): Promise<ProgramResult> {
    const threadId = this.sandboxes.threadAt(cwd);
    const verb = args.find((each) => !each.startsWith("-")) ?? "";
    if (threadId && !OUTSIDE_SANDBOX.includes(verb)) return this.start(cwd, args, options, threadId);
    const { config = [], env, skipsHooks } = options;
    if (!threadId && !skipsHooks) return this.start(cwd, args, options);
    const hook = threadId && verb === "push" && (await this.findHook(cwd, "pre-push", config));
    const relay = hook ? await this.sandboxes.relayPrePush(threadId, cwd, hook) : undefined;
    const guards = [relay ? `core.hooksPath=${relay.folder}` : NO_HOOKS, "push.recurseSubmodules=no"];
    return this.start(cwd, args, {
      ...options,
      config: [...config, ...guards],
      env: { ...env, ...relay?.env },
    });
  }

  /** The path of a hook that git would run. */
  async findHook(cwd: string, name: string, config: string[] = []): Promise<string | undefined> {
    const asked = ["rev-parse", "--path-format=absolute", "--git-path", `hooks/${name}`];
    const path = (await this.start(cwd, asked, { config })).stdout.toString().trimEnd();
    return access(path, constants.X_OK).then(
      () => path,
      () => undefined,
    );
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

  private start(
    cwd: string,
    args: string[],
    { input, env, config = [], deadlineMs = DEADLINE_MS }: UserGitOptions,
    threadId?: string,
  ): Promise<ProgramResult> {
    const options = { cwd, input, deadlineMs, threadId, env: { GIT_EDITOR: "true", ...env } };
    return this.programs.run("git", [...asFlags([...OVERRIDDEN, ...config]), ...args], options);
  }
}
