import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import type { PluginState } from "@trestle/protocol/plugin";
import { messageOf } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import type { Backend } from "../model/backend.ts";

const CRASH_WINDOW_MS = 5 * 60_000;
/** One that ignores a cancellation is restarted once in this time. */
const STUCK_WINDOW_MS = 10 * 60_000;
/** The wait before each restart. A crash beyond these is the last. */
const BACKOFF_MS = [500, 2000];

interface SupervisedPlugin {
  /** Null for a plugin that has no backend to run. */
  launch(signal: AbortSignal): Promise<Backend | null>;
  onFailure(reason: string): void;
  onGiveUp(reason: string): void;
}

/** One plugin's state machine: starts its backend, restarts it after a crash, and knows when to give up. */
export class Supervisor {
  readonly changes = new Changes();
  state: PluginState = "disabled";
  /** Set only while the state is `running`. */
  backend: Backend | null = null;
  private run: { abort: AbortController; done: Promise<void> } | null = null;

  private retired = false;

  constructor(private readonly plugin: SupervisedPlugin) {}

  /** Resolves once it is running or has failed. It must be stopped first. */
  start(): Promise<void> {
    if (this.retired) return this.stop("disabled");
    const abort = new AbortController();
    this.enter("starting");
    this.run = { abort, done: this.keepRunning(abort.signal) };
    return this.settled();
  }

  /** `next` is the state to show meanwhile and afterwards, so that a reload never looks like a switch-off. */
  async stop(next: PluginState): Promise<void> {
    this.run?.abort.abort();
    this.enter(next);
    await this.run?.done;
    this.run = null;
  }

  /** A user who turns off a plugin that hangs while starting should not have to wait for its deadline. */
  abandonStart(): void {
    if (this.state !== "starting" || !this.run || this.run.abort.signal.aborted) return;
    this.run.abort.abort();
    this.enter("disabled");
  }

  /** For shutdown: nothing starts from now on. */
  retire(): void {
    this.retired = true;
    this.abandonStart();
  }

  async settled(signal?: AbortSignal): Promise<void> {
    if (this.state !== "starting") return;
    for await (const _ of this.changes.follow(signal)) if (this.state !== "starting") return;
  }

  private async keepRunning(signal: AbortSignal): Promise<void> {
    const stopped = once(signal, "abort").then(() => null);
    let crashes: number[] = [];
    let stuckAt = 0;
    try {
      while (true) {
        const backend = await this.plugin.launch(signal);
        if (!signal.aborted) this.enter("running", backend);
        const reason = await Promise.race([stopped, backend?.ended ?? stopped]);
        if (reason === null) return await backend?.stop();
        if (backend?.brokeProtocol) {
          if (!backend.gotStuck || Date.now() - stuckAt < STUCK_WINDOW_MS) throw new Error(reason);
          stuckAt = Date.now();
        }
        crashes = [...crashes.filter((at) => Date.now() - at < CRASH_WINDOW_MS), Date.now()];
        const backoff = BACKOFF_MS[crashes.length - 1];
        if (backoff === undefined) {
          this.plugin.onGiveUp(
            `It crashed three times in five minutes, and stays off until you reload it. ${reason}`,
          );
          return this.enter("failed");
        }
        this.plugin.onFailure(reason);
        this.enter("starting");
        await delay(backoff, undefined, { signal });
      }
    } catch (error) {
      if (signal.aborted) return;
      this.plugin.onFailure(messageOf(error));
      this.enter("failed");
    }
  }

  private enter(state: PluginState, backend: Backend | null = null): void {
    this.state = state;
    this.backend = backend;
    this.changes.notify();
  }
}
