import { type SpawnOptions, spawn } from "node:child_process";
import { pipeline, Readable } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { MiB } from "@trestle/protocol/limits";
import { settlesWithin } from "@trestle/system/deadline";
import type { ProcessGroups } from "@trestle/system/process-groups";

export interface RunOptions extends Pick<SpawnOptions, "cwd" | "detached"> {
  /** Laid over the bridge's own. */
  env?: NodeJS.ProcessEnv;
  input?: string | Buffer | Readable;
  deadlineMs?: number;
  /** Hears both streams as they come. */
  onOutput?(text: string): void;
  /** Takes the output as it comes, which is then not kept. */
  onStdout?(chunk: Buffer): void;
  signal?: AbortSignal;
  /** For a program that may start others, which then end with it, even after a crash. */
  groups?: ProcessGroups;
}

export interface ProgramResult {
  /** Null if it was killed, or never started. */
  code: number | null;
  started: boolean;
  stdout: Buffer;
  /** The end of it. */
  stderr: string;
  /** The end of both streams as a terminal would have mixed them, without escape codes. */
  readonly output: string;
}

const MOST_STDOUT = 256 * MiB;
const KEPT_TEXT = 16_000;
const GRACE_MS = 2000;

const withEnd = (kept: Buffer, chunk: Buffer): Buffer =>
  Buffer.concat([kept, chunk.subarray(-KEPT_TEXT)]).subarray(-KEPT_TEXT);

/** Runs a short program to its end. However that fails, the result says so. */
export async function runProgram(
  command: string,
  args: string[],
  options: RunOptions = {},
): Promise<ProgramResult> {
  const { input, deadlineMs, groups, cwd, detached, signal } = options;
  const spawning = { cwd, detached, env: { ...process.env, ...options.env } };
  const group = groups?.spawn(command, args, spawning);
  const child = group?.child ?? spawn(command, args, spawning);
  const closed = new Promise((resolve) => child.once("close", resolve).on("error", resolve));
  const exited = new Promise((resolve) => child.once("exit", resolve).on("error", resolve));
  const chunks: Buffer[] = [];
  let size = 0;
  let stderr: Buffer = Buffer.alloc(0);
  let mixed = stderr;
  let stopped = "";
  const stop = (reason: string): void => {
    stopped ||= `\n${command} was stopped ${reason}.`;
    void (group?.end(GRACE_MS) ?? child.kill("SIGKILL"));
  };
  child.stderr?.on("data", (chunk: Buffer) => {
    stderr = withEnd(stderr, chunk);
    mixed = withEnd(mixed, chunk);
    options.onOutput?.(chunk.toString());
  });
  child.stdout?.on("data", (chunk: Buffer) => {
    if (options.onStdout) return options.onStdout(chunk);
    size += chunk.length;
    mixed = withEnd(mixed, chunk);
    options.onOutput?.(chunk.toString());
    if (size <= MOST_STDOUT) chunks.push(chunk);
    else if (!stopped) stop(`after ${MOST_STDOUT / MiB} MiB of output`);
  });
  // If it exits without reading, its exit code says why.
  child.stdin?.on("error", () => {});
  if (input instanceof Readable && child.stdin) pipeline(input, child.stdin, () => {});
  else child.stdin?.end(input);
  const timer = deadlineMs && setTimeout(stop, deadlineMs, `after ${deadlineMs / 1000} seconds`);
  const cancel = (): void => stop("on request");
  if (signal?.aborted) cancel();
  signal?.addEventListener("abort", cancel);
  await exited;
  clearTimeout(timer);
  signal?.removeEventListener("abort", cancel);
  // What it started may hold the pipes open. Any other program's output is read to its end, however long that takes.
  await (group || detached || stopped ? settlesWithin(closed, GRACE_MS) : closed);
  const started = child.pid !== undefined;
  return {
    code: started && !stopped ? child.exitCode : null,
    started,
    stdout: Buffer.concat(chunks),
    stderr: (stderr.toString() + stopped).trim(),
    get output() {
      return stripVTControlCharacters(mixed.toString() + stopped).trim();
    },
  };
}
