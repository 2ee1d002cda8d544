import { EventEmitter } from "node:events";
import { Writable } from "node:stream";
import { registrationCalls } from "@trestle/plugin-host/formats/planeai/calls/members";
import type { PluginApiError } from "@trestle/plugin-host/formats/t3/api-error";
import type { Invocation, ToolSummary, WorkerMessage } from "@trestle/plugin-host/formats/t3/messages";
import { ServerHalf } from "@trestle/plugin-host/formats/t3/process/api";
import { Outbox } from "@trestle/plugin-host/formats/t3/process/outbox";
import { answerWorker, type WorkerRequestContext } from "@trestle/plugin-host/formats/t3/worker-requests";
import { memoryStorage } from "@trestle/plugin-host/model/memory-storage";
import { Registrations } from "@trestle/plugin-host/model/registrations";
import type { CallingPlugin } from "@trestle/plugin-host/operations/operation";
import { answer, overTheWire } from "./operations.ts";
import type { ServerOptions } from "./server-options.ts";

/** Takes the bridge's place at the other end of a worker's line. */
export class MemoryHost {
  readonly half: ServerHalf;
  readonly storage: Map<string, string>;
  readonly registrations = new Registrations();
  readonly tools = new Map<string, ToolSummary>();
  readonly published: { channel: string; value: unknown }[] = [];
  readonly log: { level: string; text: string }[] = [];
  readonly channels = new EventEmitter().setMaxListeners(0);
  private readonly calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  private readonly context: WorkerRequestContext;
  private lastCall = 0;

  constructor(
    { id = "test", settings = {}, storage = {}, threads = {}, trestle }: ServerOptions,
    dataDir: string,
  ) {
    const values = new Map(Object.entries(storage).map(([key, value]) => [key, JSON.stringify(value)]));
    const folders = new Map(Object.entries(threads).map(([threadId, folder]) => [threadId, { folder }]));
    // All that registering reads of it.
    const caller = {
      name: id,
      via: "backend",
      capabilities: trestle?.capabilities ?? [],
      registrations: this.registrations,
    } as CallingPlugin;
    this.storage = values;
    this.context = {
      perform: (name, params) =>
        registrationCalls[name]?.(name, params, caller) ??
        answer(trestle?.operations ?? {}, "trestle.operations", name, params),
      workbench: {
        locateThread: (threadId) => folders.get(threadId) ?? "unknown",
        storage: memoryStorage(values),
      },
    };
    const line = new Writable({
      objectMode: true,
      write: (json: string, _, done) => {
        this.receive(JSON.parse(json));
        done();
      },
    });
    const place = { root: process.cwd(), entry: "", dataDir, environmentId: "test" };
    const capabilities = trestle?.capabilities ?? null;
    this.half = new ServerHalf({ id, ...place, settings, capabilities }, new Outbox(line));
  }

  call(invocation: Invocation, signal?: AbortSignal): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const id = ++this.lastCall;
      signal?.throwIfAborted();
      signal?.addEventListener("abort", () => {
        this.half.handlers.cancel(id, "The caller has gone away.");
        reject(signal.reason);
      });
      this.calls.set(id, { resolve, reject });
      void this.half.handlers.run(id, overTheWire(invocation));
    });
  }

  private receive(message: WorkerMessage): void {
    switch (message.type) {
      case "log":
        this.log.push({ level: message.level, text: message.text });
        break;
      case "publish":
        this.published.push({ channel: message.channel, value: JSON.parse(message.json) });
        queueMicrotask(() => this.channels.emit(`channel ${message.channel}`, JSON.parse(message.json)));
        break;
      case "tool":
        this.tools.set(message.tool.name, message.tool);
        break;
      case "request":
        answerWorker(this.context, "", message.operation).then(
          (value) => this.half.requests.receive({ type: "reply", id: message.id, value }),
          (error: PluginApiError) => this.half.requests.receive({ type: "reply", id: message.id, error }),
        );
        break;
      case "result":
        this.calls.get(message.id)?.resolve(JSON.parse(message.json));
        break;
      case "refusal":
        this.calls.get(message.id)?.reject(new Error(message.message));
        break;
    }
  }
}
