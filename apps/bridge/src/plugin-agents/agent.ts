import type { ProviderSessions, Session } from "@trestle/plugin-host/sidecar/provider-sessions";
import { AgentRefusal } from "@trestle/protocol/plugin-agent";
import type { Agent, Autonomous, Prompt, TurnResult } from "../providers/provider.ts";

/** The format has no attachments, so the agent is told where they are. */
export const promptText = ({ text, attachments }: Prompt): string =>
  [text, ...attachments.map(({ path }) => path)].filter(Boolean).join("\n");

interface Options {
  sessions: ProviderSessions;
  session: Session;
  canHandOff: boolean;
  /** The prompt that it was started with. */
  opening: string | null;
}

/** A thread's agent inside a plugin's sidecar, for as long as that process drives it. */
export class PluginAgent implements Agent, Autonomous {
  readonly conversation = "plugin";
  readonly resumed = true;
  readonly autonomous = this;
  readonly ended: Promise<void>;
  private opening: string | null;
  private end = (): void => {};

  constructor(private readonly use: Options) {
    const { life } = use.sessions;
    this.opening = use.opening;
    this.ended = new Promise((resolve) => {
      this.end = () => {
        life.removeEventListener("abort", this.end);
        use.sessions.letGo(use.session);
        resolve();
      };
    });
    if (life.aborted) this.end();
    else life.addEventListener("abort", this.end);
  }

  /** The format gives it its mode only as it starts or resumes. */
  async configure(): Promise<void> {}

  async prompt(prompt: Prompt): Promise<TurnResult> {
    const text = promptText(prompt);
    const given = text === this.opening;
    this.opening = null;
    if (!given) await this.use.sessions.send(this.use.session, text);
    return { cancelled: false };
  }

  interrupt(): Promise<void> {
    return this.use.sessions.interrupt(this.use.session);
  }

  cancel(): void {
    this.interrupt().catch(() => {});
  }

  async handOff(): Promise<string[]> {
    if (!this.use.canHandOff)
      throw new AgentRefusal("unsupported", "This agent cannot continue in a terminal.");
    return this.use.sessions.handoff(this.use.session);
  }

  handBack(): Promise<void> {
    return this.use.sessions.handback(this.use.session);
  }

  /** The plugin hears only of a thread that ends, through `Providers.release`. */
  async stop(): Promise<void> {
    this.end();
  }
}
