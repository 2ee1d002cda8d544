import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Plugin } from "@trestle/protocol/plugin";
import type { AcpAgent } from "@trestle/protocol/plugin-api/members";
import { Refusal } from "@trestle/protocol/refusal";
import type { PluginConfinement } from "@trestle/protocol/sandbox";
import { Changes } from "@trestle/system/changes";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { type DescribedFolder, describeFolder } from "../formats/formats.ts";
import type { Tool } from "../model/backend.ts";
import type { Source } from "../model/description.ts";
import type { PluginRecord, Workbench } from "../model/workbench.ts";
import { ThreadStarter } from "../operations/thread-starter.ts";
import { TurnHooks } from "./hooks/turn-hooks.ts";
import { type HostContext, HostedPlugin } from "./hosted-plugin.ts";
import { BUNDLED, type BundledPlugin, type Need, newRecord } from "./packages/bundled.ts";
import { PackageStore } from "./packages/store.ts";
import { Uploads } from "./packages/uploads.ts";
import { finishTrial, judgeUi, rollBack, update, versionsOf } from "./updates.ts";

/** Starting plugins takes every core for a moment, so the clients that wait for the bridge are answered first. */
const CLIENTS_FIRST_MS = 100;

/** Every plugin of one environment, of either format, and what the user can do to them. */
export class PluginHost {
  /** Carries the id of a plugin whose row or tools have changed. */
  readonly changes = new Changes<string>();
  readonly hooks = new TurnHooks(
    () => [...this.plugins].sort(([one], [other]) => (one < other ? -1 : 1)).map(([, plugin]) => plugin),
    () => this.workbench.deadlines(),
  );
  readonly uploads: Uploads;
  readonly packages: PackageStore;
  private readonly plugins = new Map<string, HostedPlugin>();
  private readonly perPlugin = new KeyedQueue();
  private readonly context: HostContext;
  private swept: Promise<void> = Promise.resolve();
  private closed = false;

  /** Lists the plugins, and reads and starts none. */
  constructor(
    private readonly workbench: Workbench,
    mayRun: boolean,
    bundled: BundledPlugin[] = [],
  ) {
    this.packages = new PackageStore(workbench.folder);
    this.uploads = new Uploads(this.packages);
    this.context = {
      workbench,
      mayRun,
      packages: this.packages,
      bundled: new Map(bundled.map((plugin) => [plugin.id, plugin])),
      threadStarter: new ThreadStarter(workbench, (id) => this.plugins.get(id)),
      refuseClash: (description) => this.refuseClash(description),
      onChange: (id) => this.changes.notify(id),
      onEdit: (id) => this.reload(id).catch(workbench.reportError),
    };
    for (const each of bundled) {
      const plugin = new HostedPlugin(newRecord(each), this.context);
      plugin.isWaiting = mayRun && each.startsAt !== undefined;
      this.plugins.set(each.id, plugin);
    }
    for (const record of workbench.records.list())
      this.plugins.set(record.id, new HostedPlugin(record, this.context));
    workbench.sandbox?.onRefusal((id, refused) => this.plugins.get(id)?.noteRefusal(refused));
  }

  open(): void {
    const { reportError } = this.workbench;
    const hashes = [...this.plugins.values()].flatMap(({ record }) => copiesOf(record));
    this.swept = this.packages.sweep(hashes).catch(reportError);
    const headStart = delay(CLIENTS_FIRST_MS);
    for (const [id, plugin] of this.plugins) {
      this.inTurn(id, async () => {
        if (plugin.isOnOffer) return;
        await headStart;
        // Only an installed copy is sure to be as it was in the last run.
        await plugin.load(plugin.record.linked || plugin.isBundled ? { revision: randomUUID() } : {});
        await this.settle(plugin, () => finishTrial(plugin));
      }).catch(reportError);
    }
    if (this.context.mayRun) this.context.threadStarter.resume();
  }

  /** Starts the plugins that have been waiting for this, if it `hasArisen`. */
  meet(need: Need, hasArisen: () => boolean): void {
    for (const [id, plugin] of this.plugins) {
      if (!plugin.isWaiting || this.context.bundled.get(id)?.startsAt !== need || !hasArisen()) continue;
      plugin.isWaiting = false;
      this.enable(id).catch(this.workbench.reportError);
    }
  }

  list(): Plugin[] {
    return [...this.plugins.values()].map(({ row }) => row).sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  find(id: string): Plugin | undefined {
    return this.plugins.get(id)?.row;
  }

  require(id: string): HostedPlugin {
    const plugin = this.plugins.get(id);
    if (!plugin)
      throw new Refusal("NOT_FOUND", `No plugin has the id "${id}". "trestle plugin list" shows them.`);
    return plugin;
  }

  tools(): Tool[] {
    return [...this.plugins.values()].flatMap((plugin) => plugin.tools());
  }

  /** The ACP agents that running plugins have registered, by their providers' keys. */
  acpAgents(): Record<string, AcpAgent> {
    const entries = [...this.plugins].flatMap(([id, { hooks }]) =>
      (hooks?.registrations.of("providers.registerAcpAgent") ?? []).map(({ command, ...agent }) => [
        `${id}_${agent.id}`,
        { ...agent, command: command.startsWith("./") ? join(hooks?.plugin.root ?? "", command) : command },
      ]),
    );
    return Object.fromEntries(entries);
  }

  /** Resolves once no plugin is starting, or the signal aborts. */
  async settled(signal: AbortSignal): Promise<void> {
    for (const { supervisor } of this.plugins.values()) await supervisor.settled(signal);
  }

  /** Resolves once a plugin's folder has been read, or has failed to be. */
  read(id: string): Promise<void> {
    return this.perPlugin.run(id, async () => {
      const plugin = this.require(id);
      if (plugin.isOnOffer && !plugin.description) await plugin.load();
    });
  }

  /** A new plugin is added turned off. One that is installed is updated, and keeps its switch unless it asks for more. */
  async install(source: Source): Promise<Plugin> {
    await this.swept;
    return this.packages.stage(source, ({ hash, description }, commit) => {
      const existing = this.plugins.get(description.id);
      if (existing?.record.linked === false && !existing.isBundled) existing.supervisor.abandonStart();
      return this.inTurn(description.id, async () => {
        const current = this.holderOf(description.id);
        if (current && (current.record.linked || current.record.format !== description.format))
          refuseTaken(current.record);
        this.refuseClash(description);
        await commit();
        if (!current) return this.add(description, { linked: false, location: hash });
        await this.settle(current, () => update(current, hash), hash);
        return current.row;
      });
    });
  }

  async link(folder: string): Promise<Plugin> {
    const description = await describeFolder({ root: folder, shownAs: folder });
    return this.inTurn(description.id, async () => {
      const current = this.holderOf(description.id);
      if (current) refuseTaken(current.record);
      this.refuseClash(description);
      return this.add(description, { linked: true, location: folder });
    });
  }

  enable(id: string): Promise<Plugin> {
    return this.change(id, async (plugin) => {
      await plugin.supervisor.settled();
      if (plugin.supervisor.state === "running") return;
      const { granted, agreedNeeds } = plugin.record;
      plugin.save({ enabled: true, halted: null, granted: null, agreedNeeds: null });
      await plugin.reload();
      // Its manifest could not be read, so the user has seen nothing new to agree to.
      if (plugin.record.granted === null) plugin.save({ granted: granted ?? [], agreedNeeds });
    });
  }

  disable(id: string): Promise<Plugin> {
    this.require(id).supervisor.abandonStart();
    return this.change(id, (plugin) => {
      plugin.save({ enabled: false, halted: null });
      return plugin.load();
    });
  }

  async reload(id: string): Promise<Plugin> {
    this.require(id).supervisor.abandonStart();
    return this.change(id, (plugin) => plugin.reload());
  }

  /** With null, it is confined as it declares. */
  confine(id: string, confinement: PluginConfinement | null): Promise<Plugin> {
    this.require(id).supervisor.abandonStart();
    return this.change(id, async (plugin) => {
      if (!plugin.description) await plugin.load();
      if (plugin.description && !plugin.description.startBackend)
        throw new Refusal("BAD_REQUEST", `${plugin.record.name} has no backend to confine.`);
      plugin.confinement.forgetRefusals();
      await plugin.load({ confinement, halted: null, enabled: plugin.row.enabled });
    });
  }

  /** For the rows of those that are off, which have not looked for one yet. */
  async lookForSandbox(): Promise<void> {
    const problem = (await this.workbench.sandbox?.problem()) ?? null;
    for (const [id, { confinement, row }] of this.plugins) {
      if (
        !row.sandbox ||
        row.state === "running" ||
        row.state === "starting" ||
        confinement.problem === problem
      )
        continue;
      confinement.problem = problem;
      this.changes.notify(id);
    }
  }

  /** A sandbox sees the folders that there were when it started. */
  projectsChanged(): void {
    for (const [id, { row }] of this.plugins) {
      const { grants, problem } = row.sandbox ?? {};
      const seesProjects = grants && !problem && [...grants.read, ...grants.write].includes("$PROJECTS");
      if (seesProjects && (row.state === "running" || row.state === "starting"))
        this.change(id, (plugin) => plugin.load()).catch(this.workbench.reportError);
    }
  }

  /** `to` is the version that the user was offered. */
  rollBack(id: string, to?: string): Promise<Plugin> {
    return this.change(id, (plugin) => rollBack(plugin, { to }));
  }

  /** Only a browser can tell whether a UI starts. Says what happened, if an update was undone for that. */
  reportUiStart(id: string, revision: string, failure: string | null): Promise<string | null> {
    return this.inTurn(id, async () => {
      const plugin = this.require(id);
      return plugin.record.revision === revision ? this.settle(plugin, () => judgeUi(plugin, failure)) : null;
    });
  }

  /**
   * Erases an installed plugin with its settings, secrets and data. Unlinks a linked one, and keeps all of those.
   * If Trestle comes with a plugin of that id, it is then listed, turned off.
   */
  remove(id: string): Promise<void> {
    this.require(id).supervisor.abandonStart();
    return this.inTurn(id, async () => {
      const plugin = this.require(id);
      const { linked } = plugin.record;
      await plugin.close();
      if (!linked) await plugin.eraseData();
      this.workbench.records.remove(id);
      const bundled = this.context.bundled.get(id);
      if (bundled) this.plugins.set(id, new HostedPlugin(newRecord(bundled), this.context));
      else this.plugins.delete(id);
      // With no record, it would be on again after the next start.
      if (bundled?.startsAt) this.require(id).save();
      this.changes.notify(id);
      for (const hash of copiesOf(plugin.record)) await this.packages.remove(hash);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    const starting = this.context.threadStarter.close();
    const closing = [...this.plugins].map(([id, plugin]) => {
      plugin.supervisor.retire();
      return this.perPlugin.run(id, () => plugin.close());
    });
    await Promise.all([starting, ...closing]);
    await this.perPlugin.drained();
  }

  /** One of Trestle's own gives way while it is off, so that our ids keep nobody's plugin out. */
  private holderOf(id: string): HostedPlugin | undefined {
    const plugin = this.plugins.get(id);
    if (plugin?.isBundled && plugin.record.enabled) refuseTaken(plugin.record);
    return plugin?.isBundled ? undefined : plugin;
  }

  private async add(
    description: DescribedFolder,
    place: Pick<PluginRecord, "linked" | "location">,
  ): Promise<Plugin> {
    const { id } = description;
    await this.plugins.get(id)?.close();
    const plugin = new HostedPlugin(newRecord(description, place), this.context);
    await plugin.load();
    plugin.save();
    this.plugins.set(id, plugin);
    this.changes.notify(id);
    return plugin.row;
  }

  private refuseClash(wanted: DescribedFolder): void {
    const shortcutsOf = (description: DescribedFolder | null): string[] =>
      description?.sidecar?.ui_contributions.flatMap(({ shortcut }) => shortcut ?? []) ?? [];
    for (const { record, description, isOnOffer } of this.plugins.values()) {
      const taken = shortcutsOf(description).find((shortcut) => shortcutsOf(wanted).includes(shortcut));
      if (taken === undefined || record.id === wanted.id || isOnOffer) continue;
      throw new Refusal(
        "CONFLICT",
        `${wanted.name} declares the shortcut ${taken}, which ${record.name} has already. Remove that plugin, or change the shortcut in one manifest.`,
      );
    }
  }

  private change(id: string, work: (plugin: HostedPlugin) => Promise<void>): Promise<Plugin> {
    return this.inTurn(id, async () => {
      const plugin = this.require(id);
      const retreat = await this.settle(plugin, () => work(plugin).then(() => finishTrial(plugin)));
      if (retreat) throw new Refusal("PRECONDITION_FAILED", retreat);
      return plugin.row;
    });
  }

  /** However `work` ends, stores the record and erases the copies and snapshots that it no longer names. */
  private async settle<Result>(
    plugin: HostedPlugin,
    work: () => Promise<Result>,
    ...added: string[]
  ): Promise<Result> {
    const copies = [...copiesOf(plugin.record), ...added];
    try {
      return await work();
    } finally {
      plugin.save();
      this.changes.notify(plugin.record.id);
      for (const hash of copies)
        if (!copiesOf(plugin.record).includes(hash)) await this.packages.remove(hash);
      await plugin.snapshots.keepOnly(versionsOf(plugin.record).map(({ snapshot }) => snapshot));
    }
  }

  private inTurn<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    return this.perPlugin.run(id, () => {
      if (this.closed) throw new Refusal("CONFLICT", "Trestle is stopping.");
      return work();
    });
  }
}

const copiesOf = (record: PluginRecord): string[] =>
  record.linked ? [] : versionsOf(record).map(({ location }) => location);

function refuseTaken({ id, linked, location }: PluginRecord): never {
  const other =
    location === BUNDLED ? "a plugin that comes with Trestle. Turn off" : "an installed plugin. Remove";
  const holder = linked ? `a plugin linked from ${location}. Unlink` : other;
  throw new Refusal("CONFLICT", `The id "${id}" belongs to ${holder} that one first.`);
}
