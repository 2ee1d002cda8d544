import { Refusal } from "@trestle/protocol/refusal";
import { encodeFrame, type Frame, Violation } from "./frames.ts";
import { DEADLINE_MS } from "./limits.ts";
import type { SidecarProcess } from "./sidecar-process.ts";

export const CANCELLED = -32800;

/** An error that the sidecar answered with. */
export class SidecarError extends Refusal {
  constructor(
    readonly rpcCode: number,
    readonly detail: string,
  ) {
    super(rpcCode === -32601 ? "NOT_FOUND" : "BAD_REQUEST", `plugin RPC error ${rpcCode}: ${detail}`);
  }
}

/** A request whose deadline passed, and which the sidecar gave up as it should. */
export class TimedOut extends Refusal {
  constructor(method: string, deadlineMs: number) {
    super("PRECONDITION_FAILED", `${unanswered(method, deadlineMs)}, so the request was cancelled.`);
  }
}

/** A request that never reached the sidecar. */
export class Unsent extends Refusal {
  constructor(reason: string) {
    super("PRECONDITION_FAILED", reason);
  }
}

export interface RequestOptions {
  /** For its wait in the queue, and then afresh for its answer. */
  deadlineMs?: number;
  /** Withdraws it while it is queued. Once sent it runs its course, since a cancellation can cost the sidecar. */
  signal?: AbortSignal;
  /** It waits in the queue for as long as it takes. */
  patient?: boolean;
}

interface Request {
  method: string;
  params: unknown;
  deadlineMs: number;
  resolve(result: unknown): void;
  reject(error: Error): void;
  leaveQueue(): void;
}

interface Flight {
  id: number;
  request: Request;
  cancelled: boolean;
  timer?: NodeJS.Timeout;
}

const inWords = (ms: number): string =>
  ms >= 120_000 ? `${Math.round(ms / 60_000)} minutes` : `${ms / 1000} s`;

const unanswered = (method: string, ms: number): string =>
  `It did not answer "${method}" within ${inWords(ms)}`;

/** The host's requests to one sidecar: one in flight, the rest in line, each under a deadline. */
export class Requests {
  /** The frame that answered the request last sent, once there is one. */
  lastAnswer: string | undefined;
  ignoredCancellation = false;
  private readonly queue = new Set<Request>();
  private flight: Flight | null = null;
  private lastId = 0;
  private refusal: string | null = null;
  private closed = false;
  private onLanded = (): void => {};

  constructor(private readonly process: Pick<SidecarProcess, "write" | "kill">) {}

  make(method: string, params: unknown, options: RequestOptions = {}): Promise<unknown> {
    if (this.refusal) return Promise.reject(new Unsent(this.refusal));
    return this.enqueue(method, params, options);
  }

  /** Refuses all that is waiting or still to come, and cancels what is in flight. Resolves once nothing is. */
  async finish(reason: string): Promise<void> {
    this.refuseMore(reason);
    if (!this.flight) return;
    if (!this.flight.cancelled) this.cancel(this.flight);
    await new Promise<void>((resolve) => {
      this.onLanded = resolve;
    });
  }

  /** The one request that may follow `finish`. */
  makeLast(method: string): Promise<unknown> {
    return this.closed ? this.make(method, null) : this.enqueue(method, null, {});
  }

  answer({ id, outcome, text }: Extract<Frame, { kind: "response" }>): void {
    const { flight } = this;
    if (!flight || id !== flight.id) {
      const open = flight ? `the request in flight had the id ${flight.id}` : "no request was in flight";
      throw new Violation(`It answered with the wrong id: ${open}.`, text);
    }
    const { method, deadlineMs, resolve, reject } = flight.request;
    const gaveUp = flight.cancelled && "error" in outcome && outcome.error.code === CANCELLED;
    // A sidecar that is being stopped may as well have finished.
    if (flight.cancelled && !gaveUp && !this.refusal) {
      this.ignoredCancellation = true;
      throw new Violation(
        `${unanswered(method, deadlineMs)}, and then met the cancellation with something other than error ${CANCELLED}.`,
        text,
      );
    }
    clearTimeout(flight.timer);
    this.flight = null;
    this.lastAnswer = text;
    if (gaveUp)
      reject(
        this.refusal ? new Refusal("PRECONDITION_FAILED", this.refusal) : new TimedOut(method, deadlineMs),
      );
    else if ("error" in outcome) reject(new SidecarError(outcome.error.code, outcome.error.message));
    else resolve(outcome.result);
    this.onLanded();
    this.sendNext();
  }

  /** Fails the requests that are open, and all later ones. */
  close(reason: string): void {
    this.refuseMore(reason);
    clearTimeout(this.flight?.timer);
    this.flight?.request.reject(new Refusal("PRECONDITION_FAILED", reason));
    this.flight = null;
    this.closed = true;
    this.onLanded();
  }

  private refuseMore(reason: string): void {
    this.refusal ??= reason;
    for (const request of this.queue) {
      request.leaveQueue();
      request.reject(new Unsent(reason));
    }
  }

  private enqueue(method: string, params: unknown, options: RequestOptions): Promise<unknown> {
    const { deadlineMs = DEADLINE_MS.call, signal, patient } = options;
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      // Throws for what is too large now, and not after a wait.
      frameFor(this.lastId + this.queue.size + 1, method, params);
      const withdraw = (why: string): void => {
        request.leaveQueue();
        reject(new Unsent(`"${method}" was not sent: ${why}.`));
      };
      const onAbort = (): void => withdraw("its caller has gone away");
      const timer = setTimeout(
        () =>
          patient || withdraw(`the plugin is still busy with "${this.flight?.request.method}". Try again`),
        deadlineMs,
      );
      const leaveQueue = (): void => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", onAbort);
        this.queue.delete(request);
      };
      const request = { method, params, deadlineMs, resolve, reject, leaveQueue };
      signal?.addEventListener("abort", onAbort);
      this.queue.add(request);
      this.sendNext();
    });
  }

  private sendNext(): void {
    const [request] = this.queue;
    if (this.flight || !request) return;
    request.leaveQueue();
    const flight = { id: ++this.lastId, request, cancelled: false };
    this.flight = flight;
    this.lastAnswer = undefined;
    this.process.write(frameFor(flight.id, request.method, request.params));
    this.whenOverdue(flight, request.deadlineMs, () => this.cancel(flight));
  }

  private cancel(flight: Flight): void {
    const { method, deadlineMs } = flight.request;
    const late = this.refusal ? `It was busy with "${method}"` : unanswered(method, deadlineMs);
    flight.cancelled = true;
    this.process.write(encodeFrame({ method: "$/cancelRequest", params: { id: flight.id } }) ?? "");
    this.whenOverdue(flight, DEADLINE_MS.cancellation, () => {
      this.ignoredCancellation = true;
      this.process.kill(
        `${late}, and did not answer the cancellation within 3 s. A sidecar must keep reading its stdin while it works.`,
      );
    });
  }

  /** After a stall of the bridge's own, an answer that came in time is read before it is judged late. */
  private whenOverdue(flight: Flight, ms: number, act: () => void): void {
    clearTimeout(flight.timer);
    const timer = setTimeout(
      () => setImmediate(() => this.flight === flight && flight.timer === timer && act()),
      ms,
    );
    flight.timer = timer;
  }
}

function frameFor(id: number, method: string, params: unknown): string {
  const line = encodeFrame({ id, method, params });
  if (line !== null) return line;
  throw new Refusal(
    "PAYLOAD_TOO_LARGE",
    `"${method}" was not sent: a request to a sidecar holds at most 64 KiB.`,
  );
}
