import type { GhProblem } from "@trestle/protocol/pull-request";
import { Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";
import type { ProgramResult } from "../../platform/run-program.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { listRemotes } from "./remotes.ts";

interface GhOptions {
  /** The repository that it is about. */
  cwd?: string;
  input?: string;
}

const DEADLINE_MS = 60_000;
const NEEDS_SIGN_IN = 4;

// Whatever the user's own settings, it must neither ask nor decorate.
const ENVIRONMENT: NodeJS.ProcessEnv = {
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
  GH_REPO: undefined,
};

export class GhFailure extends Refusal {
  constructor(readonly problem: GhProblem) {
    super(
      "PRECONDITION_FAILED",
      problem.command ? `${problem.text} Run "${problem.command}".` : problem.text,
    );
  }
}

/** Runs the user's GitHub CLI, under their own login. Trestle never sees a token. */
export async function gh(programs: UserPrograms, args: string[], options: GhOptions = {}): Promise<string> {
  const ran = await programs.run("gh", args, { ...options, env: ENVIRONMENT, deadlineMs: DEADLINE_MS });
  if (ran.code === 0) return ran.stdout.toString();
  const [remote] = options.cwd ? await listRemotes(options.cwd).catch(() => []) : [];
  throw new GhFailure(diagnose(ran, remote?.host));
}

/** Asks for exactly the fields that `row` has. */
export async function ghRows<Row extends z.ZodObject>(
  programs: UserPrograms,
  args: string[],
  row: Row,
  options?: GhOptions,
): Promise<z.infer<Row>[]> {
  return z.array(row).parse(await ghJson(programs, args, row, options));
}

export async function ghRow<Row extends z.ZodObject>(
  programs: UserPrograms,
  args: string[],
  row: Row,
  options?: GhOptions,
): Promise<z.infer<Row>> {
  return row.parse(await ghJson(programs, args, row, options));
}

async function ghJson(
  programs: UserPrograms,
  args: string[],
  row: z.ZodObject,
  options?: GhOptions,
): Promise<unknown> {
  return JSON.parse(await gh(programs, [...args, "--json", Object.keys(row.shape).join()], options));
}

function diagnose({ started, code, output }: ProgramResult, host: string | undefined): GhProblem {
  const command = host && host !== "github.com" ? `gh auth login --hostname ${host}` : "gh auth login";
  if (!started) {
    const text = "The GitHub CLI, gh, is not installed. Get it from https://cli.github.com, then sign in.";
    return { reason: "missing", text, command };
  }
  if (code === NEEDS_SIGN_IN || /HTTP 401/.test(output))
    return { reason: "signed-out", text: "The GitHub CLI is not signed in.", command };
  if (/no git remotes|none of the git remotes|not a git repository/.test(output))
    return {
      reason: "not-github",
      text: `This project has no remote on a GitHub host that gh is signed in to.${host ? ` If ${host} is one, run "${command}".` : ""}`,
    };
  return { reason: "failed", text: `gh failed: ${output}` };
}
