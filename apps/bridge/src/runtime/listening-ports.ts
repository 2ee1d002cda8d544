import { readdir, readlink } from "node:fs/promises";
import { connect } from "node:net";
import { basename } from "node:path";
import type { ListeningPort } from "@trestle/protocol/preview";
import { LOOPBACK, listeningSockets } from "@trestle/system/loopback";
import { commandLineOf, listProcesses } from "@trestle/system/process-table";
import { runProgram } from "../platform/run-program.ts";

const CONNECT_DEADLINE_MS = 1000;

export function answersOn(port: number): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ ...LOOPBACK, host: "localhost", port, timeout: CONNECT_DEADLINE_MS });
    const end = (answers: boolean) => (): void => void [socket.destroy(), resolve(answers)];
    socket.once("connect", end(true)).once("error", end(false)).once("timeout", end(false));
  });
}

/** Finds the ports that one thread's programs listen on. */
export class ListeningPorts {
  private known: { sockets: string; ports: ListeningPort[] } | undefined;

  constructor(private readonly threadId: string) {}

  async read(): Promise<ListeningPort[]> {
    if (process.platform !== "linux") return describe(await fromLsof(await this.pids()));
    const byInode = await listeningSockets();
    const sockets = [...byInode.keys()].sort().join();
    // Reading every process is slow, and tells nothing new until a socket has come or gone.
    if (this.known?.sockets !== sockets)
      this.known = { sockets, ports: await describe(await fromProc(await this.pids(), byInode)) };
    return this.known.ports;
  }

  private async pids(): Promise<number[]> {
    const mark = `TRESTLE_THREAD_ID=${this.threadId}`;
    return (await listProcesses()).flatMap(({ pid, environment }) => (environment.includes(mark) ? pid : []));
  }
}

type PidsByPort = Map<number, number>;

async function fromProc(pids: number[], byInode: Map<string, number>): Promise<PidsByPort> {
  const found: PidsByPort = new Map();
  for (const pid of pids) {
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => []);
    for (const link of await Promise.all(
      descriptors.map((each) => readlink(`/proc/${pid}/fd/${each}`).catch(() => "")),
    )) {
      const port = byInode.get(link);
      if (port) found.set(port, pid);
    }
  }
  return found;
}

async function fromLsof(pids: number[]): Promise<PidsByPort> {
  const found: PidsByPort = new Map();
  if (pids.length === 0) return found;
  const { stdout } = await runProgram("lsof", [
    "-nP",
    "-a",
    "-iTCP",
    "-sTCP:LISTEN",
    "-p",
    pids.join(),
    "-Fpn",
  ]);
  for (const record of `\n${stdout}`.split("\np"))
    for (const [, port] of record.matchAll(/^n(?:\*|127\.0\.0\.1|\[::1\]):(\d+)$/gm))
      found.set(Number(port), Number.parseInt(record, 10));
  return found;
}

/** Names each by its program and script alone, since the other arguments may hold a secret. */
async function describe(found: PidsByPort): Promise<ListeningPort[]> {
  const ports = [...found].map(async ([port, pid]) => {
    const [program = "", script = ""] = (await commandLineOf(pid)).trim().split(" ");
    return {
      port,
      program: [program, script.startsWith("-") ? "" : script]
        .map((word) => basename(word))
        .join(" ")
        .trim(),
    };
  });
  return (await Promise.all(ports)).sort((a, b) => a.port - b.port);
}
