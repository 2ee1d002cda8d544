import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { SshEnvironment, SshState } from "@trestle/protocol/ssh";
import { isOlder, PROTOCOL } from "@trestle/protocol/versions";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { VERSION } from "../../platform/installation.ts";
import type { StoredSshEnvironment } from "../../records/ssh-environments.ts";
import { SshConnection, type SshTools } from "../../runtime/ssh/connection.ts";
import { SshFailure } from "../../runtime/ssh/failures.ts";
import { handOver } from "./hand-over.ts";
import { findBridge, Installation } from "./installation.ts";
import { Questions } from "./questions.ts";
import { RemoteBridge } from "./remote-bridge.ts";
import type { Traces } from "./scripts.ts";

const FIRST_RETRY_MS = 250;
const ON_LOOPBACK = { host: "127.0.0.1", port: "0" };

export interface TunnelKeeper extends SshTools {
  longestRetryMs(): number;
  onChange(name: string): void;
  /** Throws if that environment is here already under another name. */
  onReached(environment: StoredSshEnvironment, bridge: RemoteBridge): void;
}

/** Someone who waits for a step, and gives it up by leaving. */
export interface Attendant {
  canAnswer: boolean;
  signal: AbortSignal;
}

/** Keeps one SSH environment connected. Whatever changes its connection runs as a step, one at a time. */
export class Tunnel {
  readonly questions = new Questions();
  row: SshEnvironment;
  bridge: RemoteBridge | null = null;
  private ssh: SshConnection | null = null;
  private readonly steps = new KeyedQueue();
  private current = new AbortController();
  private agree: (() => void) | undefined;
  private retry: NodeJS.Timeout | undefined;
  private failures = 0;
  private fits = false;
  private isClosed = false;

  constructor(
    known: Pick<SshEnvironment, "name" | "destination"> & Partial<StoredSshEnvironment>,
    private readonly keeper: TunnelKeeper,
  ) {
    const unknown = { version: null, environmentId: null, detail: null, plan: [] };
    this.row = { id: known.name, state: "connecting", ...unknown, ...known };
  }

  /** Checks the machine, waits for `confirm`, installs and connects. */
  setUp(attendant: Attendant): Promise<void> {
    return this.step(attendant.signal, async (signal) => {
      const ssh = await this.signIn(attendant.canAnswer, signal);
      this.show("connecting", "Checking Node, git and the disk");
      const installation = await Installation.prepare(ssh, signal);
      await new Promise<void>((resolve, reject) => {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => reject(signal.reason));
        void ssh.ended.then(reject);
        this.agree = resolve;
        this.show("confirming", null, installation.plan);
      });
      try {
        await installation.copy((text) => this.show("installing", text), signal);
        signal.throwIfAborted();
        this.show("installing", "Starting Trestle");
        await this.reach(ssh, true, installation.traces);
      } catch (error) {
        throw await installation.takeBack(error);
      }
    });
  }

  confirm(): void {
    if (this.row.state !== "confirming")
      throw new Refusal("CONFLICT", `${this.row.name} no longer waits for an answer.`);
    this.agree?.();
  }

  /** With an attendant, it also starts a bridge that was stopped. */
  connect(attendant?: Attendant): Promise<void> {
    return this.step(attendant?.signal, async (signal) => {
      const starts = attendant !== undefined || !this.ssh;
      if (attendant && !this.bridge) this.show("connecting", null);
      await this.reach(await this.signIn(attendant?.canAnswer ?? false, signal), starts);
    });
  }

  upgrade(canAnswer: boolean): Promise<void> {
    return this.step(undefined, async (signal) => {
      const ssh = await this.signIn(canAnswer, signal);
      const bridge = await this.reach(ssh, true);
      const { name, version } = this.row;
      if (!bridge || !version || version === VERSION) return;
      if (!isOlder(version, VERSION))
        throw new Refusal(
          "CONFLICT",
          `${name} runs Trestle ${version}, so it is this one that needs an upgrade.`,
        );
      const onStep = (text: string): void => this.show("installing", text);
      onStep("Checking Node, git and the disk");
      await (await Installation.prepare(ssh, signal)).copy(onStep, signal);
      await handOver(ssh, bridge, { onStep, signal });
      await this.reach(ssh, true);
      if (this.row.version === version)
        throw new Refusal("CONFLICT", `${name} still runs Trestle ${version}. Its log there may say why.`);
    });
  }

  cancel(): void {
    this.current.abort(new Refusal("CONFLICT", "It was cancelled."));
  }

  /** The other bridge and its agents go on. */
  async close(): Promise<void> {
    this.isClosed = true;
    clearTimeout(this.retry);
    this.cancel();
    this.bridge?.close();
    // An installation that was cancelled needs the connection to take itself back.
    if (this.row.state !== "installing") await this.ssh?.close();
    await this.steps.drained();
    this.bridge?.close();
    await this.ssh?.close();
  }

  private step(until: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    return this.steps.run("", async () => {
      if (this.isClosed || until?.aborted) throw new Refusal("CONFLICT", "It was cancelled.");
      clearTimeout(this.retry);
      this.current = new AbortController();
      const { signal } = this.current;
      const cancel = (): void => this.cancel();
      until?.addEventListener("abort", cancel);
      try {
        await work(signal);
        this.settle(null);
      } catch (error) {
        const failure: unknown = signal.aborted ? signal.reason : error;
        this.settle(failure);
        throw failure;
      } finally {
        until?.removeEventListener("abort", cancel);
        this.questions.clear();
      }
    });
  }

  /** Shows how things stand, and sets the next try if there is to be one. */
  private settle(failure: unknown): void {
    const { environmentId, name, version } = this.row;
    if (this.isClosed || environmentId === null) return;
    if (this.bridge) {
      this.failures = 0;
      const behind = isOlder(version ?? "", VERSION) ? "It" : "The main Trestle";
      const advice = `${name} runs Trestle ${version}, which cannot work with ${VERSION}. ${behind} must be upgraded.`;
      this.show(this.fits ? "connected" : "incompatible", this.fits ? null : advice);
      return;
    }
    const isBlocked = failure instanceof SshFailure && failure.needsUser;
    if (failure) this.show(isBlocked ? "blocked" : "offline", messageOf(failure));
    else this.show("stopped", `Trestle was stopped on ${name}. Connect starts it again.`);
    if (isBlocked) return;
    const wait = Math.min(FIRST_RETRY_MS * 2 ** this.failures++, this.keeper.longestRetryMs());
    this.retry = setTimeout(() => this.connect().catch(() => {}), wait);
  }

  private async signIn(canAnswer: boolean, signal: AbortSignal): Promise<SshConnection> {
    if (this.ssh) return this.ssh;
    const { destination, state } = this.row;
    if (state === "connecting") this.show(state, `Signing in to ${destination}`);
    const ssh = await SshConnection.open(
      destination,
      this.keeper,
      signal,
      canAnswer ? this.questions : undefined,
    );
    this.questions.clear();
    this.ssh = ssh;
    void ssh.ended.then(() => {
      this.ssh = null;
    });
    return ssh;
  }

  private async reach(ssh: SshConnection, starts: boolean, traces?: Traces): Promise<RemoteBridge | null> {
    const found = this.bridge ? null : await findBridge(ssh, starts ? ON_LOOPBACK : null, traces);
    if (!found) return this.bridge;
    const bridge = await RemoteBridge.open(ssh, found).catch(async (error: unknown) => {
      const started = await findBridge(ssh, { ...ON_LOOPBACK, evenIfRunning: true }, traces);
      if (!started || started.pid === found.pid) throw error;
      return RemoteBridge.open(ssh, started);
    });
    try {
      const { environmentId, protocol, version } = await bridge.status();
      const { name, destination } = this.row;
      this.keeper.onReached({ name, destination, environmentId, version }, bridge);
      this.row = { ...this.row, environmentId, version };
      this.fits = protocol === PROTOCOL;
    } catch (error) {
      bridge.close();
      throw error;
    }
    this.bridge = bridge;
    void Promise.race([bridge.closed, ssh.ended]).then(() => this.lose(bridge));
    return bridge;
  }

  private lose(bridge: RemoteBridge): void {
    bridge.close();
    this.bridge = null;
    const lost = new Error(`The connection to ${this.row.destination} was lost.`);
    // A step that ran meanwhile may have connected again.
    this.step(undefined, () => Promise.reject(lost)).catch(() => {});
  }

  private show(state: SshState, detail: string | null, plan: string[] = []): void {
    if (state === this.row.state && detail === this.row.detail && state !== "connected") return;
    this.row = { ...this.row, state, detail, plan };
    this.keeper.onChange(this.row.name);
  }
}
