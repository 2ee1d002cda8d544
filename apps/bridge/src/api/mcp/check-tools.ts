import { Refusal } from "@trestle/protocol/refusal";
import { type Thread, ThreadId } from "@trestle/protocol/thread";
import { settlesWithin } from "@trestle/system/deadline";
import type { Checks } from "../../features/checks/checks.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { maySeeIgnoredFiles } from "../access/policy.ts";
import { requireNoWayOut } from "../access/sandbox-rule.ts";
import { type BuiltIn, builtIn, WaitSeconds } from "./built-in.ts";

const OwnThread = ThreadId.optional().describe("Default: your own thread");

function threadFor(threadId: string | undefined, caller: Thread | undefined): string {
  const chosen = threadId ?? caller?.id;
  if (chosen === undefined) throw new Refusal("BAD_REQUEST", "Give a threadId. thread_list shows them.");
  return chosen;
}

export function checkTools(checks: Checks, threads: Threads): BuiltIn[] {
  const outline = async (threadId: string, showsOutput: boolean): Promise<object> => {
    const { script, result, touched, running } = await checks.report(threadId);
    const output = showsOutput ? (running?.output ?? result?.output ?? null) : null;
    return { command: script?.command ?? null, state: threads.require(threadId).check, output, touched };
  };
  const described =
    "`state` is running, passed, failed, stale (files have changed since it ran) or null (never run). `touched` lists the thread's changes to the check itself.";
  return [
    builtIn({
      name: "check_result",
      access: "read",
      description: `Read the latest result of the project's check in a thread, and run nothing. ${described}`,
      input: { threadId: OwnThread },
      run: ({ threadId }, { caller, session }) =>
        outline(
          threadFor(threadId, caller),
          maySeeIgnoredFiles(session) || threadFor(threadId, caller) === caller?.id,
        ),
    }),
    builtIn({
      name: "check_run",
      access: "write",
      delegates: true,
      description: `Run the project's check on a thread's files, and wait for it. If it is still running, call again to go on waiting. ${described}`,
      input: { threadId: OwnThread, timeoutSeconds: WaitSeconds },
      async run({ threadId: given, timeoutSeconds }, { caller, session }) {
        const threadId = threadFor(given, caller);
        requireNoWayOut(session, threads, threadId);
        const run = checks.run(threadId);
        if (await settlesWithin(run, timeoutSeconds * 1000)) await run;
        return outline(threadId, true);
      },
    }),
  ];
}
