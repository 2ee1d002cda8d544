import { describeDeadline } from "@trestle/protocol/deadlines";
import { Refusal } from "@trestle/protocol/refusal";
import { settlesWithin } from "@trestle/system/deadline";
import {
  type Backend,
  type BackendContext,
  type Caller,
  type HookOptions,
  STOPPED,
  type Tool,
} from "../../model/backend.ts";
import type { BackendCommand } from "../../model/sandbox.ts";
import type { PluginApiError } from "./api-error.ts";
import { Calls } from "./calls.ts";
import { eventsOf } from "./events.ts";
import { Heartbeat } from "./heartbeat.ts";
import { CLEANUP_DEADLINE_MS, EVENT_CAPABILITIES, fullToolName, UNCLEAN, WORKER_LIMITS } from "./limits.ts";
import type { Activation, Failure, ToolSummary, WorkerMessage } from "./messages.ts";
import { nodeAdvice } from "./newer-node.ts";
import { WorkerProcess } from "./worker-process.ts";
import { answerWorker } from "./worker-requests.ts";

type ServerHalf = Pick<Activation, "id" | "root" | "entry" | "capabilities">;

export async function startWorker(half: ServerHalf, context: BackendContext): Promise<Backend> {
  const { workbench } = context;
  const argv = [
    workbench.workerNode(),
    `--max-old-space-size=${WORKER_LIMITS.heapMiB}`,
    workbench.workerScript,
  ];
  const command = await context.enclose({ argv, env: await workbench.variables() }, 4);
  context.signal.throwIfAborted();
  const worker = new Worker(half, context, command);
  try {
    await worker.activate();
    return worker;
  } catch (error) {
    await worker.stop();
    throw error;
  }
}

/** A server half, as the bridge sees it. */
class Worker implements Backend {
  readonly ended: Promise<string>;
  private readonly process: WorkerProcess;
  private readonly calls = new Calls(
    (message) => this.process.send(message),
    () => this.context.workbench.deadlines(),
  );
  private readonly registered = new Map<string, Tool>();
  private heartbeat: Heartbeat | undefined;
  private files: string[] = [];
  private node = "";
  private onActivation: (failure: string | null) => void = () => {};

  constructor(
    private readonly half: ServerHalf,
    private readonly context: BackendContext,
    command: BackendCommand,
  ) {
    const { settings } = context;
    this.process = new WorkerProcess(context, command, (message) => this.receive(message));
    const stopListening = settings.changes.listen(() =>
      this.process.send({ type: "settings", settings: settings.forPlugin() }),
    );
    const stopEvents = context.workbench.listen((change) => {
      for (const event of eventsOf(change)) {
        if (half.capabilities?.includes(EVENT_CAPABILITIES[event.name]))
          this.process.send({ type: "event", ...event });
      }
    });
    this.ended = this.process.ended.then((reason) => {
      stopListening();
      stopEvents();
      this.heartbeat?.stop();
      this.calls.close(reason);
      this.onActivation(reason);
      return reason;
    });
  }

  async activate(): Promise<void> {
    const { dataFolder: dataDir, settings, signal, workbench } = this.context;
    const outcome = new Promise<string | null>((resolve) => {
      this.onActivation = resolve;
    });
    const giveUp = (): void => this.onActivation(STOPPED);
    signal.addEventListener("abort", giveUp);
    const { environmentId } = workbench;
    const activation = { ...this.half, dataDir, environmentId, settings: settings.forPlugin() };
    this.process.send({ type: "activate", activation });
    const { plugin_start: startMs, plugin_hang: hangMs } = workbench.deadlines();
    const inTime = await settlesWithin(outcome, startMs);
    signal.removeEventListener("abort", giveUp);
    const failure = inTime
      ? await outcome
      : `Its activate function did not finish within ${describeDeadline(startMs)}.`;
    if (failure !== null) throw new Error(failure);
    this.heartbeat = new Heartbeat(
      this.calls,
      hangMs,
      () => this.process.send({ type: "ping" }),
      () =>
        this.process.kill(
          `It stopped responding for over ${describeDeadline(hangMs)}, probably in an endless loop.`,
        ),
    );
  }

  tools(): Tool[] {
    return [...this.registered.values()];
  }

  loadedFiles(): string[] {
    return this.files;
  }

  async call(name: string, input: unknown, { access, signal }: Caller): Promise<unknown> {
    try {
      return JSON.parse(await this.calls.make({ kind: "method", name, input, access }, signal));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal(error.code, `${this.half.id} ${name}: ${error.message}`);
    }
  }

  async hook(name: string, input: unknown, { signal, isBrief }: HookOptions): Promise<unknown> {
    return JSON.parse(await this.calls.make({ kind: "hook", name, input, isBrief }, signal));
  }

  async stop(): Promise<void> {
    this.heartbeat?.stop();
    this.calls.close(STOPPED);
    this.process.send({ type: "deactivate" });
    if (!(await settlesWithin(this.ended, CLEANUP_DEADLINE_MS))) {
      this.context.log.add("warn", UNCLEAN.late);
      this.process.kill(STOPPED);
    }
    await this.ended;
  }

  private receive(message: WorkerMessage): void {
    const { channels, log, onError } = this.context;
    switch (message.type) {
      case "hello":
        this.node = message.node;
        break;
      case "activated":
      case "pong":
        this.files = message.loadedFiles;
        this.heartbeat?.answered();
        this.onActivation(null);
        break;
      case "failed":
        this.onActivation(this.report("It failed to start", message.failure));
        break;
      case "crashed":
        this.process.kill(this.report("Uncaught exception", message.failure));
        break;
      case "unhandled":
        onError(this.report("Unhandled rejection", message.failure));
        break;
      case "deactivated":
        this.process.kill(STOPPED);
        break;
      case "log":
        log.add(message.level, message.text);
        break;
      case "publish":
        channels.publish(message.channel, message.json);
        break;
      case "tool":
        this.register(message.tool);
        break;
      case "request":
        answerWorker(this.context, this.half.id, message.operation).then(
          (value) => this.process.send({ type: "reply", id: message.id, value }),
          ({ code, message: text }: PluginApiError) =>
            this.process.send({ type: "reply", id: message.id, error: { code, message: text } }),
        );
        break;
      case "result":
        this.calls.settle(message.id, message.json);
        break;
      case "refusal":
        this.calls.settle(message.id, new Refusal(message.code, log.errorText(message.message)));
        break;
    }
  }

  private register(tool: ToolSummary): void {
    const { name } = tool;
    this.registered.set(name, {
      ...tool,
      name: fullToolName(this.half.id, name),
      call: async (input, { signal, ...caller }) =>
        JSON.parse(await this.calls.make({ kind: "tool", name, input, ...caller }, signal)),
    });
    this.context.onToolsChanged();
  }

  /** The stack goes to the log, and the message to the row. */
  private report(kind: string, { message, stack }: Failure): string {
    this.context.log.add("error", stack);
    return this.context.log.errorText(`${kind}: ${message}`) + nodeAdvice(this.node, stack);
  }
}
