import { setImmediate as yieldToOthers } from "node:timers/promises";
import type { AgentReport } from "@trestle/keeper/protocol";
import { settlesWithin } from "@trestle/system/deadline";
import { writeWhenRoom } from "../../../platform/full-disk.ts";
import type { AgentInput, KeptAgent, KeptAgents } from "../../../records/kept-agents.ts";
import type { AgentProcesses } from "../../../runtime/agent-processes.ts";
import { type Exit, type Frame, framesOf } from "./frames.ts";

// About two frames: streaming looks smooth, and a fast agent writes tens of rows a second, not thousands.
const GATHER_MS = 30;
const MOST_LINES_AT_ONCE = 1000;
const EXIT_STORED_MS = 2000;

const exitFor = (reason: string): Exit => ({ type: "exit", reason, unclaimed: false, stderr: "" });

export const lineOf = (message: object): string => JSON.stringify({ jsonrpc: "2.0", ...message });

export interface Receiver {
  /** Wraps the work of each transaction. */
  together(work: () => void): void;
  /** Comes before a request's transaction. */
  prepareForRequest(): Promise<void>;
  /** Runs in the transaction that stores the frame's effects. */
  receive(frame: Frame): void;
  committed(): void;
  /** The state is again what was last stored. */
  rolledBack(): void;
  /** Nothing more will be received. `error` says why, if the process had not ended by itself. */
  closed(exit: Exit, error?: unknown): Promise<void>;
}

interface Line {
  number: number;
  frames: Frame[];
}

const isNews = ({ frames }: Line): boolean => frames.every(({ type }) => type === "notification");

/**
 * The lines to and from an agent that the keeper holds. A line's effects, the state that follows from it and the
 * lines that answer it are stored in one transaction, so that another bridge can go on from any point.
 */
export class Channel<State> {
  state: State;
  readonly ended: Promise<void>;
  private stored: KeptAgent;
  private heard: number;
  private told: number;
  private readonly inbox: Line[] = [];
  private receiver: Receiver | undefined;
  private changing = false;
  private draining = false;
  private drainedAt = 0;
  private timer: NodeJS.Timeout | undefined;
  private isOpen = true;
  private markEnded = (): void => {};

  /** Until it is `kept` nothing is stored, since the first lines carry secrets. A crash then ends the agent. */
  constructor(
    private readonly processes: AgentProcesses,
    private readonly records: KeptAgents,
    record: KeptAgent,
    private kept: boolean,
  ) {
    this.stored = record;
    this.heard = record.heard;
    this.told = record.told;
    this.state = JSON.parse(record.state) as State;
    this.ended = new Promise((resolve) => {
      this.markEnded = resolve;
    });
  }

  get processId(): string {
    return this.stored.processId;
  }

  listen(receiver: Receiver): void {
    this.receiver = receiver;
    this.processes.attach(this.processId, {
      report: (report) => this.take(report),
      lost: () => {
        const number = (this.inbox.at(-1)?.number ?? this.heard) + 1;
        this.take({
          ...exitFor("was lost with the keeper process that held it"),
          id: this.processId,
          number,
        });
      },
    });
    if (this.kept) for (const input of this.records.input(this.stored.threadId)) this.write(input);
  }

  keep(): void {
    if (!this.isOpen) return;
    this.records.database.unsynced(() => this.records.add(this.stored));
    this.kept = true;
  }

  /** Every change to the state, and every `send`, is made in here. */
  change(work: () => void): void {
    const { database } = this.records;
    if (this.changing) return void work();
    if (!this.isOpen) return;
    database.unsynced(() => {
      const before = this.stored;
      database.afterRollback(() => this.restore(before));
      this.changing = true;
      try {
        this.receiver?.together(work);
      } finally {
        this.changing = false;
      }
      this.stored = { ...before, heard: this.heard, told: this.told, state: JSON.stringify(this.state) };
      if (this.kept) this.records.update(this.stored);
      database.afterCommit(() => this.receiver?.committed());
    });
  }

  afterCommit(action: () => void): void {
    this.records.database.afterCommit(action);
  }

  /** `message` is given the number of its line, which makes an id that no bridge has used before. */
  send(message: (number: number) => object): number {
    const number = ++this.told;
    const input = { number, line: lineOf(message(number)) };
    if (this.kept) this.records.addInput(this.stored.threadId, input);
    this.afterCommit(() => this.write(input));
    return number;
  }

  /** Ends the process, and takes in what it has said up to then. */
  async end(): Promise<void> {
    if (this.isOpen) await this.processes.keeper.call("end", { id: this.processId }).catch(() => {});
    // On a full disk it never is.
    if (!(await settlesWithin(this.ended, EXIT_STORED_MS))) this.close(exitFor("was stopped"));
    await this.ended;
  }

  /** Leaves the process, and what it has said, to the next bridge. */
  leave(): void {
    this.isOpen = false;
    clearTimeout(this.timer);
  }

  private restore(stored: KeptAgent): void {
    this.stored = stored;
    this.heard = stored.heard;
    this.told = stored.told;
    this.state = JSON.parse(stored.state) as State;
    this.receiver?.rolledBack();
  }

  private write(input: AgentInput): void {
    const { records } = this;
    this.processes.keeper
      .call("write", { id: this.processId, ...input })
      .then(
        () =>
          this.kept &&
          this.isOpen &&
          records.database.unsynced(() => records.removeInput(this.stored.threadId, input.number)),
      )
      // The keeper ignores a line that it is given twice.
      .catch(() => {});
  }

  private take(report: AgentReport): void {
    if (!this.isOpen || report.number <= this.heard) return;
    const line = { number: report.number, frames: framesOf(report) };
    this.inbox.push(line);
    if (this.draining || (this.timer && isNews(line))) return;
    clearTimeout(this.timer);
    const wait = isNews(line) ? this.drainedAt + GATHER_MS - performance.now() : 0;
    if (wait > 0) this.timer = setTimeout(() => void this.drain(), wait);
    else void this.drain();
  }

  private async drain(): Promise<void> {
    this.timer = undefined;
    this.draining = true;
    try {
      // Lines that came in one piece are all in the inbox after this.
      await Promise.resolve();
      while (this.isOpen && this.inbox.length > 0) {
        await this.store(this.nextLines());
        if (this.inbox.length > 0) await yieldToOthers();
      }
    } catch (error) {
      if (this.isOpen) this.close(exitFor("was stopped, because what it said could not be stored"), error);
    } finally {
      this.draining = false;
      this.drainedAt = performance.now();
    }
  }

  /** A run of notifications, or one other line. */
  private nextLines(): Line[] {
    const lines = this.inbox.slice(0, MOST_LINES_AT_ONCE);
    const other = lines.findIndex((line) => !isNews(line));
    return other < 0 ? lines : lines.slice(0, Math.max(1, other));
  }

  private async store(lines: Line[]): Promise<void> {
    const frames = lines.flatMap((line) => line.frames);
    if (frames.some(({ type }) => type === "request")) await this.receiver?.prepareForRequest();
    const receive = (): void => {
      for (const frame of frames) this.receiver?.receive(frame);
      this.heard = lines.at(-1)?.number ?? this.heard;
    };
    await writeWhenRoom(
      () => this.change(receive),
      () => this.isOpen,
    );
    if (!this.isOpen) return;
    this.inbox.splice(0, lines.length);
    const exit = frames.find((frame) => frame.type === "exit");
    if (exit) this.close(exit);
    else this.processes.keeper.tell("acknowledge", { id: this.processId, number: this.heard });
  }

  private close(exit: Exit, error?: unknown): void {
    if (!this.isOpen) return;
    this.leave();
    const { records, stored } = this;
    // A row that stays behind names no process, and the next bridge removes it.
    if (this.kept)
      writeWhenRoom(
        () => records.database.unsynced(() => records.remove(stored.threadId)),
        () => false,
      ).catch(() => {});
    void this.processes
      .release(stored.processId)
      .then(() => this.receiver?.closed(exit, error))
      .finally(this.markEnded);
  }
}
