import type { GhProblem } from "@trestle/protocol/pull-request";
import { Refusal } from "@trestle/protocol/refusal";
import { z } from "zod";
import { type Ran, type Runner, runProgram } from "../../platform/run-program.ts";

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
export async function gh(use: Runner, args: string[], options: GhOptions = {}): Promise<string> {
  const ran = await runProgram(use, "gh", args, { ...options, env: ENVIRONMENT, deadlineMs: DEADLINE_MS });
  if (ran.code === 0) return ran.stdout;
  // The user may install it before they try again.
  if (!ran.started) use.searchPath.refresh();
  throw new GhFailure(diagnose(ran));
}

/** Asks for exactly the fields that `row` has. */
export async function ghRows<Row extends z.ZodObject>(
  use: Runner,
  args: string[],
  row: Row,
  options?: GhOptions,
): Promise<z.infer<Row>[]> {
  return z.array(row).parse(await ghJson(use, args, row, options));
}

export async function ghRow<Row extends z.ZodObject>(
  use: Runner,
  args: string[],
  row: Row,
  options?: GhOptions,
): Promise<z.infer<Row>> {
  return row.parse(await ghJson(use, args, row, options));
}

async function ghJson(use: Runner, args: string[], row: z.ZodObject, options?: GhOptions): Promise<unknown> {
  return JSON.parse(await gh(use, [...args, "--json", Object.keys(row.shape).join()], options));
}

function diagnose({ started, code, output }: Ran): GhProblem {
  if (!started) {
    const text = "The GitHub CLI, gh, is not installed. Get it from https://cli.github.com, then sign in.";
    return { reason: "missing", text, command: "gh auth login" };
  }
  if (code === NEEDS_SIGN_IN || /HTTP 401/.test(output))
    return { reason: "signed-out", text: "The GitHub CLI is not signed in.", command: "gh auth login" };
  if (/no git remotes|none of the git remotes|not a git repository/.test(output))
    return {
      reason: "not-github",
      text: "This project has no remote on a GitHub host that gh is signed in to.",
    };
  return { reason: "failed", text: `gh failed: ${output}` };
}
