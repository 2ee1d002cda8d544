import { AsyncLocalStorage } from "node:async_hooks";
import type { Access, CallContext, ToolDefinition, ToolHandler } from "@trestle/protocol/plugin-api/server";
import { Refusal } from "@trestle/protocol/refusal";
import { WORKER_LIMITS } from "../limits.ts";
import type { Invocation, ToolSummary, WorkerMessage } from "../messages.ts";
import type { Outbox } from "./outbox.ts";
import { excess, failureOf, show, toJson } from "./text.ts";
import { checkAccess, checkTool } from "./tool-rules.ts";

type MethodHandler = (input: unknown, context: CallContext) => unknown;
type RefusalCode = Extract<WorkerMessage, { type: "refusal" }>["code"];

const limitedCall = new AsyncLocalStorage<"guest" | "agent">();

/** Whether the code that is running was set off by a guest's call. */
export const isForGuest = (): boolean => limitedCall.getStore() === "guest";

/** The same, or by the call of an agent that may read no more files than a guest. */
export const hasGuestFilesOnly = (): boolean => limitedCall.getStore() !== undefined;

export function checkName(name: unknown, kind: "method" | "channel"): void {
  if (typeof name !== "string" || !/^[a-zA-Z][\w.-]{0,63}$/.test(name)) {
    throw new TypeError(
      `"${show(name)}" cannot name a ${kind}. Use up to 64 letters, digits, ".", "_" and "-", starting with a letter.`,
    );
  }
}

export function checkFunction(value: unknown, subject: string): void {
  if (typeof value !== "function") throw new TypeError(`${subject} needs a function.`);
}

/** A plugin's methods and tools, and the calls that are running in them. */
export class Handlers {
  /** By the names under which the host knows them. */
  readonly hooks = new Map<string, (event: never, context: { signal: AbortSignal }) => unknown>();
  private readonly methods = new Map<string, { handler: MethodHandler; access: Access }>();
  private readonly tools = new Map<string, { handler: ToolHandler; summary: ToolSummary }>();
  private readonly running = new Map<number, AbortController>();

  constructor(
    private readonly pluginId: string,
    private readonly outbox: Outbox,
  ) {}

  addMethod(name: string, handler: MethodHandler, access: unknown): void {
    checkName(name, "method");
    checkAccess(access, `The method "${name}"`);
    checkFunction(handler, `The method "${name}"`);
    if (this.methods.has(name)) throw new Error(`The method "${name}" is already registered.`);
    this.methods.set(name, { handler, access });
  }

  addTool(tool: ToolDefinition, handler: ToolHandler): void {
    const summary = checkTool(
      this.pluginId,
      tool,
      [...this.tools.values()].map((entry) => entry.summary),
    );
    checkFunction(handler, `The tool "${summary.name}"`);
    this.tools.set(summary.name, { handler, summary });
    this.outbox.send({ type: "tool", tool: summary });
  }

  async run(id: number, invocation: Invocation): Promise<void> {
    const abort = new AbortController();
    const refuse = (code: RefusalCode, message: string): void =>
      this.outbox.send({ type: "refusal", id, code, message });
    this.running.set(id, abort);
    try {
      const json = toJson((await this.invoke(invocation, abort.signal)) ?? null, "The result");
      const limit = invocation.kind === "tool" ? WORKER_LIMITS.toolResultBytes : WORKER_LIMITS.valueBytes;
      const tooLarge = excess(json, limit);
      if (tooLarge) refuse("PAYLOAD_TOO_LARGE", `The result ${tooLarge}`);
      else this.outbox.send({ type: "result", id, json });
    } catch (error) {
      if (error instanceof Refusal)
        return refuse(error.code === "FORBIDDEN" ? "FORBIDDEN" : "NOT_FOUND", error.message);
      const { message, stack } = failureOf(error);
      if (!abort.signal.aborted)
        this.outbox.sendOrShed({ type: "log", level: "warn", text: `${invocation.name}: ${stack}` });
      refuse("BAD_REQUEST", message);
    } finally {
      this.running.delete(id);
    }
  }

  cancel(id: number, reason: string): void {
    this.running.get(id)?.abort(new DOMException(reason, "AbortError"));
    this.running.delete(id);
  }

  cancelAll(reason: string): void {
    for (const id of this.running.keys()) this.cancel(id, reason);
  }

  private invoke(invocation: Invocation, signal: AbortSignal): unknown {
    if (invocation.kind === "hook")
      return this.hooks.get(invocation.name)?.(invocation.input as never, { signal });
    if (invocation.kind === "tool") {
      const tool = this.tools.get(invocation.name);
      if (!tool) throw new Refusal("NOT_FOUND", "There is no such tool.");
      const run = (): unknown => tool.handler(invocation.input, { signal, threadId: invocation.threadId });
      return invocation.guestFilesOnly ? limitedCall.run("agent", run) : run();
    }
    const { name, input, access } = invocation;
    const method = this.methods.get(name);
    if (!method) throw new Refusal("NOT_FOUND", "There is no such method.");
    if (method.access === "write" && access !== "write") {
      throw new Refusal("FORBIDDEN", "This method needs write access, and this session is read-only.");
    }
    const run = (): unknown => method.handler(input, { signal, access });
    return access === "write" ? run() : limitedCall.run("guest", run);
  }
}
