import { setImmediate as nextTurn } from "node:timers/promises";
import { messageOf } from "@trestle/protocol/refusal";
import type { BackendContext } from "../../model/backend.ts";
import { type Failure, OperationError } from "../../operations/errors.ts";
import { encodeFrame, type Frame, type Outcome } from "./frames.ts";

const PREFIX = "host.";
const MOST_WAITING = 256;
const TOO_LARGE = { error: { code: -32000, message: "The result does not fit a frame of 64 KiB." } };

const RPC_CODES: Record<Failure, number> = {
  unknown: -32601,
  notGranted: -32003,
  invalid: -32602,
  notYet: -32004,
  taken: -32005,
  failed: -32603,
};

type Callback = Extract<Frame, { kind: "request" }>;

/** Answers a sidecar's own requests, in the order that they came, whether or not the host is waiting for it. */
export class Callbacks {
  private answered: Promise<void> = Promise.resolve();
  private waiting = 0;
  private closed = false;

  constructor(
    private readonly perform: BackendContext["perform"],
    private readonly write: (line: string) => void,
  ) {}

  /** Returns a promise when so many are waiting that no more should be read until it resolves. */
  take(callback: Callback): Promise<void> | undefined {
    this.waiting++;
    this.answered = this.answered.then(async () => {
      if (!this.closed) this.write(await this.answer(callback));
      // However many there are, the rest of the bridge gets its turn between two.
      if (--this.waiting > 0) await nextTurn();
    });
    return this.waiting > MOST_WAITING ? this.answered : undefined;
  }

  /** Drops those that have not begun, and waits for the one that has. */
  close(): Promise<void> {
    this.closed = true;
    return this.answered;
  }

  private async answer({ id, method, params }: Callback): Promise<string> {
    const frame = (outcome: Outcome): string =>
      encodeFrame({ id, ...outcome }) ?? encodeFrame({ id, ...TOO_LARGE }) ?? "";
    try {
      if (!method.startsWith(PREFIX))
        throw new OperationError("unknown", `The name of a host method starts with "${PREFIX}".`);
      return frame({ result: await this.perform(method.slice(PREFIX.length), params) });
    } catch (error) {
      const code = RPC_CODES[error instanceof OperationError ? error.failure : "failed"];
      return frame({ error: { code, message: messageOf(error) } });
    }
  }
}
