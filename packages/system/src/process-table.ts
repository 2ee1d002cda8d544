import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { MiB } from "@trestle/protocol/limits";

const POLL_MS = 50;
const KILL_ROUNDS = 5;

export interface ProcessEntry {
  pid: number;
  group: number;
  /** Known on Linux only. */
  session: number | null;
  /** Orders processes by their start. Outside Linux it is the process id, which only mostly does. */
  started: number;
  /** Holds each `NAME=value` that the process was started with. */
  environment: string;
}

/** Empty for a process that is gone. */
export function commandLineOf(pid: number): Promise<string> {
  const reading =
    process.platform === "linux"
      ? readFile(`/proc/${pid}/cmdline`, "utf8").then((words) => words.replaceAll("\0", " "))
      : promisify(execFile)("ps", ["-ww", "-o", "command=", "-p", `${pid}`]).then(({ stdout }) => stdout);
  return reading.catch(() => "");
}

/** Ends every other process that matches: SIGTERM, then SIGKILL after the grace period. */
export async function endProcesses(
  matches: (entry: ProcessEntry) => boolean,
  graceMs: number,
): Promise<void> {
  const find = async (): Promise<ProcessEntry[]> =>
    (await listProcesses()).filter((entry) => entry.pid !== process.pid && matches(entry));
  let left = await find();
  for (const { pid } of left) sendSignal(pid, "SIGTERM");
  for (const deadline = Date.now() + graceMs; left.length > 0 && Date.now() < deadline; left = await find())
    await delay(POLL_MS);
  // More than once, since a process can fork between the listing and the signal.
  for (let round = 0; left.length > 0 && round < KILL_ROUNDS; round++, left = await find())
    for (const { pid } of left) sendSignal(pid, "SIGKILL");
}

/** A negative id names a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It is already gone.
  }
}

export function listProcesses(): Promise<ProcessEntry[]> {
  return process.platform === "linux" ? fromProc() : fromPs();
}

async function fromProc(): Promise<ProcessEntry[]> {
  // A process can exit between the listing and the read.
  const read = (pid: string, file: string): Promise<string> =>
    readFile(`/proc/${pid}/${file}`, "utf8").catch(() => "");
  const entries: ProcessEntry[] = [];
  for (const pid of (await readdir("/proc")).filter((name) => /^\d+$/.test(name))) {
    const [stat, environment] = await Promise.all([read(pid, "stat"), read(pid, "environ")]);
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, , group, session] = fields;
    if (state && state !== "Z")
      entries.push({
        pid: Number(pid),
        group: Number(group),
        session: Number(session),
        started: Number(fields[19]),
        environment,
      });
  }
  return entries;
}

async function fromPs(): Promise<ProcessEntry[]> {
  const columns = ["-xEww", "-o", "pid=,pgid=,command="];
  const { stdout } = await promisify(execFile)("ps", columns, { maxBuffer: 256 * MiB });
  return [...stdout.matchAll(/^ *(\d+) +(\d+) (.*)$/gm)].map(([, pid, group, environment = ""]) => ({
    pid: Number(pid),
    group: Number(group),
    session: null,
    started: Number(pid),
    environment,
  }));
}
