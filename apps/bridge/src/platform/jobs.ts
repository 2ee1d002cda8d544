import { type ChildProcess, fork } from "node:child_process";
import { Refusal, type RefusalCode } from "@trestle/protocol/refusal";
import { installedPath } from "./installation.ts";
import { loginVariables } from "./login-environment.ts";

const IDLE_MS = 8000;

/** `main/jobs.ts` has the function for each. */
export type JobName = "scanFolder" | "searchFiles" | "queryTranscripts";

export interface JobRequest {
  id: number;
  name: JobName;
  args: unknown[];
}

export interface JobAnswer {
  id: number;
  result?: unknown;
  failure?: { message: string; code: RefusalCode | undefined };
}

interface Helper {
  child: ChildProcess;
  waiting: Map<number, (answer: JobAnswer) => void>;
  idle?: NodeJS.Timeout;
}

let current: Helper | undefined;
let jobs = 0;

function startHelper(env: NodeJS.ProcessEnv): Helper {
  const child = fork(installedPath("apps/bridge/dist/jobs.js"), {
    env: { ...process.env, ...env },
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "inherit", "ipc"],
    // Or Ctrl+C would end it while the bridge only asks whether to stop.
    detached: true,
  });
  const helper: Helper = { child, waiting: new Map() };
  const end = (): void => {
    if (current === helper) current = undefined;
    const failure = {
      message: "The process that does Trestle's heavy work has ended. Try again.",
      code: undefined,
    };
    for (const [id, answer] of helper.waiting) answer({ id, failure });
  };
  child.on("message", (answer: JobAnswer) => helper.waiting.get(answer.id)?.(answer));
  child.on("error", end).on("exit", end);
  return helper;
}

/**
 * Runs work that grows with a repository or a history in a process of its own, so that it holds up no other call. That
 * process ends once it is idle, which gives its memory back.
 */
export async function runJob<Job extends (...args: never[]) => unknown>(
  name: JobName,
  ...args: Parameters<Job>
): Promise<Awaited<ReturnType<Job>>> {
  const env = await loginVariables();
  current ??= startHelper(env);
  const helper = current;
  const id = ++jobs;
  clearTimeout(helper.idle);
  const { result, failure } = await new Promise<JobAnswer>((resolve) => {
    helper.waiting.set(id, resolve);
    helper.child.send({ id, name, args } satisfies JobRequest);
  });
  helper.waiting.delete(id);
  const dismiss = (): void => {
    if (current === helper) current = undefined;
    helper.child.kill();
  };
  if (helper.waiting.size === 0) helper.idle = setTimeout(dismiss, IDLE_MS).unref();
  if (failure) throw failure.code ? new Refusal(failure.code, failure.message) : new Error(failure.message);
  return result as Awaited<ReturnType<Job>>;
}
