import type { Readable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { messageOf } from "@trestle/protocol/refusal";
import { settlesWithin } from "@trestle/system/deadline";
import { COULD_NOT_RUN, type ProcessGroup } from "@trestle/system/process-groups";
import type { BackendContext } from "../../model/backend.ts";
import type { BackendCommand } from "../../model/sandbox.ts";
import { readLines } from "../common/lines.ts";
import { type Frame, FrameReader } from "./frames.ts";
import { SIDECAR_LIMITS } from "./limits.ts";
import { stderrLog } from "./stderr-log.ts";

const LAST_WORDS_MS = 1000;
const LONGEST_LOG_LINE = 4000;
const KEPT_LINES = 30;
const NAMES_A_FAILURE = /^(?=\S).{0,80}(error|exception|panic|fatal)/i;
/** Reading rests four times as long as it has worked, so a sidecar that floods slows only itself. */
const REST = { factor: 4, afterMs: 5, longestMs: 200 };

/** A sidecar's process: its frames, its stderr, and why it ended. */
export class SidecarProcess {
  /** Resolves with a sentence, once all that it said has been heard. */
  readonly ended: Promise<string>;
  /** Why it was ended, if it did not end by itself. */
  verdict: string | null = null;
  private readonly group: ProcessGroup;
  private readonly lastLines: string[] = [];

  /** `onFrame` may throw a `Violation`. If it returns a promise, reading waits for that. */
  constructor(
    { argv: [program = "", ...args], env, isWrapped }: BackendCommand,
    { workbench, log, stderrFile }: BackendContext,
    private readonly onFrame: (frame: Frame) => Promise<void> | undefined,
  ) {
    this.group = workbench.processes.spawn(program, args, { env, isWrapped, stdio: "pipe" });
    const { stdin, stdout, stderr } = this.group.child;
    stdin?.on("error", () => this.unlessExiting("It closed its stdin, and so can be asked nothing."));
    const kept = stderr?.on("error", () => {}).pipe(stderrLog(stderrFile));
    const logLine = (line: string): void => {
      const plain = stripVTControlCharacters(line).trimEnd();
      if (plain === "") return;
      if (this.lastLines.push(plain) > KEPT_LINES) this.lastLines.shift();
      log.add("info", plain);
    };
    const reading = Promise.allSettled([
      stdout && this.readFrames(stdout),
      kept && readLines(kept, LONGEST_LOG_LINE, logLine),
    ]);

    this.ended = this.group.ended.then(async ({ reason }) => {
      // A child that left the group may hold the pipes open for ever.
      await settlesWithin(reading, LAST_WORDS_MS);
      for (const pipe of [stdin, stdout, stderr, kept]) pipe?.destroy();
      return log.errorText(this.verdict ?? `Its process ${reason}.${this.hint()}`);
    });
  }

  get exitCode(): number | null {
    return this.group.child.exitCode;
  }

  write(line: string): void {
    const { stdin } = this.group.child;
    if (!stdin?.writable) return;
    if (stdin.writableLength > SIDECAR_LIMITS.unreadBytes) this.kill("It stopped reading its stdin.");
    else stdin.write(line);
  }

  closeInput(): void {
    this.group.child.stdin?.end();
  }

  /** Ends it and all that it started. The first reason given is the one reported. */
  kill(reason: string): void {
    this.verdict ??= reason;
    void this.group.end(0);
  }

  private async readFrames(stdout: Readable): Promise<void> {
    const reader = new FrameReader();
    let worked = 0;
    try {
      for await (const chunk of stdout as AsyncIterable<Buffer>) {
        const started = performance.now();
        let room: Promise<void> | undefined;
        for (const frame of reader.read(chunk)) if (this.verdict === null) room = this.onFrame(frame) ?? room;
        worked += performance.now() - started;
        await room;
        if (worked < REST.afterMs) continue;
        await delay(Math.min(worked * REST.factor, REST.longestMs));
        worked = 0;
      }
      this.unlessExiting("It closed its stdout, and so can answer nothing.");
    } catch (error) {
      this.kill(messageOf(error));
    }
  }

  /** A pipe also closes when the process dies, and then its exit is the better explanation. */
  private unlessExiting(reason: string): void {
    void settlesWithin(this.group.ended, LAST_WORDS_MS * 3).then((exited) => exited || this.kill(reason));
  }

  private hint(): string {
    const { pid, exitCode } = this.group.child;
    const advice =
      pid === undefined || COULD_NOT_RUN.includes(exitCode ?? 0)
        ? " If it is a script, check that the program on its first line is installed, and that its lines end in LF."
        : "";
    // A runtime's last line is often only its version, or the end of a stack.
    const telling = this.lastLines.findLast((line) => NAMES_A_FAILURE.test(line)) ?? this.lastLines.at(-1);
    return telling ? `${advice} On stderr it wrote: ${telling}` : advice;
  }
}
