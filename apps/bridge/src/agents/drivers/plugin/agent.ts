import type { DrivenThread, PluginAgents } from "@trestle/plugin-host/model/plugin-agents";
import { AgentRefusal, type AgentStatus, type DeclaredProvider } from "@trestle/protocol/plugin-agent";
import { type Agent, type AgentListener, cutOff, type Prompt } from "../../driver.ts";

/** An agent takes a message before it says that it is busy. Whoever waits for its turn must not see that gap. */
const BUSY_EXPECTED_MS = 1500;

/** The format has no attachments, so the agent is told where they are. */
export const promptText = ({ text, attachments }: Prompt): string =>
  [text, ...attachments.map(({ path }) => path)].filter(Boolean).join("\n");

/** A thread's agent inside a plugin's sidecar, for as long as that process drives it. */
export class PluginAgent implements Agent {
  readonly conversation = "plugin";
  readonly resumed = true;
  readonly ended: Promise<void>;
  /** The prompt that it was started with. */
  private opening: string | null = null;
  private status: AgentStatus = "idle";
  /** It has been sent a prompt, and has shown no sign of working on it yet. */
  private owesWork = false;
  private patience: NodeJS.Timeout | undefined;
  private gone = false;
  private end = (): void => {};

  constructor(
    private readonly agents: PluginAgents,
    private readonly thread: DrivenThread,
    readonly declared: DeclaredProvider,
    private readonly listener: AgentListener,
  ) {
    const onDeath = (): void => this.end();
    this.ended = new Promise((resolve) => {
      this.end = () => {
        if (this.gone) return;
        this.gone = true;
        clearTimeout(this.patience);
        agents.life.removeEventListener("abort", onDeath);
        agents.letGo(thread);
        resolve();
        listener.activity({ working: false, end: cutOff("the agent's plugin stopped") });
      };
    });
    agents.life.addEventListener("abort", onDeath);
  }

  async open(isNew: boolean, opening: Prompt | null, signal: AbortSignal): Promise<void> {
    const { agents, thread } = this;
    this.opening = isNew && opening ? promptText(opening) : null;
    this.owesWork = this.opening !== null;
    try {
      await (isNew ? agents.start(thread, this.opening, signal) : agents.resume(thread, signal));
    } catch (error) {
      this.end();
      throw error;
    }
  }

  hear(status: AgentStatus): void {
    this.status = status;
    if (status !== "idle") this.owesWork = false;
    this.report();
  }

  accepts(): boolean {
    return !this.thread.handedOff();
  }

  async prompt(prompt: Prompt): Promise<void> {
    const text = promptText(prompt);
    const given = text === this.opening;
    this.opening = null;
    clearTimeout(this.patience);
    this.owesWork ||= !given;
    this.report();
    try {
      if (!given) await this.agents.send(this.thread, text);
    } catch (error) {
      this.expectNoWork();
      throw error;
    }
    // One that is busy has put the prompt in its own queue, and stays busy until it has answered it.
    if (this.status === "busy") this.owesWork = false;
    if (this.owesWork) this.patience = setTimeout(() => this.expectNoWork(), BUSY_EXPECTED_MS).unref();
  }

  cancel(): Promise<void> {
    return this.agents.interrupt(this.thread);
  }

  /** It stops driving the conversation, and gives the command that continues it in a terminal. */
  async handOff(): Promise<string[]> {
    if (!this.declared.supports.includes("handoff"))
      throw new AgentRefusal("unsupported", "This agent cannot continue in a terminal.");
    return this.agents.handoff(this.thread);
  }

  handBack(): Promise<void> {
    return this.agents.handback(this.thread);
  }

  /** The plugin hears only of a thread that ends, through the driver's `release`. */
  async stop(): Promise<void> {
    this.end();
  }

  private expectNoWork(): void {
    this.owesWork = false;
    this.report();
  }

  private report(): void {
    if (this.gone) return;
    const { status } = this;
    const working = status === "busy" || this.owesWork;
    this.listener.activity({
      working,
      calling: !working && status === "needs_attention",
      exited: status === "exited",
    });
  }
}
