import type { Sign, TerminalCalls, TerminalReport } from "@trestle/keeper/protocol";
import { Refusal } from "@trestle/protocol/refusal";
import type { Terminal, TerminalEvent, TerminalLook, TerminalPurpose } from "@trestle/protocol/terminal";
import { Changes } from "@trestle/system/changes";
import type { KeeperClient } from "../keeper-client.ts";
import type { TerminalStore } from "./store.ts";

const UNSEEN: TerminalLook = { cols: 120, rows: 30 };

export type TerminalKeeper = KeeperClient<TerminalCalls, TerminalReport>;

/** What goes into terminals, and what comes out. */
export class Screens {
  readonly viewers = new Map<number, (event: TerminalEvent) => void>();
  private lastViewer = 0;
  readonly signs = new Changes<{ id: string; sign: Sign }>();
  /** What people type, as opposed to prompts. */
  readonly typed = new Changes<{ id: string; data: string }>();
  private readonly lastLooks = new Map<TerminalPurpose, TerminalLook>();

  constructor(
    private readonly keeper: TerminalKeeper,
    private readonly store: TerminalStore,
    private readonly changes: Changes<string>,
    private readonly reachKeeper: () => Promise<void>,
  ) {}

  /** A program that starts before any window shows it gets the look of the last one like it. */
  lookFor(purpose: TerminalPurpose): TerminalLook {
    return (
      this.lastLooks.get(purpose) ?? { ...UNSEEN, colours: [...this.lastLooks.values()].at(-1)?.colours }
    );
  }

  async type(id: string, data: string): Promise<void> {
    await this.requireRunning(id);
    this.typed.notify({ id, data });
    await this.keeper.call("write", { id, data });
  }

  async submit(id: string, text: string): Promise<void> {
    await this.requireRunning(id);
    await this.keeper.call("submit", { id, text });
  }

  show({ id, purpose }: Terminal, look: TerminalLook): void {
    this.lastLooks.set(purpose, look);
    this.keeper.tell("show", { id, look });
  }

  acknowledge(id: string, receipt: string): void {
    this.keeper.tell("acknowledge", { id, receipt });
  }

  async read(id: string, lines?: number): Promise<string> {
    // It may end between the question and the answer.
    const live =
      (await this.isRunning(id)) && (await this.keeper.call("read", { id, lines }).catch(() => false));
    return typeof live === "string" ? live : this.readEnded(id, lines);
  }

  readEnded(id: string, lines?: number): string {
    const kept = this.store.remains(id)?.text.split("\n") ?? [];
    return kept.slice(lines === undefined ? 0 : -lines).join("\n");
  }

  /** The screen, then all that changes it, through exits and restarts, until the terminal is closed. */
  async *follow({ id, threadId }: Terminal, signal: AbortSignal | undefined): AsyncGenerator<TerminalEvent> {
    await this.isRunning(id);
    const arrivals = new Changes();
    // The keeper sends a viewer only so much before it wants a receipt, which bounds this.
    const events: TerminalEvent[] = [];
    let watched: string | undefined;
    let stopWatching = (): void => {};
    const stopListening = this.changes.listen((changed) => changed === threadId && arrivals.notify());
    try {
      for await (const _ of arrivals.follow(signal)) {
        yield* events.splice(0);
        const terminal = this.store.find(id);
        if (!terminal) return;
        const run = `${terminal.pid} ${terminal.state}`;
        if (run === watched) continue;
        watched = run;
        stopWatching();
        events.length = 0;
        if (terminal.state === "running") {
          stopWatching = this.attach(id, (event) => {
            events.push(event);
            arrivals.notify();
          });
        }
        const remains = this.store.remains(id);
        if (remains) yield { type: "screen", ...remains.screen };
      }
    } finally {
      stopListening();
      stopWatching();
    }
  }

  private async isRunning(id: string): Promise<boolean> {
    const running = (): boolean => this.store.find(id)?.state === "running";
    if (running() && this.keeper.pid === null) await this.reachKeeper();
    return running();
  }

  private async requireRunning(id: string): Promise<void> {
    if (!(await this.isRunning(id)))
      throw new Refusal("CONFLICT", "The program in this terminal has ended. Restart it first.");
  }

  /** Returns the way to stop watching. */
  private attach(id: string, onEvent: (event: TerminalEvent) => void): () => void {
    const viewer = ++this.lastViewer;
    this.viewers.set(viewer, onEvent);
    this.keeper.tell("attach", { id, viewer });
    return () => {
      if (this.viewers.delete(viewer)) this.keeper.tell("detach", { id, viewer });
    };
  }
}
