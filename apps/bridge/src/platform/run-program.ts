import { stripVTControlCharacters } from "node:util";
import { MiB } from "@trestle/protocol/limits";
import { settlesWithin } from "@trestle/system/deadline";
import { GIT_LOCATION_UNSET } from "../workspace/git/git.ts";
import type { Services } from "../main/services.ts";

export type Runner = Pick<Services, "processes" | "searchPath">;

export interface RunOptions {
  cwd?: string;
  input?: string;
  env?: NodeJS.ProcessEnv;
  deadlineMs: number;
}

export interface Ran {
  /** Null if it was killed, or never started. */
  code: number | null;
  started: boolean;
  stdout: string;
  /** The end of both streams as a terminal would have mixed them, without escape codes. */
  output: string;
}

const KEPT_STDOUT = 16 * MiB;
const KEPT_OUTPUT = 16_000;
const GRACE_MS = 2000;

/** Runs one of the user's own programs to its end, with their PATH and no terminal on which to ask questions. */
export async function runProgram(
  use: Runner,
  command: string,
  args: string[],
  options: RunOptions,
): Promise<Ran> {
  const PATH = await use.searchPath.value();
  const env = { ...process.env, ...GIT_LOCATION_UNSET, GIT_TERMINAL_PROMPT: "0", PATH, ...options.env };
  const { child, ended, end } = use.processes.spawn(command, args, { cwd: options.cwd, env });
  const closed = new Promise((resolve) => child.once("close", resolve));
  let stdout = "";
  let output = "";
  const note = (text: string): void => {
    output = (output + text).slice(-KEPT_OUTPUT);
  };
  child.stderr?.setEncoding("utf8").on("data", note);
  child.stdout?.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    if (stdout.length > 2 * KEPT_STDOUT) stdout = stdout.slice(-KEPT_STDOUT);
    note(text);
  });
  // If it exits without reading, its exit code says why.
  child.stdin?.on("error", () => {}).end(options.input);
  const inTime = await settlesWithin(ended, options.deadlineMs);
  const { code } = await (inTime ? ended : end(GRACE_MS));
  // A daemon that it started may hold the pipes open.
  await settlesWithin(closed, GRACE_MS);
  if (!inTime) note(`\n${command} was stopped after ${options.deadlineMs / 1000} seconds.`);
  return { code, started: child.pid !== undefined, stdout, output: stripVTControlCharacters(output).trim() };
}
