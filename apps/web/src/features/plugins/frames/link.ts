import type { Answers, Pulse } from "@trestle/protocol/frames";
import { type Endpoint, expose, type Remote, wrap } from "comlink";
import { z } from "zod";

// The app's policy forbids the `eval` that zod would otherwise try.
z.config({ jitless: true });

/** Each message counts as this much work at least, so that many small ones are a flood too. */
const LEAST_COST_MS = 0.25;
/** A frame may take this share of the app's time, and this much of it at once. */
const SHARE = 0.5;
const BURST_MS = 2500;

const isPulse = (data: unknown): data is Pulse =>
  data === "pong" || data === "busy" || data === "returned" || data === "idle";

const Raw = z.object({ type: z.literal("RAW"), value: z.unknown() });
const Id = z.string().max(100);

/** Of Comlink's messages only these get through: a frame reads, sets and constructs nothing, and passes no proxy. */
const Message = z.union([
  z.object({
    id: Id,
    type: z.literal("APPLY"),
    path: z.tuple([z.string()]),
    argumentList: z.array(Raw).max(8),
  }),
  Raw.extend({ id: Id }),
  z
    .object({
      id: Id,
      type: z.literal("HANDLER"),
      name: z.literal("throw"),
      value: z
        .object({ value: z.object({ message: z.string() }) })
        .catch({ value: { message: "It failed." } }),
    })
    .transform((thrown) => ({ ...thrown, value: { ...thrown.value, isError: true } })),
]);

/** An answer to a frame's call, which runs only for arguments that fit the schemas. */
export function checked<const Schemas extends z.ZodType[], Output>(
  schemas: Schemas,
  answer: (...input: { [Index in keyof Schemas]: z.output<Schemas[Index]> }) => Output,
): typeof answer {
  return (...input) => {
    const parsed = schemas.map((schema, index) => {
      const { success, data, error } = schema.safeParse(input[index]);
      if (!success) throw new TypeError(z.prettifyError(error).slice(0, 500));
      return data;
    });
    return answer(...(parsed as typeof input));
  };
}

interface LinkOptions<AppCalls> {
  answers: Answers<AppCalls>;
  onPulse(pulse: Pulse): void;
  onFlood(): void;
}

/** Comlink keeps an endpoint until its remote is collected. The answers hold that remote, so a closed one must let go of them. */
class LinkEnd implements Endpoint {
  constructor(
    private readonly port: MessagePort,
    private inbox: EventTarget,
  ) {}

  postMessage(message: unknown, transfer: Transferable[] = []): void {
    this.port.postMessage(message, transfer);
  }

  addEventListener(type: string, listener: EventListenerOrEventListenerObject): void {
    this.inbox.addEventListener(type, listener);
  }

  removeEventListener(type: string, listener: EventListenerOrEventListenerObject): void {
    this.inbox.removeEventListener(type, listener);
  }

  close(): void {
    this.port.onmessage = null;
    this.port.close();
    this.inbox = new EventTarget();
  }
}

/** Comlink over a port whose other end is not trusted. What a call to the frame returns is unchecked: use none. */
export function openLink<AppCalls, FrameCalls>(
  port: MessagePort,
  { answers, onPulse, onFlood }: LinkOptions<AppCalls>,
): { remote: Remote<FrameCalls>; close(): void } {
  const inbox = new EventTarget();
  let budget = BURST_MS;
  let refilledAt = performance.now();

  const receive = (data: unknown): void => {
    if (isPulse(data)) return void onPulse(data);
    const message = Message.safeParse(data).data;
    if (!message || (message.type === "APPLY" && !Object.hasOwn(answers, message.path[0]))) return;
    inbox.dispatchEvent(new MessageEvent("message", { data: message }));
  };
  port.onmessage = (event) => {
    const start = performance.now();
    receive(event.data);
    // Capped, because the machine may have slept or stalled meanwhile.
    const least = isPulse(event.data) ? LEAST_COST_MS / 2 : LEAST_COST_MS;
    const cost = Math.min(Math.max(performance.now() - start, least), BURST_MS / 5);
    budget = Math.min(budget + (start - refilledAt) * SHARE, BURST_MS) - cost;
    refilledAt = start;
    if (budget < 0) onFlood();
  };

  const endpoint = new LinkEnd(port, inbox);
  expose(answers, endpoint);
  return { remote: wrap<FrameCalls>(endpoint), close: () => endpoint.close() };
}
