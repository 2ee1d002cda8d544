import { createHash } from "node:crypto";
import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import type { InstallPlan, InstallSource, RegistryAgent } from "@trestle/protocol/agent-setup";
import type { ProviderInfo } from "@trestle/protocol/provider";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { isInside } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import { PRESETS } from "../../agents/providers/presets.ts";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Config } from "../../platform/config.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { describeSteps, installFrom } from "./distributions.ts";
import { type Distribution, fetchRegistry, type RegistryEntry } from "./registry.ts";

/** Installs agents into the home folder, and adds them as providers. */
export class AgentInstalls {
  readonly changes = new Changes();
  /** The latest line of each install that is under way, by provider. */
  readonly progress = new Map<string, string>();
  private entries: RegistryEntry[] | undefined;

  constructor(
    private readonly config: Config,
    private readonly paths: HomePaths,
    private readonly programs: UserPrograms,
    private readonly providers: Providers,
  ) {}

  async registry(): Promise<RegistryAgent[]> {
    this.entries = await fetchRegistry(this.config.current.agent_registry);
    return this.entries.map(({ distribution, ...agent }) => ({ ...agent, supported: distribution !== null }));
  }

  async plan(source: InstallSource): Promise<InstallPlan> {
    return this.planFor(await this.resolve(source));
  }

  /** A failure leaves the provider as it was. */
  async install(source: InstallSource, consent: string): Promise<ProviderInfo> {
    const wanted = await this.resolve(source);
    const { key, label, folder: parent, fingerprint } = this.planFor(wanted);
    if (consent !== fingerprint)
      throw new Refusal("CONFLICT", "What would be installed has changed. Look at it again.");
    if (this.progress.has(key)) throw new Refusal("CONFLICT", `${label} is being installed already.`);
    const onProgress = (line: string): void => {
      if (this.progress.get(key) === line) return;
      this.progress.set(key, line.slice(0, 200));
      this.changes.notify();
    };
    onProgress("Starting");
    const earlier = this.config.current.providers[key];
    try {
      await mkdir(parent, { recursive: true });
      const folder = await mkdtemp(join(parent, "files-"));
      const installed = await installFrom(wanted.from, { folder, programs: this.programs, onProgress });
      const env = earlier?.env ? { ...installed.env, ...earlier.env } : installed.env;
      return await this.providers.add(key, {
        kind: "acp",
        label: earlier?.label ?? label,
        ...installed,
        env,
      });
    } catch (error) {
      throw new Refusal("PRECONDITION_FAILED", `${label} was not installed. ${messageOf(error)}`);
    } finally {
      // The earlier files stay until the next install, since an agent may be running from them.
      await keepOnly(parent, [earlier?.command, this.config.current.providers[key]?.command]).finally(() =>
        this.progress.delete(key),
      );
      this.changes.notify();
    }
  }

  private planFor({ key, label, from }: Wanted): InstallPlan {
    const fingerprint = createHash("sha256")
      .update(JSON.stringify([key, from]))
      .digest("hex");
    const replaces = Object.hasOwn(this.config.current.providers, key);
    return {
      key,
      label,
      folder: join(this.paths.agents, key),
      steps: describeSteps(from),
      replaces,
      fingerprint,
    };
  }

  private async resolve(source: InstallSource): Promise<Wanted> {
    if ("preset" in source) {
      const { label = "", npmPackage, command, args = [] } = PRESETS[source.preset] ?? {};
      if (!npmPackage)
        throw new Refusal(
          "NOT_FOUND",
          `Trestle can install these presets: ${Object.keys(PRESETS).join(", ")}.`,
        );
      return { key: source.preset, label, from: { kind: "npm", package: npmPackage, bin: command, args } };
    }
    if (!this.entries) await this.registry();
    const entry = this.entries?.find(({ id }) => id === source.registry);
    if (!entry) throw new Refusal("NOT_FOUND", `The registry has no agent "${source.registry}".`);
    if (!entry.distribution) throw new Refusal("BAD_REQUEST", `${entry.name} has no build for this machine.`);
    return { key: entry.id, label: entry.name, from: entry.distribution };
  }
}

interface Wanted {
  key: string;
  label: string;
  from: Distribution;
}

async function keepOnly(parent: string, programs: (string | undefined)[]): Promise<void> {
  for (const name of await readdir(parent)) {
    const folder = join(parent, name);
    if (!programs.some((program) => program && isInside(folder, program)))
      await rm(folder, { recursive: true, force: true });
  }
}
