import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Plugin } from "@trestle/protocol/plugin";
import type { Described } from "@trestle/protocol/plugin-requests";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Refused } from "@trestle/protocol/sandbox";
import { type DescribedFolder, describeFolder, manifestNames } from "../formats/formats.ts";
import type { Backend, BackendContext, Caller, Tool } from "../model/backend.ts";
import type { Capability } from "../model/capabilities.ts";
import { Channels } from "../model/channels.ts";
import { PluginLog } from "../model/log.ts";
import { Redactor } from "../model/redactor.ts";
import { Registrations } from "../model/registrations.ts";
import { NEEDS_FILE } from "../model/sandbox.ts";
import { Settings } from "../model/settings.ts";
import type { PluginRecord, Workbench } from "../model/workbench.ts";
import type { ThreadStarter } from "../operations/thread-starter.ts";
import { Confinement } from "./confinement.ts";
import { startFollowers } from "./hooks/followers.ts";
import { PluginHooks } from "./hooks/plugin-hooks.ts";
import type { HookSource } from "./hooks/turn-hooks.ts";
import { BUNDLED, type BundledPlugin } from "./packages/bundled.ts";
import type { PackageStore } from "./packages/store.ts";
import { rowOf } from "./row.ts";
import { Snapshots } from "./snapshots.ts";
import { Supervisor } from "./supervisor.ts";
import { SourceWatcher, scriptsIn } from "./watcher.ts";

/** A running plugin can change its row as often as it likes, but clients hear of it this often at most. */
const CHANGE_PACE_MS = 100;

const NOTHING_DESCRIBED: Described = { actions: [], badges: [], landingOrder: [], slashCommands: [] };

const HELD_BACK = "It stays off, because Trestle was started with --no-plugins.";

export interface HostContext {
  workbench: Workbench;
  packages: PackageStore;
  bundled: Map<string, BundledPlugin>;
  threadStarter: ThreadStarter;
  /** Throws if another plugin has something that this one asks for. */
  refuseClash(description: DescribedFolder): void;
  /** False with `--no-plugins`. */
  mayRun: boolean;
  onChange(id: string): void;
  /** A linked plugin's files have changed. */
  onEdit(id: string): void;
}

/** One plugin and all that belongs to it. The host makes sure that only one change to it runs at a time. */
export class HostedPlugin implements HookSource {
  readonly channels = new Channels();
  readonly confinement: Confinement;
  readonly log: PluginLog;
  readonly registrations = new Registrations();
  readonly settings: Settings;
  readonly snapshots: Snapshots;
  readonly supervisor: Supervisor;
  /** Null until it has been read, and when it cannot be. */
  description: DescribedFolder | null = null;
  /** Null unless its backend is running. */
  hooks: PluginHooks | null = null;
  private following = new AbortController();
  private error: string | null = null;
  private watcher: SourceWatcher | null = null;
  private changeTimer: NodeJS.Timeout | undefined;
  /** It comes switched on, and neither the user nor a need has decided about it yet. */
  isWaiting = false;
  private described = NOTHING_DESCRIBED;
  private readonly paths: { data: string; secrets: string; snapshots: string; log: string; output: string };

  constructor(
    public record: PluginRecord,
    private readonly host: HostContext,
  ) {
    const { folder } = host.workbench;
    this.paths = {
      data: join(folder, "data", record.id),
      secrets: join(folder, "secrets", record.id),
      snapshots: join(folder, "secrets", ".snapshots", record.id),
      log: join(folder, "logs", `${record.id}.json`),
      output: join(folder, "logs", record.id),
    };
    this.confinement = new Confinement(host.workbench.sandbox);
    const redactor = new Redactor();
    this.log = new PluginLog(this.paths.log, redactor);
    const plain = join(this.paths.data, "settings.json");
    this.settings = new Settings({ plain, secrets: join(this.paths.secrets, "settings.json") }, redactor);
    this.snapshots = new Snapshots(this.paths.snapshots, { settings: plain, secrets: this.paths.secrets });
    this.supervisor = new Supervisor({
      launch: (signal) => this.launch(signal),
      onFailure: (reason) => this.fail(reason),
      onGiveUp: (reason) => {
        this.fail(reason);
        this.save({ halted: reason });
      },
    });
    if (this.shouldRun) this.supervisor.state = "starting";
    this.supervisor.changes.listen(() => {
      this.followBackend();
      host.onChange(record.id);
    });
    this.registrations.changes.listen(() => {
      const commands = this.registrations.of("slashCommands.register");
      const slashCommands = commands.map(({ name, description, hint = null }) => ({
        name,
        description,
        hint,
      }));
      this.described = { ...this.described, slashCommands };
      this.changedSoon();
    });
  }

  get row(): Plugin {
    const { record, description, bundled, error, described } = this;
    const notes = record.enabled && !this.host.mayRun ? [HELD_BACK] : [];
    const state = this.isWaiting ? "waiting" : this.supervisor.state;
    const sandbox = this.confinement.rowOf(record, description, bundled);
    return rowOf({
      record,
      description,
      bundled,
      state,
      error,
      notes,
      described,
      sandbox,
      tools: this.tools(),
    });
  }

  get name(): string {
    return this.record.name;
  }

  /** By its last run, since one that is starting may not have been read yet. */
  has(capability: Capability): boolean {
    return (
      ["running", "starting"].includes(this.supervisor.state) &&
      (this.record.granted?.includes(capability) ?? false)
    );
  }

  started(signal: AbortSignal): Promise<void> {
    return this.supervisor.settled(signal);
  }

  get isBundled(): boolean {
    return this.record.location === BUNDLED;
  }

  /** It comes with Trestle and is off, so it claims nothing and need not be read. */
  get isOnOffer(): boolean {
    return this.bundled !== undefined && !this.record.enabled;
  }

  get shouldRun(): boolean {
    return this.record.enabled && this.record.halted === null && this.host.mayRun;
  }

  get stderrFile(): string {
    return join(this.paths.output, "stderr.log");
  }

  noteRefusal(refused: Refused): void {
    if (!this.confinement.note(refused)) return;
    const what = refused.kind === "hosts" ? "a connection" : "a write";
    this.log.add("warn", `Its sandbox refused ${what} to ${refused.target}.`);
    this.changedSoon();
  }

  tools(): Tool[] {
    return this.supervisor.backend?.tools() ?? [];
  }

  /** Stops it, reads its folder again, and starts it if it should run. Resolves once that has settled. */
  async load(change: Partial<PluginRecord> = {}): Promise<void> {
    this.watcher?.close();
    this.record = { ...this.record, ...change };
    // Before the stop, so that a backend that has to be killed leaves that on the row.
    this.error = this.record.halted;
    await this.stop();
    const { linked, location } = this.record;
    const root = linked ? location : (this.bundled?.root ?? this.host.packages.pathOf(location));
    const watcher = linked ? new SourceWatcher(this.watcher?.writtenDuringStart) : null;
    this.watcher = watcher;
    // What is about to be read is noted first, so that an edit made meanwhile counts.
    await watcher?.include([...manifestNames(), NEEDS_FILE].map((name) => join(root, name)));
    this.description = await this.describe(root).catch((error: unknown) => {
      this.fail(messageOf(error));
      return null;
    });
    await watcher?.include(this.description?.entries ?? []);
    if (this.description?.startBackend) await this.confinement.lookAgain();
    if (this.description && this.record.enabled) this.grant(this.description);
    if (this.description && this.shouldRun) await this.supervisor.start();
    else await this.supervisor.stop(this.record.enabled && this.error ? "failed" : "disabled");
    if (watcher) await this.watch(watcher, root);
  }

  /** Calls wait for the load that is to follow. */
  stop(): Promise<void> {
    return this.supervisor.stop(this.shouldRun ? "starting" : "disabled");
  }

  /** A load that the user asked for. It forgives past crashes, and has clients load the UI afresh. */
  reload(change: Partial<PluginRecord> = {}): Promise<void> {
    return this.load({ ...change, halted: null, failedVersion: null, revision: randomUUID() });
  }

  save(change: Partial<PluginRecord> = {}): void {
    this.record = { ...this.record, ...change };
    this.isWaiting = false;
    this.host.workbench.records.save(this.record);
  }

  /** A call waits out a start, so that a restart or a reload loses only the calls in flight. */
  async call(method: string, input: unknown, caller: Caller): Promise<unknown> {
    await this.supervisor.settled(caller.signal);
    const { name } = this.whileRunning();
    const { backend } = this.supervisor;
    if (!backend) throw new Refusal("NOT_FOUND", `${name} has no server half, and so no methods.`);
    return backend.call(method, input, caller);
  }

  async perform(operation: string, params: unknown, via: "backend" | "ui"): Promise<unknown> {
    const { answerCall } = await import("../formats/planeai/calls/table.ts");
    return answerCall(operation, params, {
      via,
      id: this.record.id,
      name: this.record.name,
      capabilities: this.description?.capabilities ?? [],
      registrations: this.registrations,
      settings: this.settings,
      threadStarter: this.host.threadStarter,
      workbench: this.host.workbench,
      describe: (change) => {
        this.described = { ...this.described, ...change };
        this.changedSoon();
      },
    });
  }

  /** Its description, for what only a plugin that is on may offer. That includes one that is restarting. */
  whileRunning(): DescribedFolder {
    const { state } = this.supervisor;
    if (this.description && (state === "running" || state === "starting")) return this.description;
    const reason = this.error ?? this.row.notes.find((note) => note === HELD_BACK) ?? "Turn it on first.";
    throw new Refusal("PRECONDITION_FAILED", `${this.record.name} is not running. ${reason}`);
  }

  async close(): Promise<void> {
    this.watcher?.close();
    await this.supervisor.stop("disabled");
    clearTimeout(this.changeTimer);
    await this.log.save();
  }

  async eraseData(): Promise<void> {
    this.host.workbench.storage.clear(this.record.id);
    this.host.workbench.forget(this.record.id);
    for (const path of Object.values(this.paths)) await rm(path, { recursive: true, force: true });
  }

  /** Makes the data folder, and gives what a backend starts with. */
  async prepareBackend(signal: AbortSignal): Promise<BackendContext> {
    const { data, secrets } = this.paths;
    // A folder of its own, so that no file that a sidecar keeps there is ever read as settings.
    const secretsFolder = join(secrets, "sidecar");
    await mkdir(data, { recursive: true, mode: 0o700 });
    return {
      workbench: this.host.workbench,
      dataFolder: data,
      secretsFolder,
      enclose: (command, descriptors) => {
        const { grants = null, isChosen = false } = this.row.sandbox ?? {};
        const { root = data, providers = [] } = this.description ?? {};
        const folders = { root, readable: [secrets], writable: [data, secretsFolder] };
        const enclosure = {
          ...folders,
          pluginId: this.record.id,
          grants,
          descriptors,
          runsAgents: providers.length > 0,
        };
        return this.confinement.enclose(command, enclosure, isChosen);
      },
      stderrFile: this.stderrFile,
      log: this.log,
      settings: this.settings,
      channels: this.channels,
      signal,
      onError: (message) => {
        this.error = message;
        this.changedSoon();
      },
      onToolsChanged: () => this.changedSoon(),
      perform: (operation, params) => this.perform(operation, params, "backend"),
    };
  }

  private get bundled(): BundledPlugin | undefined {
    return this.isBundled ? this.host.bundled.get(this.record.id) : undefined;
  }

  /** Turning it on agreed to what it asked for then. To ask for more, it has to be turned on again. */
  private grant({ capabilities = [], needs = null }: DescribedFolder): void {
    const asksForMore = this.row.newPermissions.length > 0;
    this.record = {
      ...this.record,
      ...(asksForMore ? { enabled: false } : { granted: capabilities, agreedNeeds: needs }),
    };
  }

  private async describe(root: string): Promise<DescribedFolder> {
    const { id, format, linked } = this.record;
    if (this.isBundled && !this.bundled) throw new Error("It no longer comes with Trestle.");
    const fix = linked ? "unlink it" : "install it again";
    if (!existsSync(root)) throw new Error(`Its folder, ${root}, is gone. Put that back, or ${fix}.`);
    const description = await describeFolder({ root, shownAs: root });
    if (description.id !== id || description.format !== format) {
      throw new Error(`${root} now holds another plugin, "${description.id}". Unlink it and link it again.`);
    }
    this.host.refuseClash(description);
    if (this.record.snapshot) {
      this.snapshots.restore(this.record.snapshot);
      this.save({ snapshot: null });
    }
    this.settings.load(description.settings);
    this.record = { ...this.record, name: description.name, version: description.version };
    return description;
  }

  private followBackend(): void {
    const { backend } = this.supervisor;
    const { id, name } = this.record;
    this.following.abort();
    this.following = new AbortController();
    const plugin = { id, name, root: this.description?.root ?? "", log: this.log };
    this.hooks = backend && new PluginHooks(plugin, this.registrations, backend);
    // Each hook in flight listens.
    setMaxListeners(0, this.following.signal);
    if (this.hooks) startFollowers(this.hooks, this.host.workbench, this.following.signal);
  }

  private async launch(signal: AbortSignal): Promise<Backend | null> {
    this.registrations.clear();
    this.described = NOTHING_DESCRIBED;
    if (!this.description?.startBackend) return null;
    return this.description.startBackend(await this.prepareBackend(signal));
  }

  /** While it runs, only the code that it has loaded counts, so a script that it writes itself does not. */
  private async watch(watcher: SourceWatcher, root: string): Promise<void> {
    let searched = false;
    const codeFiles = async (): Promise<string[]> => {
      const { backend, state } = this.supervisor;
      if (searched || (state !== "failed" && this.description)) return backend?.loadedFiles() ?? [];
      searched = true;
      return scriptsIn(root);
    };
    const content = this.description?.contentFolders ?? [];
    await watcher.includeAfterStart(codeFiles().then((code) => [...content, ...code]));
    watcher
      .edited(codeFiles)
      .then((edited) => edited && this.host.onEdit(this.record.id))
      .catch(this.host.workbench.reportError);
  }

  private fail(reason: string): void {
    this.error = reason;
    this.log.add("error", reason);
  }

  private changedSoon(): void {
    this.changeTimer ??= setTimeout(() => {
      this.changeTimer = undefined;
      this.host.onChange(this.record.id);
    }, CHANGE_PACE_MS);
  }
}
