import { Duplex } from "node:stream";
import { stripVTControlCharacters } from "node:util";
import { MiB } from "@trestle/protocol/limits";
import { messageOf } from "@trestle/protocol/refusal";
import { settlesWithin } from "@trestle/system/deadline";
import { COULD_NOT_RUN, type ProcessGroup } from "@trestle/system/process-groups";
import type { BackendContext } from "../../model/backend.ts";
import type { BackendCommand } from "../../model/sandbox.ts";
import { readLines } from "../common/lines.ts";
import { WORKER_LIMITS } from "./limits.ts";
import { type HostMessage, WorkerMessage } from "./messages.ts";

/** Room for the largest value, with every character of it escaped. */
const LONGEST_MESSAGE = 4 * MiB;
const LAST_WORDS_MS = 1000;

/** The process that runs a server half: its messages, its output, and why it ended. */
export class WorkerProcess {
  /** Resolves with a sentence, once all that it said has been heard. */
  readonly ended: Promise<string>;
  private readonly group: ProcessGroup;
  private readonly channel: Duplex | null;
  private verdict: string | null = null;

  constructor(
    { workbench, dataFolder, log }: BackendContext,
    { argv: [program = "", ...args], env, isWrapped }: BackendCommand,
    onMessage: (message: WorkerMessage) => void,
  ) {
    this.group = workbench.processes.spawn(program, args, {
      isWrapped,
      cwd: dataFolder,
      env,
      stdio: ["ignore", "pipe", "pipe", "pipe"],
    });
    const [, stdout, stderr, channel] = this.group.child.stdio ?? [];
    this.channel = channel instanceof Duplex ? channel.on("error", () => {}) : null;

    const logAs = (level: "info" | "warn") => (line: string) => {
      if (/^FATAL ERROR: .*(out of memory|invalid (table )?size)/i.test(line))
        this.verdict ??= `It ran out of memory: a server half's heap is limited to ${WORKER_LIMITS.heapMiB} MiB.`;
      if (line.trim()) log.add(level, stripVTControlCharacters(line).trimEnd());
    };
    const hear = (line: string): void => {
      try {
        onMessage(WorkerMessage.parse(JSON.parse(line)));
      } catch (error) {
        log.add("debug", messageOf(error));
        this.kill("It wrote to the descriptor that Trestle talks to it on.");
      }
    };
    const reading = Promise.allSettled([
      stdout && readLines(stdout, WORKER_LIMITS.textCharacters, logAs("info")),
      stderr && readLines(stderr, WORKER_LIMITS.textCharacters, logAs("warn")),
      this.channel && readLines(this.channel, LONGEST_MESSAGE, (line) => line.endsWith("}") && hear(line)),
    ]);

    this.ended = this.group.ended.then(async ({ reason }) => {
      // A child that left the group may hold the pipes open for ever.
      await settlesWithin(reading, LAST_WORDS_MS);
      for (const pipe of [stdout, stderr, channel]) pipe?.destroy();
      const { pid, exitCode } = this.group.child;
      const advice =
        pid === undefined || COULD_NOT_RUN.includes(exitCode ?? 0)
          ? ' Check "plugin_node" in config.json.'
          : "";
      return this.verdict ?? `Its process ${reason}.${advice}`;
    });
  }

  send(message: HostMessage): void {
    if (this.channel?.writable) this.channel.write(`${JSON.stringify(message)}\n`);
  }

  /** Ends it and all that it started. The first reason given is the one reported. */
  kill(reason: string): void {
    this.verdict ??= reason;
    void this.group.end(0);
  }
}
