import { randomUUID } from "node:crypto";
import type { Plugin } from "@trestle/protocol/plugin";
import { Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Tool } from "./backend.ts";
import type { Description, Source } from "./description.ts";
import { describeFolder } from "./formats.ts";
import { HostedPlugin, type Surroundings } from "./hosted-plugin.ts";
import { Starts } from "./operations/starts.ts";
import { PackageStore } from "./packages/store.ts";
import { Uploads } from "./packages/uploads.ts";
import type { PluginRecord, Workbench } from "./workbench.ts";

/** Every plugin of one environment, of either format, and what the user can do to them. */
export class PluginHost {
  /** Carries the id of a plugin whose row or tools have changed. */
  readonly changes = new Changes<string>();
  readonly uploads: Uploads;
  private readonly plugins = new Map<string, HostedPlugin>();
  private readonly packages: PackageStore;
  private readonly perPlugin = new KeyedQueue();
  private readonly surroundings: Surroundings;
  private swept: Promise<void> = Promise.resolve();
  private closed = false;

  /** Lists the plugins, and reads and starts none. */
  constructor(
    private readonly workbench: Workbench,
    mayRun: boolean,
  ) {
    this.packages = new PackageStore(workbench.folder);
    this.uploads = new Uploads(this.packages);
    this.surroundings = {
      workbench,
      mayRun,
      packages: this.packages,
      starts: new Starts(workbench, (id) => this.plugins.get(id)),
      refuseClash: (description) => this.refuseClash(description),
      onChange: (id) => this.changes.notify(id),
      onEdit: (id) => this.reload(id).catch(workbench.reportError),
    };
    for (const record of workbench.records.list())
      this.plugins.set(record.id, new HostedPlugin(record, this.surroundings));
  }

  open(): void {
    const { reportError } = this.workbench;
    const hashes = [...this.plugins.values()].map(({ record }) => record.location);
    this.swept = this.packages.sweep(hashes).catch(reportError);
    for (const id of this.plugins.keys()) {
      this.change(id, async (plugin) => {
        await plugin.log.load();
        // A linked folder may have changed since the last run.
        await plugin.load(plugin.record.linked ? { revision: randomUUID() } : {});
      }).catch(reportError);
    }
    if (this.surroundings.mayRun) this.surroundings.starts.resume();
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

  /** Resolves once no plugin is starting, or the signal aborts. */
  async settled(signal: AbortSignal): Promise<void> {
    for (const { supervisor } of this.plugins.values()) await supervisor.settled(signal);
  }

  /** Resolves once the changes to a plugin that are under way have been made. */
  idle(id: string): Promise<void> {
    return this.perPlugin.run(id, async () => {});
  }

  /** A new plugin is added turned off. One that is installed already is updated, and keeps its switch. */
  async install(source: Source): Promise<Plugin> {
    await this.swept;
    return this.packages.stage(source, ({ hash, description }, commit) => {
      const existing = this.plugins.get(description.id);
      if (existing?.record.linked === false) existing.supervisor.abandonStart();
      return this.inTurn(description.id, async () => {
        const current = this.plugins.get(description.id);
        if (current && (current.record.linked || current.record.format !== description.format))
          refuseTaken(current.record);
        this.refuseClash(description);
        await commit();
        return current
          ? this.update(current, hash)
          : this.add(description, { linked: false, location: hash });
      });
    });
  }

  async link(folder: string): Promise<Plugin> {
    const description = await describeFolder({ root: folder, shownAs: folder });
    return this.inTurn(description.id, async () => {
      const current = this.plugins.get(description.id);
      if (current) refuseTaken(current.record);
      this.refuseClash(description);
      return this.add(description, { linked: true, location: folder });
    });
  }

  enable(id: string): Promise<Plugin> {
    return this.change(id, async (plugin) => {
      await plugin.supervisor.settled();
      if (plugin.supervisor.state === "running") return;
      plugin.save({ enabled: true, halted: null });
      await plugin.reload();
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

  /** Erases an installed plugin with its settings, secrets and data. Unlinks a linked one, and keeps all of those. */
  remove(id: string): Promise<void> {
    this.require(id).supervisor.abandonStart();
    return this.inTurn(id, async () => {
      const plugin = this.require(id);
      const { linked, location } = plugin.record;
      await plugin.close();
      if (!linked) await plugin.eraseData();
      this.workbench.records.remove(id);
      this.plugins.delete(id);
      this.changes.notify(id);
      if (!linked) await this.packages.remove(location);
    });
  }

  async close(): Promise<void> {
    this.closed = true;
    const starting = this.surroundings.starts.close();
    const closing = [...this.plugins].map(([id, plugin]) => {
      plugin.supervisor.retire();
      return this.perPlugin.run(id, () => plugin.close());
    });
    await Promise.all([starting, ...closing]);
    await this.perPlugin.drained();
  }

  private async add(
    { id, name, version, format }: Description,
    place: Pick<PluginRecord, "linked" | "location">,
  ): Promise<Plugin> {
    const record = {
      id,
      name,
      version,
      format,
      ...place,
      enabled: false,
      halted: null,
      revision: randomUUID(),
    };
    const plugin = new HostedPlugin(record, this.surroundings);
    await plugin.log.load();
    await plugin.load();
    plugin.save();
    this.plugins.set(id, plugin);
    this.changes.notify(id);
    return plugin.row;
  }

  /** The record names the new copy only once that has started, so a crash at any step leaves one whole version. */
  private async update(plugin: HostedPlugin, hash: string): Promise<Plugin> {
    const before = plugin.record;
    await plugin.reload({ location: hash });
    const { state, error, enabled, version } = plugin.row;
    const failed = enabled && this.surroundings.mayRun && state !== "running";
    if (failed) await plugin.load(before);
    plugin.save();
    if (hash !== before.location) await this.packages.remove(failed ? hash : before.location);
    if (!failed) return plugin.row;
    throw new Refusal(
      "PRECONDITION_FAILED",
      `${before.name} ${version} could not start, so ${before.version} is kept. ${error ?? "It was stopped while starting."}`,
    );
  }

  private refuseClash(wanted: Description): void {
    const shortcutsOf = (description: Description | null): string[] =>
      description?.sidecar?.ui_contributions.flatMap(({ shortcut }) => shortcut ?? []) ?? [];
    for (const { record, description } of this.plugins.values()) {
      const taken = shortcutsOf(description).find((shortcut) => shortcutsOf(wanted).includes(shortcut));
      if (taken === undefined || record.id === wanted.id) continue;
      throw new Refusal(
        "CONFLICT",
        `${wanted.name} declares the shortcut ${taken}, which ${record.name} has already. Remove that plugin, or change the shortcut in one manifest.`,
      );
    }
  }

  private change(id: string, work: (plugin: HostedPlugin) => Promise<void>): Promise<Plugin> {
    return this.inTurn(id, async () => {
      const plugin = this.require(id);
      await work(plugin);
      plugin.save();
      return plugin.row;
    });
  }

  private inTurn<Result>(id: string, work: () => Promise<Result>): Promise<Result> {
    return this.perPlugin.run(id, () => {
      if (this.closed) throw new Refusal("CONFLICT", "Trestle is stopping.");
      return work();
    });
  }
}

function refuseTaken({ id, linked, location }: PluginRecord): never {
  const holder = linked ? `a plugin linked from ${location}. Unlink` : "an installed plugin. Remove";
  throw new Refusal("CONFLICT", `The id "${id}" belongs to ${holder} that one first.`);
}
