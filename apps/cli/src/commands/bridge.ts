import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { ask } from "../invocation.ts";
import { fields } from "../output.ts";

const STOP_DEADLINE_MS = 30_000;

export function addBridgeCommands(program: Command): void {
  program
    .command("status")
    .description("show whether the bridge is running, and where")
    .action((_, command: Command) =>
      ask(
        command,
        (api) => api.environment.status.query(),
        ({ version, pid, url, environmentId, session }) =>
          fields({
            Version: version,
            Process: pid,
            Address: url,
            Environment: environmentId,
            Role: session.role,
          }),
      ),
    );

  program
    .command("stop")
    .description("end the bridge and its agents")
    .action(async (_, command: Command) => {
      let runFile: string | undefined;
      await ask(
        command,
        async (api, { paths }) => {
          runFile = paths?.runFile;
          await api.environment.stop.mutate();
          return { stopped: true };
        },
        () => "Stopping Trestle.",
      );
      if (runFile) await untilRemoved(runFile);
    });
}

/** A script may start the next bridge at once, so `stop` returns only when the home is free. */
async function untilRemoved(runFile: string): Promise<void> {
  const deadline = Date.now() + STOP_DEADLINE_MS;
  while (existsSync(runFile)) {
    if (Date.now() > deadline)
      throw new Error("Trestle is still shutting down. Its log, in the home folder, may say why.");
    await delay(20);
  }
}
