import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { EnvironmentStatus } from "@trestle/protocol/environment";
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
    .action((_, command: Command) => ask(command, (api) => api.environment.status.query(), describeStatus));

  program
    .command("restart")
    .description("start a new bridge in this one's place; turns, requests and terminals go on")
    .action(async (_, command: Command) => {
      await restart(command.optsWithGlobals<GlobalOptions>());
      await ask(command, (api) => api.environment.status.query(), describeStatus);
    });

  program
    .command("stop")
    .description("end the bridge and its agents; terminals, and the agents in them, keep running")
    .option("--all", "end the terminals too")
    .option("-y, --yes", "do not ask first while agents are at work")
    .action(async (flags: { all?: boolean; yes?: boolean }, command: Command) => {
      if (await stopKeepersAlone(command.optsWithGlobals<GlobalOptions>(), flags.all ?? false)) return;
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

function describeStatus({ version, pid, url, environmentId, session }: EnvironmentStatus): Promise<string> {
  return fields({
    Version: version,
    Process: pid,
    Address: url,
    Environment: environmentId,
    Role: session.role,
  });
}

/** Resolves once another process answers. */
async function restart(options: GlobalOptions): Promise<void> {
  const { withBridge } = await import("../connection.ts");
  const answering = (): Promise<number> =>
    withBridge(options, async (api) => (await api.environment.status.query()).pid);
  const old = await answering();
  await withBridge(options, (api) => api.environment.restart.mutate());
  const deadline = Date.now() + STOP_DEADLINE_MS;
  while ((await answering().catch(() => old)) === old) {
    if (Date.now() > deadline) throw new Error('Trestle has not come back. Run "trestle serve" to see why.');
    await delay(50);
  }
}

/** Terminals outlive the bridge, and agents outlive its crash, so there may be some to end when there is no bridge to ask. */
async function stopKeepersAlone(options: GlobalOptions, terminalsToo: boolean): Promise<boolean> {
  const paths = (await import("../target.ts")).stoppedHome(options);
  if (!paths) return false;
  const { stopKeeper } = await import("@trestle/system/keeper");
  const ended = [
    (await stopKeeper(paths, "agent-keeper")) && "agents",
    terminalsToo && (await stopKeeper(paths, "keeper")) && "terminals",
  ].filter(Boolean);
  if (ended.length === 0) return false;
  const text = `Trestle was not running. Its ${ended.join(" and ")} have ended.`;
  console.log(options.json ? JSON.stringify({ stopped: true }) : text);
  return true;
}

/** A script may start the next bridge at once, so `stop` returns only when the home is free. */
export async function untilRemoved(runFile: string): Promise<void> {
  const deadline = Date.now() + STOP_DEADLINE_MS;
  while (existsSync(runFile)) {
    if (Date.now() > deadline)
      throw new Error("Trestle is still shutting down. Its log, in the home folder, may say why.");
    await delay(20);
  }
}
