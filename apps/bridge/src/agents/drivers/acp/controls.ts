import type { AgentOffer, ChoiceList } from "@trestle/protocol/provider";
import type { ThreadSettings } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { AgentSettings } from "../../driver.ts";
import { asksNothing } from "../../modes.ts";
import { SessionControls } from "./messages.ts";
import { FREE, meaningOf, modesFor, PLAN_MODE } from "./modes.ts";
import { AgentRefused, type Session } from "./session.ts";
import type { Control } from "./state.ts";

const UNTRUSTED_FOLDER =
  "The agent does not trust this folder, so it loads no tools from Trestle or its plugins. Run the agent in a terminal there and trust the folder, then archive and restore this thread.";

const ROLES = new Map<unknown, Control["role"]>([
  ["mode", "mode"],
  ["model", "model"],
  ["thought_level", "effort"],
]);

const offers = ({ current, choices }: Control, value: Control["current"]): boolean =>
  typeof current === "boolean" ? typeof value === "boolean" : choices.some(({ id }) => id === value);

/** Keeps an agent's settings and its thread's the same, whichever of the two changes. */
export class Controls {
  /** Plan is on, and the agent has no mode for it. */
  planByPrompt = false;
  private readonly steps = new KeyedQueue();
  /** What changes meanwhile follows from our own calls. */
  private applying = false;
  readonly unreportedWarnings = new Set<string>();

  constructor(private readonly session: Session) {}

  get offer(): AgentOffer {
    const { controls, commands } = this.session.state;
    const list = (role: Control["role"]): ChoiceList => {
      const control = this.find(role);
      return { current: control ? String(control.current) : null, choices: control?.choices ?? [] };
    };
    const options = controls.flatMap(({ role, setBy: _, ...option }) => (role === "other" ? option : []));
    return { models: list("model"), efforts: list("effort"), options, commands };
  }

  get asksNothing(): boolean {
    return FREE.includes(String(this.find("mode")?.current));
  }

  /** Takes in the settings that the agent lists. */
  adopt({ modes, models, configOptions }: SessionControls): void {
    const { state, dialect } = this.session;
    const before = state.controls;
    const older = before.filter(({ setBy }) => setBy !== "session/set_config_option");
    const label = { label: "", description: null };
    if (modes) {
      const choices = modes.availableModes.map(({ id, name }) => ({ id, label: name, description: null }));
      older.unshift({
        ...label,
        id: "mode",
        role: "mode",
        setBy: "session/set_mode",
        current: modes.currentModeId,
        choices,
      });
    }
    if (models) {
      const choices = models.availableModels.map(({ modelId, name, description }) => ({
        id: modelId,
        label: name,
        description,
      }));
      older.unshift({
        ...label,
        id: "model",
        role: "model",
        setBy: "session/set_model",
        current: models.currentModelId,
        choices,
      });
    }
    const options = configOptions?.map(
      ({ id, name, description, category, currentValue, options }): Control => {
        const role = id === dialect.planOption ? "plan" : (ROLES.get(category) ?? "other");
        return {
          id,
          role,
          description,
          label: name,
          setBy: "session/set_config_option",
          current: currentValue,
          choices: options,
        };
      },
    );
    const all = [...(options ?? before.filter((control) => !older.includes(control))), ...older];
    // Of two for one purpose, the option is the newer way.
    state.controls = all.filter(
      ({ role }, index) => role === "other" || all.findIndex((one) => one.role === role) === index,
    );
    for (const control of state.controls) {
      const previous = before.find(({ id }) => id === control.id);
      if (previous) this.changed(control, previous.current);
    }
  }

  modeChanged(id: string): void {
    const mode = this.find("mode");
    if (!mode) return;
    const previous = mode.current;
    mode.current = id;
    this.changed(mode, previous);
  }

  apply(settings: AgentSettings): Promise<void> {
    return this.steps.run("", async () => {
      this.applying = true;
      try {
        await this.applyMode(settings);
        // The model comes first, since it decides which efforts and options there are.
        await this.applyModel(settings.model);
        await this.select(this.find("effort"), settings.effort);
        for (const [id, value] of Object.entries(settings.options))
          await this.select(
            this.session.state.controls.find((one) => one.id === id && one.role === "other"),
            value,
          );
      } finally {
        this.applying = false;
      }
    });
  }

  /** They wait for a prompt, so that they show below the message that they concern. */
  reportWarnings(): void {
    for (const text of this.unreportedWarnings) this.session.warnOnce(text);
  }

  private find(role: Control["role"]): Control | undefined {
    return this.session.state.controls.find((control) => control.role === role);
  }

  private changed({ id, role, current }: Control, previous: Control["current"]): void {
    const { state, listener } = this.session;
    // Before its first prompt it only lists what it has. After a turn, it may still tell what that turn changed.
    if (current === previous || this.applying || state.lastMessage === null) return;
    const text = String(current);
    const changes: Record<Control["role"], ThreadSettings> = {
      mode: meaningOf(String(previous), text),
      plan: { plan: current === PLAN_MODE },
      model: { model: text },
      effort: { effort: text },
      other: { options: { [id]: current } },
    };
    // Full access is given in Trestle's own control, and nowhere else.
    listener.settings(changes[role], state.stretch.consented && changes[role].mode !== "full-access");
  }

  /** Some agents start in a mode that approves by itself, so a mode that cannot be set fails the turn. */
  private async applyMode(settings: AgentSettings): Promise<void> {
    const [mode, planOption] = [this.find("mode"), this.find("plan")];
    const offered = modesFor(settings, planOption !== undefined).filter((id) => mode && offers(mode, id));
    for (const id of offered) {
      try {
        await this.select(this.find("mode"), id);
        break;
      } catch (error) {
        if (!(error instanceof AgentRefused) || id === offered.at(-1)) throw error;
        // Gemini refuses its freer modes there. It is the only sign that it has left out our MCP server too.
        if (JSON.stringify(error.refusal).includes("untrusted folder"))
          this.unreportedWarnings.add(UNTRUSTED_FOLDER);
      }
    }
    await this.select(this.find("plan"), settings.plan ? PLAN_MODE : "default");
    this.planByPrompt = settings.plan && !planOption && this.find("mode")?.current !== PLAN_MODE;
    if (mode && offered.length === 0 && !asksNothing(settings.mode))
      this.unreportedWarnings.add(
        `This agent has no mode that Trestle knows to ask first. It runs in its own "${mode.current}" mode.`,
      );
  }

  private async applyModel(id: string | null): Promise<void> {
    const model = this.find("model");
    if (model && id !== null && id !== model.current && !offers(model, id))
      this.unreportedWarnings.add(`The agent does not offer the model "${id}", and uses "${model.current}".`);
    await this.select(model, id);
  }

  /** Does nothing for a value that the agent does not offer. */
  private async select(control: Control | undefined, value: Control["current"] | null): Promise<void> {
    if (!control || value === null || control.current === value || !offers(control, value)) return;
    const params = {
      "session/set_mode": { modeId: value },
      "session/set_model": { modelId: value },
      "session/set_config_option": {
        configId: control.id,
        value,
        ...(typeof value === "boolean" && { type: "boolean" }),
      },
    }[control.setBy];
    await this.session.call(control.setBy, params, (result) => {
      const current = this.session.state.controls.find(({ id }) => id === control.id);
      if (current) current.current = value;
      this.adopt(SessionControls.parse(result));
    });
  }
}
