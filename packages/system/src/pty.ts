import { readSync, writeSync } from "node:fs";
import type { Socket } from "node:net";
import { basename } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { type IPty, spawn } from "@lydell/node-pty";
import { KiB, TERMINAL_LIMITS } from "@trestle/protocol/limits";
import type { TerminalSize } from "@trestle/protocol/terminal";
import { settlesWithin } from "./deadline.ts";
import { errorCode } from "./files.ts";
import { sendSignal } from "./process-table.ts";

const HANG_UP_GRACE_MS = 1000;
const WRITE_RETRY_MS = 2;
// More than a kernel holds for a pty, yet an end to a background job that never stops writing.
const LAST_READS = 256;
const INTERRUPT = "\x03";

interface PtyProgram {
  argv: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  look: TerminalSize;
}

type UnixPty = IPty & { fd: number; _socket: Socket };

/** node-pty, mended in two ways: it loses no output at exit, and a large write never blocks the process. */
export class Pty {
  readonly pid: number;
  readonly exitCode: Promise<number>;
  private readonly pty: UnixPty;
  private readonly decoder = new StringDecoder("utf8");
  private unwritten: Buffer[] = [];
  private retry: NodeJS.Timeout | undefined;
  private open = true;

  constructor(
    { argv: [program = "", ...args], cwd, env, look }: PtyProgram,
    private readonly onData: (data: string) => void,
  ) {
    this.pty = spawn(program, args, { cwd, env, cols: look.cols, rows: look.rows }) as UnixPty;
    this.pid = this.pty.pid;
    // Bytes are decoded here, so that a character can span the stream and the last reads.
    const stream = this.pty._socket.setEncoding("latin1");
    this.pty.onData((bytes) => onData(this.decoder.write(Buffer.from(bytes, "latin1"))));
    const destroy = stream.destroy.bind(stream);
    stream.destroy = (error) => {
      this.drain();
      return destroy(error);
    };
    this.exitCode = new Promise((resolve) =>
      this.pty.onExit(({ exitCode, signal }) => resolve(signal ? 128 + signal : exitCode)),
    );
  }

  get program(): string {
    return this.open ? basename(this.pty.process ?? "") : "";
  }

  write(data: string): void {
    // Ctrl+C must not wait behind a paste that the program is not reading.
    if (data === INTERRUPT) this.unwritten = [];
    const bytes = Buffer.from(data);
    const waiting = this.unwritten.reduce((sum, { length }) => sum + length, bytes.length);
    if (waiting > TERMINAL_LIMITS.pendingInputBytes)
      throw new Error("The program has not read its earlier input. Wait for it, or press Ctrl+C.");
    this.unwritten.push(bytes);
    this.flush();
  }

  resize({ cols, rows }: TerminalSize): void {
    if (this.open) this.pty.resize(cols, rows);
  }

  setPaused(paused: boolean): void {
    if (paused) this.pty.pause();
    else this.pty.resume();
  }

  async hangUp(): Promise<void> {
    sendSignal(-this.pid, "SIGHUP");
    await settlesWithin(this.exitCode, HANG_UP_GRACE_MS);
    sendSignal(-this.pid, "SIGKILL");
    await this.exitCode;
  }

  private flush(): void {
    clearTimeout(this.retry);
    try {
      for (let [next] = this.unwritten; next && this.open; [next] = this.unwritten) {
        const written = writeSync(this.pty.fd, next);
        if (written === next.length) this.unwritten.shift();
        else this.unwritten[0] = next.subarray(written);
      }
    } catch (error) {
      if (errorCode(error) === "EAGAIN") this.retry = setTimeout(() => this.flush(), WRITE_RETRY_MS);
      else this.unwritten = [];
    }
  }

  /** node-pty closes the pty soon after its child exits, with whatever is still unread. */
  private drain(): void {
    if (!this.open) return;
    this.open = false;
    while (this.pty._socket.read() !== null);
    const buffer = Buffer.allocUnsafe(64 * KiB);
    try {
      for (let reads = 0; reads < LAST_READS; reads++)
        this.onData(this.decoder.write(buffer.subarray(0, readSync(this.pty.fd, buffer))));
    } catch {
      // Nothing is left.
    }
  }
}
