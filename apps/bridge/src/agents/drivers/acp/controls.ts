import { RequestError } from "@agentclientprotocol/sdk";
import type { ChoiceList, SlashCommand } from "@trestle/protocol/provider";
import type { Mode } from "@trestle/protocol/thread";
import type { AgentListener, AgentSettings } from "../../driver.ts";
import { type ConfigOptions, SessionState } from "./responses.ts";

// Agents' own names for our modes, best first. A stricter mode is always a safe stand-in, because the bridge
// answers the extra requests itself.
const ASKING_MODES = ["default", "read-only", "ask", "build"];
const EDITING_MODES = ["acceptEdits", "autoEdit", "workspace-write", ...ASKING_MODES];
const AGENT_MODES: Record<Mode, string[]> = {
  "approval-required": ASKING_MODES,
  "auto-accept-edits": EDITING_MODES,
  "full-access": ["bypassPermissions", "yolo", "agent-full-access", ...EDITING_MODES],
};
const PLAN_MODE = "plan";
const UNTRUSTED_FOLDER =
  "The agent does not trust this folder, so it loads no tools from Trestle or its plugins. Run the agent in a terminal there and trust the folder, then archive and restore this thread.";

interface Selector extends ChoiceList {
  select(id: string): Promise<unknown>;
}

type Category = "mode" | "model" | "thought_level";

/** An agent's mode, model, effort and commands: what it offers, and how to set each. */
export class Controls {
  /** Plan is on, and the agent has no mode for it. */
  planByPrompt = false;
  private readonly selectors = new Map<Category, Selector>();
  private commands: SlashCommand[] = [];
  private applying: Promise<unknown> = Promise.resolve();
  private requestedMode: string | undefined;
  private readonly warnings = new Set<string>();
  private readonly unreportedWarnings: string[] = [];

  constructor(
    private readonly request: (method: string, params: object) => Promise<unknown>,
    private readonly listener: AgentListener,
  ) {}

  adopt({ modes, models, configOptions }: SessionState): void {
    if (modes) {
      this.selectors.set("mode", {
        current: modes.currentModeId,
        choices: modes.availableModes.map(({ id, name }) => ({ id, label: name, description: null })),
        select: (modeId) => this.request("session/set_mode", { modeId }),
      });
    }
    if (models) {
      this.selectors.set("model", {
        current: models.currentModelId,
        choices: models.availableModels.map(({ modelId, name, description }) => ({
          id: modelId,
          label: name,
          description,
        })),
        select: (modelId) => this.request("session/set_model", { modelId }),
      });
    }
    if (configOptions) this.adoptOptions(configOptions);
    this.announce();
  }

  setCommands(commands: SlashCommand[]): void {
    this.commands = commands;
    this.announce();
  }

  /** An agent leaves plan mode by itself once the user accepts its plan. */
  modeChanged(id: string): void {
    const mode = this.selectors.get("mode");
    if (!mode) return;
    const leftPlan = mode.current === PLAN_MODE && this.requestedMode === PLAN_MODE && id !== PLAN_MODE;
    mode.current = id;
    if (leftPlan) this.listener.leftPlanMode();
  }

  apply(settings: AgentSettings): Promise<void> {
    const applied = this.applying.then(async () => {
      await this.applyMode(settings);
      // The model comes first, since it decides which efforts there are.
      await this.applyChoice("model", settings.model);
      await this.applyChoice("thought_level", settings.effort);
    });
    this.applying = applied.catch(() => {});
    return applied;
  }

  /** Settings also change between turns, when a notice would go unheard, so warnings wait for this call. */
  reportWarnings(): void {
    for (const text of this.unreportedWarnings.splice(0)) this.listener.notice({ level: "warning", text });
  }

  private adoptOptions(options: ConfigOptions): void {
    // A model with no efforts says so by leaving the option out.
    this.selectors.delete("thought_level");
    for (const category of ["mode", "model", "thought_level"] as const) {
      const option = options.find((candidate) => candidate.category === category);
      if (!option) continue;
      if (category === "mode") this.modeChanged(option.currentValue);
      const select = async (value: string): Promise<void> => {
        this.adopt(
          SessionState.parse(await this.request("session/set_config_option", { configId: option.id, value })),
        );
      };
      this.selectors.set(category, { current: option.currentValue, choices: option.options, select });
    }
  }

  /** Some agents start in a mode that approves by itself, so a mode that cannot be set fails the turn. */
  private async applyMode({ mode, plan }: AgentSettings): Promise<void> {
    const selector = this.selectors.get("mode");
    const wanted = plan ? [PLAN_MODE, ...ASKING_MODES] : AGENT_MODES[mode];
    const offered = wanted.filter((id) => selector?.choices.some((choice) => choice.id === id));
    this.requestedMode = undefined;
    for (const id of offered) {
      try {
        await this.select("mode", id);
        this.requestedMode = id;
        break;
      } catch (error) {
        if (!(error instanceof RequestError) || id === offered.at(-1)) throw error;
        // Gemini refuses its freer modes there. It is the only sign that it has left out our MCP server too.
        if (JSON.stringify(error.data ?? "").includes("untrusted folder")) this.warnOnce(UNTRUSTED_FOLDER);
      }
    }
    this.planByPrompt = plan && this.requestedMode !== PLAN_MODE;
    if (selector && offered.length === 0 && mode !== "full-access") {
      this.warnOnce(
        `This agent has no mode that Trestle knows to ask first. It runs in its own "${selector.current}" mode.`,
      );
    }
  }

  private async applyChoice(category: Category, id: string | null): Promise<void> {
    const selector = this.selectors.get(category);
    if (id === null || !selector) return;
    if (selector.choices.some((choice) => choice.id === id)) await this.select(category, id);
    else if (category === "model")
      this.warnOnce(`The agent does not offer the model "${id}", and uses "${selector.current}".`);
  }

  private async select(category: Category, id: string): Promise<void> {
    const selector = this.selectors.get(category);
    if (!selector || selector.current === id) return;
    await selector.select(id);
    selector.current = id;
    this.announce();
  }

  private warnOnce(text: string): void {
    if (!this.warnings.has(text)) this.unreportedWarnings.push(text);
    this.warnings.add(text);
  }

  private announce(): void {
    const list = (category: Category): ChoiceList => {
      const { current = null, choices = [] } = this.selectors.get(category) ?? {};
      return { current, choices };
    };
    this.listener.offer({ models: list("model"), efforts: list("thought_level"), commands: this.commands });
  }
}
