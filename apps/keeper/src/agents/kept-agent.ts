import { once } from "node:events";
import type { Socket } from "node:net";
import { MiB } from "@trestle/protocol/limits";
import { settlesWithin } from "@trestle/system/deadline";
import type { ProcessGroup, ProcessGroups } from "@trestle/system/process-groups";
import type { AgentOutput, AgentReport, AgentSpawn } from "../protocol.ts";
import { send } from "../server.ts";
import { LineSplitter } from "./line-splitter.ts";

/** Past this much that no bridge has stored, the agent has to wait. */
const MOST_HELD = 64 * MiB;
const STDERR_CHARACTERS = 2000;
const GRACE_MS = 1000;

// A held line costs memory beyond its text.
const sizeOf = (output: AgentOutput): number => 200 + (output.type === "line" ? output.line.length : 0);

/** A program that talks in lines. What it says is held until a bridge has stored it. */
export class KeptAgent {
  private readonly group: ProcessGroup;
  private readonly exited: Promise<void>;
  private readonly held: AgentReport[] = [];
  private heldSize = 0;
  private given = 0;
  private written = 0;
  private stderr = "";
  private bridge: Socket | null = null;
  private unclaimed = false;
  private patience: NodeJS.Timeout | undefined;

  constructor(
    private readonly spawn: AgentSpawn,
    groups: ProcessGroups,
  ) {
    const [program = "", ...args] = spawn.argv;
    this.group = groups.spawn(program, args, { cwd: spawn.cwd, env: spawn.env });
    const { child } = this.group;
    const lines = new LineSplitter((line) => this.give(line));
    const closed = once(child, "close").catch(() => {});
    child.stdin?.on("error", () => {});
    // One that has closed its output can do nothing more.
    child.stdout?.on("data", (bytes: Buffer) => lines.add(bytes)).on("end", () => void this.end());
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.stderr = (this.stderr + text).slice(-STDERR_CHARACTERS);
    });
    this.exited = this.group.ended.then(async ({ reason }) => {
      // A daemon that it started may hold the pipes open.
      await settlesWithin(closed, GRACE_MS);
      child.stdout?.destroy();
      child.stderr?.destroy();
      lines.finish();
      this.give({ type: "exit", reason, unclaimed: this.unclaimed, stderr: this.stderr });
    });
    this.detach(null);
  }

  /** Zero if it could not start. */
  get pid(): number {
    return this.group.child.pid ?? 0;
  }

  attach(bridge: Socket): void {
    clearTimeout(this.patience);
    this.bridge = bridge;
    for (const report of this.held) send(bridge, report);
  }

  detach(bridge: Socket | null): void {
    if (this.bridge !== bridge) return;
    this.bridge = null;
    this.patience = setTimeout(() => {
      this.unclaimed = true;
      void this.end();
    }, this.spawn.unclaimedMs);
  }

  write(number: number, line: string): void {
    if (number <= this.written) return;
    this.written = number;
    this.group.child.stdin?.write(`${line}\n`);
  }

  acknowledge(number: number): void {
    const stored = number - (this.given - this.held.length);
    for (const output of this.held.splice(0, stored)) this.heldSize -= sizeOf(output);
    if (this.heldSize < MOST_HELD) this.group.child.stdout?.resume();
  }

  async end(): Promise<void> {
    // Most agents save their conversation and leave when their input ends.
    this.group.child.stdin?.end();
    if (!(await settlesWithin(this.group.ended, GRACE_MS / 2))) await this.group.end(GRACE_MS);
    await this.exited;
  }

  /** Nobody is told of its exit. */
  release(): Promise<void> {
    clearTimeout(this.patience);
    this.bridge = null;
    return this.end();
  }

  private give(output: AgentOutput): void {
    const report = { ...output, id: this.spawn.id, number: ++this.given };
    this.held.push(report);
    this.heldSize += sizeOf(output);
    if (this.heldSize >= MOST_HELD) this.group.child.stdout?.pause();
    if (this.bridge) send(this.bridge, report);
  }
}
