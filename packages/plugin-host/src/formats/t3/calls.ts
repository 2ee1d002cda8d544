import { type Deadlines, describeDeadline } from "@trestle/protocol/deadlines";
import { Refusal } from "@trestle/protocol/refusal";
import type { HostMessage, Invocation } from "./messages.ts";

interface Call {
  id: number;
  resolve(json: string): void;
  /** Settles the caller's promise. The call itself lasts until the worker answers or its deadline passes. */
  reject(error: Error): void;
  release(): void;
}

/** The calls that a worker has not answered yet. */
export class Calls {
  private readonly pending = new Map<number, Call>();
  private refusal: string | null = null;
  lastId = 0;

  constructor(
    private readonly send: (message: HostMessage) => void,
    private readonly deadlines: () => Deadlines,
  ) {}

  /** Resolves with the result as JSON text. */
  make(invocation: Invocation, signal: AbortSignal): Promise<string> {
    return new Promise((resolve, reject) => {
      if (this.refusal) throw new Refusal("PRECONDITION_FAILED", this.refusal);
      signal.throwIfAborted();
      const id = ++this.lastId;
      const cancel = (reason: string): void => {
        this.send({ type: "cancel", id, reason });
        reject(new Refusal("PRECONDITION_FAILED", reason));
      };
      const onAbort = (): void => cancel("The caller has gone away.");
      const isLong = invocation.kind === "tool" || (invocation.kind === "hook" && !invocation.isBrief);
      const deadlineMs = this.deadlines()[isLong ? "plugin_tool" : "plugin_call"];
      const timer = setTimeout(() => {
        cancel(`It did not answer within ${describeDeadline(deadlineMs)}.`);
        release();
      }, deadlineMs);
      const release = (): void => {
        clearTimeout(timer);
        signal.removeEventListener("abort", onAbort);
        this.pending.delete(id);
      };
      signal.addEventListener("abort", onAbort);
      this.pending.set(id, { id, resolve, reject, release });
      this.send({ type: "call", id, invocation });
    });
  }

  settle(id: number, outcome: string | Error): void {
    const call = this.pending.get(id);
    call?.release();
    if (typeof outcome === "string") call?.resolve(outcome);
    else call?.reject(outcome);
  }

  /** Whether a call up to this id still has time. */
  anyUpTo(id: number): boolean {
    const [oldest] = this.pending.keys();
    return oldest !== undefined && oldest <= id;
  }

  /** Fails the calls in flight, and all later ones. */
  close(reason: string): void {
    this.refusal ??= reason;
    for (const id of this.pending.keys()) this.settle(id, new Refusal("PRECONDITION_FAILED", reason));
  }
}
