import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { constants } from "node:os";
import { join } from "node:path";
import { settlesWithin } from "./deadline.ts";
import { listProcesses, sendSignal } from "./process-table.ts";

const MARKER_VARIABLE = "TRESTLE_PROCESS";

/** The exit codes of a shell, or of "env", for a program that is missing or is none. */
export const COULD_NOT_RUN = [126, 127];

interface GroupOptions extends SpawnOptions {
  env: NodeJS.ProcessEnv;
  /** The command only wraps the program, and passes on its death by a signal as a shell does. */
  isWrapped?: boolean;
}

export interface ProcessGroup {
  readonly child: ChildProcess;
  /** Settles once the leader has ended, or failed to start, and the rest of its group has been killed. */
  readonly ended: Promise<ProcessEnd>;
  /** SIGTERM, then SIGKILL after the grace period. */
  end(graceMs: number): Promise<ProcessEnd>;
}

export interface ProcessEnd {
  code: number | null;
  signal: NodeJS.Signals | null;
  /** Reads after the program's name: "exited with code 1". */
  reason: string;
}

/**
 * Starts children as process groups, so that ending one ends all it started. Each group has a file in the
 * ledger folder while it lives, from which the next start reaps what a killed owner left behind.
 */
export class ProcessGroups {
  private readonly live = new Map<string, ProcessGroup>();

  constructor(private readonly ledger: string) {
    mkdirSync(ledger, { recursive: true });
  }

  spawn(command: string, args: string[], { isWrapped, ...options }: GroupOptions): ProcessGroup {
    const marker = randomUUID();
    const env = { ...options.env, [MARKER_VARIABLE]: marker };
    const child = spawn(command, args, { ...options, env, detached: true });
    const entry = `${child.pid}.${marker}`;
    const ended = new Promise<ProcessEnd>((resolve) => {
      child.on("error", (error) => {
        if (child.pid === undefined)
          resolve({ code: null, signal: null, reason: `could not start: ${error.message}` });
      });
      child.once("exit", (code, own) => {
        const signal = own ?? (isWrapped ? signalBehind(code) : null);
        signalGroup(child.pid, "SIGKILL");
        this.forget(entry);
        resolve({ code, signal, reason: signal ? `was killed by ${signal}` : `exited with code ${code}` });
      });
    });
    const signalWhileLive = (signal: NodeJS.Signals): void => {
      if (this.live.has(entry)) signalGroup(child.pid, signal);
    };
    const end = async (graceMs: number): Promise<ProcessEnd> => {
      signalWhileLive("SIGTERM");
      if (!(await settlesWithin(ended, graceMs))) signalWhileLive("SIGKILL");
      return ended;
    };
    const group = { child, ended, end };
    if (child.pid !== undefined) this.record(entry, group);
    return group;
  }

  async endAll(): Promise<void> {
    await Promise.all([...this.live.values()].map((group) => group.end(0)));
  }

  /** Kills the groups of an earlier owner. The marker proves that a group id has not passed to someone else. */
  async reapLeftovers(): Promise<void> {
    const leftovers = (await readdir(this.ledger)).filter((entry) => !this.live.has(entry));
    const processes = leftovers.length > 0 ? await listProcesses() : [];
    for (const entry of leftovers) {
      const [id, marker] = entry.split(".");
      const isOurs = processes.some(
        ({ group, environment }) =>
          group === Number(id) && environment.includes(`${MARKER_VARIABLE}=${marker}`),
      );
      if (isOurs) signalGroup(Number(id), "SIGKILL");
      this.forget(entry);
    }
  }

  private record(entry: string, group: ProcessGroup): void {
    try {
      writeFileSync(join(this.ledger, entry), "");
    } catch (error) {
      signalGroup(group.child.pid, "SIGKILL");
      throw error;
    }
    this.live.set(entry, group);
  }

  private forget(entry: string): void {
    this.live.delete(entry);
    rmSync(join(this.ledger, entry), { force: true });
  }
}

function signalBehind(code: number | null): NodeJS.Signals | null {
  const found = Object.entries(constants.signals).find(([, number]) => 128 + number === code);
  return found ? (found[0] as NodeJS.Signals) : null;
}

function signalGroup(group: number | undefined, signal: NodeJS.Signals): void {
  if (group !== undefined) sendSignal(-group, signal);
}
