import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Command } from "commander";
import { describeBusy } from "../busy-agents.ts";
import { ask, canAsk, confirm } from "../invocation.ts";
import { fields } from "../output.ts";
import type { GlobalOptions } from "../target.ts";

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
    .description("end the bridge and its agents; terminals, and the agents in them, keep running")
    .option("--all", "end the terminals too")
    .option("-y, --yes", "do not ask first while agents are at work")
    .action(async (flags: { all?: boolean; yes?: boolean }, command: Command) => {
      if (flags.all && (await stopTerminalsAlone(command.optsWithGlobals<GlobalOptions>()))) return;
      let runFile: string | undefined;
      await ask(
        command,
        async (api, { paths }) => {
          const busy =
            !flags.yes && canAsk() && describeBusy(await api.threads.list.query(), flags.all ?? false);
          if (busy) console.error(busy);
          if (busy && !(await confirm("Stop Trestle all the same?")))
            throw new Error("Trestle is still running.");
          runFile = paths?.runFile;
          if (flags.all) await api.terminals.endAll.mutate();
          await api.environment.stop.mutate();
          return { stopped: true };
        },
        () => "Stopping Trestle.",
      );
      if (runFile) await untilRemoved(runFile);
    });
}

/** Terminals outlive the bridge, so there may be some to end when there is no bridge to ask. */
async function stopTerminalsAlone(options: GlobalOptions): Promise<boolean> {
  const paths = (await import("../target.ts")).stoppedHome(options);
  if (!paths || !(await (await import("@trestle/system/keeper")).stopKeeper(paths))) return false;
  console.log(
    options.json ? JSON.stringify({ stopped: true }) : "Trestle was not running. Its terminals have ended.",
  );
  return true;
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
