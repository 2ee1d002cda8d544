import { delimiter } from "node:path";
import { splitCommandLine } from "@trestle/protocol/command-line";
import type { Ending } from "@trestle/protocol/plugin-agent";
import type { AgentOffer, ProviderEntry, ProviderInfo } from "@trestle/protocol/provider";
import { Refusal } from "@trestle/protocol/refusal";
import { SHELL_PROVIDER } from "@trestle/protocol/shell-provider";
import type { Thread } from "@trestle/protocol/thread";
import { Changes } from "@trestle/system/changes";
import { expandHome } from "@trestle/system/files";
import type { ProcessGroups } from "@trestle/system/process-groups";
import which from "which";
import type { Config } from "../home/config.ts";
import type { PluginProviders } from "../plugin-agents/providers.ts";
import { programOf } from "../terminal-agents/command.ts";
import type { TerminalAgents } from "../terminal-agents/service.ts";
import type { ThreadVariables } from "../workspace/variables.ts";
import type { OfferStore } from "./offer-store.ts";
import { type Definition, defineProviders } from "./presets.ts";
import { type Agent, AgentFailure, type Launch, type Prompt, type Provider } from "./provider.ts";
import type { SearchPath } from "./search-path.ts";

interface Dependencies {
  config: Config;
  offers: OfferStore;
  pluginProviders: PluginProviders;
  processes: ProcessGroups;
  searchPath: SearchPath;
  terminalAgents: TerminalAgents;
  variables: ThreadVariables;
}

export class Providers {
  readonly changes = new Changes();
  private readonly signedOut = new Set<string>();

  constructor(private readonly use: Dependencies) {
    use.pluginProviders.changes.listen(() => this.changes.notify());
  }

  async list(): Promise<ProviderInfo[]> {
    const commands = await Promise.all(this.definitions().map((definition) => this.describe(definition)));
    const infos = [...commands, ...this.use.pluginProviders.list()];
    const preferred = infos.find(({ key }) => key === this.use.config.current.default_provider);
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
    const ofPlugin = this.use.pluginProviders.require(key);
    if (ofPlugin) return ofPlugin;
    const definition = this.requireDefinition(key);
    const { label, kind } = definition;
    return { key, label, kind, start: (launch) => this.start(definition, launch) };
  }

  /** Throws for a prompt that this thread's agent could not take, before it is stored. */
  admit({ id, kind }: Pick<Thread, "id" | "kind">, prompt: Prompt): void {
    if (kind === "plugin") this.use.pluginProviders.admit(id, prompt);
  }

  /** Tells a provider that keeps something for each thread that this one has ended. */
  async release(thread: Thread, ending: Ending): Promise<void> {
    if (thread.kind === "plugin") await this.use.pluginProviders.release(thread, ending);
  }

  /** Takes in what the user has changed outside Trestle: the config file, the shell's profile, a sign-in. */
  refresh(): void {
    this.use.config.reload();
    this.use.searchPath.refresh();
    this.signedOut.clear();
    this.changes.notify();
  }

  async add(key: string, entry: ProviderEntry): Promise<ProviderInfo> {
    this.use.config.edit(["providers", key], entry);
    this.changes.notify();
    return this.describe(this.requireDefinition(key));
  }

  remove(key: string): void {
    if (!this.requireDefinition(key).custom) {
      throw new Refusal("BAD_REQUEST", `"${key}" is built in. Only providers that you added can be removed.`);
    }
    this.use.config.edit(["providers", key], undefined);
    this.changes.notify();
  }

  setDefault(key: string): void {
    this.require(key);
    this.use.config.edit(["default_provider"], key);
    this.changes.notify();
  }

  lastOffer(key: string): AgentOffer | null {
    return this.use.offers.find(key);
  }

  rememberOffer(key: string, offer: AgentOffer): void {
    this.use.offers.save(key, offer);
    this.changes.notify();
  }

  noteSignIn(key: string, signedIn: boolean): void {
    if (signedIn !== this.signedOut.has(key)) return;
    if (signedIn) this.signedOut.delete(key);
    else this.signedOut.add(key);
    this.changes.notify();
  }

  private definitions(): Definition[] {
    return defineProviders(this.use.config.current.providers);
  }

  private requireDefinition(key: string): Definition {
    const definitions = this.definitions();
    const definition = definitions.find((candidate) => candidate.key === key);
    if (definition) return definition;
    const keys = [...definitions, ...this.use.pluginProviders.list()].map((one) => one.key).join(", ");
    throw new Refusal(
      "NOT_FOUND",
      `There is no provider "${key}". Add it in Settings → Providers, or use one of: ${keys}.`,
    );
  }

  private async locate(definition: Definition): Promise<{ program: string | null; path: string }> {
    const path = definition.env?.PATH ?? (await this.use.searchPath.value());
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
      signIn: signIn ?? null,
      signedOut: this.signedOut.has(key),
      offer: this.lastOffer(key),
    };
  }

  private async start(definition: Definition, launch: Launch): Promise<Agent> {
    const { terminalAgents, variables } = this.use;
    const running = terminalAgents.adopt(launch);
    if (running) return running;
    const { program, path } = await this.locate(definition);
    if (program === null) throw this.explainMissing(definition, path);
    const own = { ...definition.env, ...launch.env, PATH: variables.withLauncher(path) };
    if (definition.kind === "terminal") return terminalAgents.start(definition, { ...launch, env: own });
    // The ACP library is large, and an idle bridge has no use for it.
    const { startAcpAgent } = await import("../acp/agent.ts");
    const env = { ...process.env, PWD: launch.cwd, ...own };
    const { args = [] } = definition;
    launch.signal.throwIfAborted();
    return startAcpAgent(
      this.use.processes.spawn(program, args, { cwd: launch.cwd, env }),
      definition,
      launch,
    );
  }

  private explainMissing(definition: Definition, path: string): AgentFailure {
    const { label, install } = definition;
    const command = programOf(definition);
    const fix = install
      ? "Install it with this command"
      : "Install it, or correct its command in Settings → Providers";
    const places = command.includes("/") ? [command] : path.split(delimiter);
    return new AgentFailure("missing", {
      text: `${label} is not installed: "${command}" was not found. ${fix}, then try again. Your message is kept.`,
      command: install,
      detail: `Looked in:\n${places.join("\n")}\n\nIf it is somewhere else, add that folder to "extra_path_dirs" in ${this.use.config.path}.`,
    });
  }
}
