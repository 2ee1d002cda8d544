import { rmSync } from "node:fs";
import { delimiter, join } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import type { AgentOffer, ProviderEntry, ProviderInfo } from "@trestle/protocol/provider";
import { Refusal } from "@trestle/protocol/refusal";
import { SHELL_PROVIDER } from "@trestle/protocol/shell-provider";
import { Changes } from "@trestle/system/changes";
import { expandHome } from "@trestle/system/files";
import type { HomePaths } from "@trestle/system/home";
import which from "which";
import { z } from "zod";
import type { Config } from "../../platform/config.ts";
import { forgetLoginVariables } from "../../platform/login-environment.ts";
import { SecretFile } from "../../platform/secret-file.ts";
import type { SearchPath } from "../../runtime/search-path.ts";
import type { ThreadVariables } from "../../runtime/variables.ts";
import { AgentFailure } from "../driver.ts";
import type { Definition } from "./definition.ts";
import type { OfferStore } from "./offer-store.ts";
import type { PluginProviders } from "./plugin-providers.ts";
import { defineProviders } from "./presets.ts";
import { programOf } from "./terminal-command.ts";

const AgentKeys = z.record(z.string(), z.record(z.string(), z.string())).default({});

export type Provider = Pick<ProviderInfo, "key" | "label" | "kind">;

/** A provider's program, as it is found on this machine. */
export interface ProviderCommand {
  definition: Definition;
  program: string;
  /** What any program of the user's gets. `env` is laid over it. */
  inherited: NodeJS.ProcessEnv;
  env: NodeJS.ProcessEnv;
}

/** The ways to run an agent: the presets, the user's own, and those that plugins declare. */
export class Providers {
  readonly changes = new Changes();
  private readonly signedOut = new Set<string>();
  /** By provider, the variables that hold a key which its agent does not keep itself. */
  private readonly keys: SecretFile<Record<string, Record<string, string> | undefined>>;

  constructor(
    private readonly config: Config,
    private readonly offers: OfferStore,
    private readonly paths: HomePaths,
    private readonly pluginProviders: PluginProviders,
    private readonly searchPath: SearchPath,
    private readonly variables: ThreadVariables,
  ) {
    this.keys = new SecretFile(join(paths.secrets, "agent-keys.json"), AgentKeys);
    pluginProviders.changes.listen(() => this.changes.notify());
  }

  async list(): Promise<ProviderInfo[]> {
    const commands = await Promise.all(this.definitions().map((definition) => this.describe(definition)));
    const infos = [...commands, ...this.pluginProviders.list()];
    const preferred = infos.find(({ key }) => key === this.config.current.default_provider);
    const chosen = preferred ?? infos.find(({ key, available }) => available && key !== SHELL_PROVIDER);
    return infos.map((info) => ({ ...info, isDefault: info === chosen }));
  }

  async defaultKey(): Promise<string> {
    const chosen = (await this.list()).find(({ isDefault }) => isDefault);
    if (chosen) return chosen.key;
    throw new Refusal(
      "PRECONDITION_FAILED",
      "No agent is installed. Settings → Providers shows how to add one.",
    );
  }

  require(key: string): Provider {
    return this.pluginProviders.require(key) ?? this.requireDefinition(key);
  }

  async awaitPlugin(key: string, signal: AbortSignal): Promise<void> {
    await this.pluginProviders.ownerOf(key)?.started(signal);
  }

  /** Whether the plugin that registered it has stopped, or has taken it back. */
  isWithdrawn(key: string): boolean {
    const isDefined = (): boolean => this.definitions().some((definition) => definition.key === key);
    const owner = this.pluginProviders.ownerOf(key);
    return /^[^:]+_/.test(key) && owner?.supervisor.state !== "starting" && !isDefined();
  }

  /** `env` is laid over the provider's own variables. */
  async commandOf(key: string, env: NodeJS.ProcessEnv): Promise<ProviderCommand> {
    const definition = this.requireDefinition(key);
    const { program, path } = await this.locate(definition);
    if (program === null) throw this.explainMissing(definition, path);
    return {
      definition,
      program,
      inherited: await this.searchPath.environment(),
      env: { ...definition.env, ...this.keys.read()[key], ...env, PATH: this.variables.withLauncher(path) },
    };
  }

  warnings(): string[] {
    const wanted = this.config.current.default_provider;
    if (
      !wanted ||
      wanted.includes(":") ||
      this.pluginProviders.ownerOf(wanted) ||
      this.definitions().some(({ key }) => key === wanted)
    )
      return [];
    const fix = '"trestle provider list" shows the keys.';
    return [`${this.config.path}: the default_provider ${JSON.stringify(wanted)} does not exist. ${fix}`];
  }

  /** Takes in what the user has changed outside Trestle: the config file, the shell's profile, a sign-in. */
  refresh(): void {
    this.config.reload();
    forgetLoginVariables();
    this.signedOut.clear();
    this.changes.notify();
  }

  async add(key: string, entry: ProviderEntry): Promise<ProviderInfo> {
    this.config.edit(["providers", key], entry);
    this.changes.notify();
    return this.describe(this.requireDefinition(key));
  }

  remove(key: string): void {
    if (!this.requireDefinition(key).custom) {
      throw new Refusal("BAD_REQUEST", `"${key}" is built in. Only providers that you added can be removed.`);
    }
    this.config.edit(["providers", key], undefined);
    this.keepKey(key, undefined);
    rmSync(join(this.paths.agents, key), { recursive: true, force: true });
    this.changes.notify();
  }

  setDefault(key: string): void {
    this.require(key);
    this.config.edit(["default_provider"], key);
    this.changes.notify();
  }

  lastOffer(key: string): AgentOffer | null {
    return this.offers.find(key);
  }

  rememberOffer(key: string, offer: AgentOffer): void {
    this.offers.save(key, offer);
    this.changes.notify();
  }

  keepKey(key: string, variables: Record<string, string> | undefined): void {
    const keys = this.keys.read();
    if (variables || keys[key]) this.keys.write({ ...keys, [key]: variables });
  }

  noteSignIn(key: string, signedIn: boolean): void {
    if (signedIn !== this.signedOut.has(key)) return;
    if (signedIn) this.signedOut.delete(key);
    else this.signedOut.add(key);
    this.changes.notify();
  }

  private definitions(): Definition[] {
    const own = defineProviders(this.config.current.providers);
    return [
      ...own,
      ...this.pluginProviders.definitions().filter(({ key }) => own.every((each) => each.key !== key)),
    ];
  }

  private requireDefinition(key: string): Definition {
    const definitions = this.definitions();
    const definition = definitions.find((candidate) => candidate.key === key);
    if (definition) return definition;
    // Says so if its plugin is off.
    this.pluginProviders.ownerOf(key)?.whileRunning();
    const keys = [...definitions, ...this.pluginProviders.list()].map((one) => one.key).join(", ");
    throw new Refusal(
      "NOT_FOUND",
      `There is no provider "${key}". Add it in Settings → Providers, or use one of: ${keys}.`,
    );
  }

  private async locate(definition: Definition): Promise<{ program: string | null; path: string }> {
    const path = definition.env?.PATH ?? (await this.searchPath.value());
    return { path, program: await which(expandHome(programOf(definition)), { path, nothrow: true }) };
  }

  private async describe(definition: Definition): Promise<ProviderInfo> {
    const { key, label, kind, custom, command, args = [], install, signIn } = definition;
    const { program } = await this.locate(definition);
    return {
      key,
      label,
      kind,
      available: program !== null,
      custom,
      isDefault: false,
      commandLine: kind === "terminal" && !definition.args ? splitCommandLine(command) : [command, ...args],
      foundAt: program,
      install: install ?? null,
      installable: definition.npmPackage !== undefined,
      signIn: signIn ?? null,
      signedOut: this.signedOut.has(key),
      offer: this.lastOffer(key),
    };
  }

  private explainMissing(definition: Definition, path: string): AgentFailure {
    const { label, install } = definition;
    const command = programOf(definition);
    const fix = install
      ? `Install it ${definition.npmPackage ? "here or " : ""}with this command`
      : "Install it, or correct its command in Settings → Providers";
    const places = command.includes("/") ? [command] : path.split(delimiter);
    const advice = {
      text: `${label} is not installed: "${command}" was not found. ${fix}, then try again. Your message is kept.`,
      command: install,
      remedy: definition.npmPackage ? ("install" as const) : undefined,
      detail: `Looked in:\n${places.join("\n")}\n\nIf it is somewhere else, add that folder to "extra_path_dirs" in ${this.config.path}.`,
    };
    return new AgentFailure({ reason: "missing", advice });
  }
}
