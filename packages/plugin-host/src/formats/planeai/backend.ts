import { setMaxListeners } from "node:events";
import { mkdir } from "node:fs/promises";
import { delimiter, dirname } from "node:path";
import { isJsonObject } from "@trestle/protocol/json";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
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
import { Callbacks } from "./callbacks.ts";
import { deliverEvents, signalTaskChanges } from "./events.ts";
import { type Frame, Violation } from "./frames.ts";
import { acceptHandshake, handshakeParams, type Topic } from "./handshake.ts";
import { DEADLINE_MS, isReserved } from "./limits.ts";
import type { Manifest } from "./manifest.ts";
import { ProviderSessions } from "./provider-sessions.ts";
import { Requests, SidecarError } from "./requests.ts";
import { SidecarProcess } from "./sidecar-process.ts";
import { runTicks, tickDeadline } from "./ticks.ts";
import { declaredTools } from "./tools.ts";

export async function startSidecar(
  program: string,
  manifest: Manifest,
  context: BackendContext,
): Promise<Sidecar> {
  const sidecar = await spawnSidecar(program, manifest, context);
  await sidecar.open();
  return sidecar;
}

/** Its process runs, and has been told nothing yet. */
export async function spawnSidecar(
  program: string,
  manifest: Manifest,
  context: BackendContext,
): Promise<Sidecar> {
  await mkdir(context.secretsFolder, { recursive: true, mode: 0o700 });
  const variables = await context.workbench.variables();
  // The Node that runs the bridge comes last, for a sidecar that is a script on a machine with no other.
  const path = new Set([...(variables.PATH?.split(delimiter) ?? []), dirname(process.execPath)]);
  const env = {
    ...variables,
    PATH: [...path].join(delimiter),
    PLANEAI_PLUGIN_DATA_DIR: context.dataFolder,
    PLANEAI_PLUGIN_SECRETS_DIR: context.secretsFolder,
  };
  const command = await context.enclose({ argv: [program], env }, 3);
  context.signal.throwIfAborted();
  return new Sidecar(command, manifest, context);
}

/** A PlaneAI-format backend, as the bridge sees it. */
export class Sidecar implements Backend {
  readonly ended: Promise<string>;
  readonly requests: Requests;
  readonly agents: ProviderSessions;
  readonly process: SidecarProcess;
  private readonly callbacks: Callbacks;
  /** Aborts when it begins to stop, or dies. */
  private readonly life = new AbortController();

  constructor(
    command: BackendCommand,
    private readonly manifest: Manifest,
    private readonly context: BackendContext,
  ) {
    this.process = new SidecarProcess(command, context, (frame) => this.receive(frame));
    this.requests = new Requests(this.process);
    // Each thread that it drives listens.
    setMaxListeners(0, this.life.signal);
    this.agents = new ProviderSessions(manifest.id, this.requests, context, this.life.signal);
    this.agents.faults.listen(({ message }) => context.log.add("warn", `Dropped a notification. ${message}`));
    this.callbacks = new Callbacks(context.perform, (line) => this.process.write(line));
    this.ended = this.process.ended.then(async (reason) => {
      this.life.abort();
      await this.callbacks.close();
      this.requests.close(reason);
      return reason;
    });
  }

  get brokeProtocol(): boolean {
    return this.process.verdict !== null;
  }

  get gotStuck(): boolean {
    return this.requests.ignoredCancellation;
  }

  async open(): Promise<void> {
    const { context, manifest, requests } = this;
    const giveUp = (): void => this.process.kill(STOPPED);
    context.signal.addEventListener("abort", giveUp);
    try {
      const topics = await this.handshake();
      const { signal } = this.life;
      if (manifest.providers.length > 0) await this.reconcile();
      if (topics.length > 0 && !signal.aborted) deliverEvents(topics, requests, context, signal);
      if (manifest.capabilities.includes("tasks.sync") && !signal.aborted) signalTaskChanges(context, signal);
      if (manifest.background_service)
        runTicks(manifest.background_service, requests, context, signal).catch(context.workbench.reportError);
    } catch (error) {
      const reason =
        error instanceof SidecarError ? `It refused the handshake: ${error.detail}` : messageOf(error);
      this.process.kill(reason);
      await this.ended;
      throw new Error(context.log.errorText(reason));
    } finally {
      context.signal.removeEventListener("abort", giveUp);
    }
  }

  /** Resolves with the topics that it is to hear of. */
  async handshake(): Promise<Topic[]> {
    const answer = await this.requests.make("plugin.handshake", handshakeParams(this.manifest));
    return acceptHandshake(answer, this.manifest);
  }

  tools(): Tool[] {
    return declaredTools(this.manifest, this.requests, this.context);
  }

  loadedFiles(): string[] {
    return [];
  }

  async call(method: string, params: unknown, { access, signal }: Caller): Promise<unknown> {
    if (access !== "write")
      throw new Refusal(
        "FORBIDDEN",
        "A sidecar does not say which methods only read, so only an owner may call any.",
      );
    if (isReserved(method)) throw new Refusal("FORBIDDEN", `"${method}" is reserved: only Trestle sends it.`);
    return this.requests.make(method, params ?? null, {
      deadlineMs: this.deadlineOf(method, params),
      signal,
    });
  }

  async hook(handler: string, event: unknown, { signal, isBrief }: HookOptions): Promise<unknown> {
    if (isReserved(handler))
      throw new Refusal("FORBIDDEN", `"${handler}" is reserved, and can handle no hook.`);
    return this.requests.make(handler, event, {
      signal,
      deadlineMs: isBrief ? DEADLINE_MS.call : DEADLINE_MS.event,
    });
  }

  deadlineOf(method: string, params: unknown): number {
    const { background_service: service, tools } = this.manifest;
    if (method === service?.method) return tickDeadline(service);
    if (method !== "tool.call" || !isJsonObject(params)) return DEADLINE_MS.call;
    return tools.find(({ name }) => name === params.tool)?.timeoutMs ?? DEADLINE_MS.tool;
  }

  async stop(): Promise<void> {
    if (!this.life.signal.aborted && !this.brokeProtocol) await this.shutDown().catch(() => {});
    const reason = await this.ended;
    if (!this.brokeProtocol) return;
    this.context.log.add("warn", reason);
    this.context.onError(reason);
  }

  /** Settles once it is gone, and rejects if it did not acknowledge the request. */
  async shutDown(): Promise<void> {
    this.life.abort();
    await this.requests.finish(STOPPED);
    const shutdown = this.requests.makeLast("plugin.shutdown");
    // Some sidecars leave their loop only at the end of their input.
    void shutdown.catch(() => {}).then(() => this.process.closeInput());
    if (!(await settlesWithin(this.process.ended, DEADLINE_MS.shutdown)))
      this.process.kill('It did not exit within 3 s of "plugin.shutdown", and was killed.');
    await this.ended;
    await shutdown;
  }

  /** A plugin can do without it: it only keeps what it could have dropped. */
  private async reconcile(): Promise<void> {
    await this.agents.reconcile().catch((error: unknown) => {
      if (this.life.signal.aborted) throw error;
      this.context.log.add("warn", `provider.sessions.reconcile failed: ${messageOf(error)}`);
    });
  }

  private receive(frame: Frame): Promise<void> | undefined {
    if (frame.kind === "request") return this.callbacks.take(frame);
    if (frame.kind === "response") this.requests.answer(frame);
    else if (!frame.method.startsWith("host."))
      throw new Violation('It sent a notification whose name does not start with "host.".', frame.text);
    else if (!this.agents.receive(frame))
      this.context.log.add("debug", `Ignored the notification "${frame.method}".`);
    return undefined;
  }
}
