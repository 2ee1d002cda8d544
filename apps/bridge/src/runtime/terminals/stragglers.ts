import type { Terminal } from "@trestle/protocol/terminal";
import { endProcesses } from "@trestle/system/process-table";

const GRACE_MS = 1000;

/** Ends programs that outlived their keeper by ignoring the hang-up, so that a restart never makes a second. */
export function endPrograms(terminals: Terminal[]): Promise<void> {
  return endProcesses(
    ({ group, environment }) =>
      terminals.some(({ id, pid }) => group === pid && environment.includes(`TRESTLE_TERMINAL_ID=${id}`)),
    GRACE_MS,
  );
}

/** Ends what a thread left behind: a daemon keeps the thread's variables, and `env -i` its terminal's session. */
export function endStragglers(threadId: string, terminals: Terminal[]): Promise<void> {
  return endProcesses(
    ({ session, environment }) =>
      environment.includes(`TRESTLE_THREAD_ID=${threadId}`) || terminals.some(({ pid }) => pid === session),
    GRACE_MS,
  );
}
