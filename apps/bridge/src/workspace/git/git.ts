import { existsSync } from "node:fs";
import { Refusal } from "@trestle/protocol/refusal";
import { DISK_IS_FULL } from "../../platform/full-disk.ts";
import { loginVariables } from "../../platform/login-environment.ts";
import { type RunOptions, runProgram } from "../../platform/run-program.ts";

export interface GitOptions extends Pick<RunOptions, "input" | "onStdout" | "signal"> {
  env?: NodeJS.ProcessEnv;
  /** Settings for this one command, each as `name=value`. */
  config?: string[];
}

// Long enough for a first reading of the largest tree. A filter or a mounted disk that hangs never answers.
const DEADLINE_MS = 10 * 60_000;

export const asInput = (lines: string[]): string => lines.map((line) => `${line}\n`).join("");

export const asFlags = (config: string[]): string[] => config.flatMap((setting) => ["-c", setting]);

// Nothing that a repository or the user's configuration names may run, or change what we parse.
const FIXED_CONFIG = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "color.ui=false",
  "log.showSignature=false",
  "i18n.logOutputEncoding=UTF-8",
  "diff.suppressBlankEmpty=false",
  "core.ignoreStat=false",
  "core.safecrlf=false",
  "core.splitIndex=false",
  "submodule.recurse=false",
  // A snapshot may be the only copy of someone's work, and by default git syncs neither new objects nor refs.
  "core.fsync=objects,reference",
  "core.fsyncMethod=batch",
];

/** These are set when the bridge was itself started from a git hook. */
export const GIT_LOCATION_UNSET: NodeJS.ProcessEnv = {
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
};

const FIXED_ENVIRONMENT: NodeJS.ProcessEnv = {
  ...GIT_LOCATION_UNSET,
  GIT_DIFF_OPTS: undefined,
  GIT_LITERAL_PATHSPECS: undefined,
  // Reading must never take the index lock from the user's own git.
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  LC_ALL: "C",
};

/** For a folder that an agent may have made a repository of, whose settings could name a program to fetch with. */
export const OFFLINE: GitOptions = { env: { GIT_ALLOW_PROTOCOL: "" } };

const NO_ROOM = /(Out of diskspace|No space left on device|Disk quota exceeded)$/m;

/** Git ran, and said no. */
export class GitFailure extends Refusal {
  constructor(
    command: string | undefined,
    readonly stderr: string,
  ) {
    super("PRECONDITION_FAILED", NO_ROOM.test(stderr) ? DISK_IS_FULL : `git ${command} failed: ${stderr}`);
  }
}

/** Runs git for Trestle's own ends. `UserGit` runs it in the user's name. */
export async function gitBytes(
  cwd: string,
  args: string[],
  { input, env, config = [], onStdout, signal }: GitOptions = {},
): Promise<Buffer> {
  const { code, started, stdout, stderr } = await runProgram(
    "git",
    [...asFlags([...FIXED_CONFIG, ...config]), ...args],
    {
      cwd,
      input,
      onStdout,
      signal,
      deadlineMs: DEADLINE_MS,
      env: { ...(await loginVariables()), ...FIXED_ENVIRONMENT, ...env },
    },
  );
  if (code === 0) return stdout;
  if (!started) throw explainMissing(cwd);
  throw code === null
    ? new Error(`git ${args[0]} was killed. ${stderr}`)
    : new GitFailure(
        args.find((each) => !each.startsWith("-")),
        stderr,
      );
}

/** The output without its final newline. */
export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().replace(/\n$/, "");
}

/** For questions that git answers by failing. */
export async function gitOrNull(cwd: string, args: string[], options?: GitOptions): Promise<string | null> {
  return git(cwd, args, options).catch((error: unknown) => {
    if (error instanceof GitFailure) return null;
    throw error;
  });
}

/** For commands given `-z`. */
export async function gitList(cwd: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await gitBytes(cwd, args, options)).toString().split("\0").filter(Boolean);
}

/** For commands that print a line for each answer. */
export async function gitLines(cwd: string, args: string[], options?: GitOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split("\n").filter(Boolean);
}

export async function isSet(cwd: string, setting: string): Promise<boolean> {
  return (await gitOrNull(cwd, ["config", "--type=bool", setting])) === "true";
}

function explainMissing(cwd: string): Refusal {
  return existsSync(cwd)
    ? new Refusal("PRECONDITION_FAILED", "Git is not on the PATH. Install it, then start Trestle again.")
    : new Refusal("NOT_FOUND", `The folder ${cwd} no longer exists.`);
}
