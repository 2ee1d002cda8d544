import { spawn } from "node:child_process";
import { once } from "node:events";

const SUCCESSOR_VARIABLE = "TRESTLE_SUCCESSOR";
const RESTART_CODE = 75;

const isSuccessor = SUCCESSOR_VARIABLE in process.env;
// Or a bridge that is started in one of its terminals would take itself for one.
delete process.env[SUCCESSOR_VARIABLE];

/**
 * A shell or a service manager waits for the first process, so that one stays and runs each bridge that follows as its
 * child, from the files that are installed by then. Resolves with the code that this process should exit with.
 */
export async function succeedInForeground(args: string[]): Promise<number> {
  // The first process knows only the script that it started this one with.
  if (isSuccessor && args[0] === process.argv[1]) return RESTART_CODE;
  // A timer that the old bridge has left behind finds its database closed.
  process.removeAllListeners("uncaughtException").on("uncaughtException", () => {});
  for (;;) {
    const env = { ...process.env, [SUCCESSOR_VARIABLE]: "1" };
    const child = spawn(process.execPath, args, { stdio: "inherit", env });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
      process.removeAllListeners(signal).on(signal, () => child.kill(signal));
    await once(child, "exit");
    if (child.exitCode !== RESTART_CODE) return child.exitCode ?? 1;
  }
}
