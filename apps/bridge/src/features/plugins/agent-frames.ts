import { randomUUID } from "node:crypto";
import { AgentRefusal } from "@trestle/protocol/plugin-agent";
import type { PluginDriver } from "../../agents/drivers/plugin/driver.ts";
import type { Handoffs } from "../../agents/drivers/plugin/handoffs.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { TurnRunner } from "../../agents/turns/runner.ts";
import type { Threads } from "../../records/threads/threads.ts";

/** What the frame of a plugin's agent can ask for. Each call resolves once the plugin has answered. */
export class AgentFrameControls {
  constructor(
    private readonly conversations: Conversations,
    private readonly driver: PluginDriver,
    private readonly handoffs: Handoffs,
    private readonly threads: Threads,
  ) {
    handoffs.returned.listen((threadId) => {
      const runner = conversations.runnerOf(threadId);
      void runner.inOrder(() => driver.handBack(threadId));
      runner.advance();
    });
  }

  /** For a page that is about to show the frame. */
  open(threadId: string): Promise<void> {
    const runner = this.runnerOf(threadId);
    // What kept the agent from starting may have been put right.
    const mayRetry = this.threads.require(threadId).halt === "failed" && !runner.slot.running;
    if (mayRetry) this.conversations.clearHalt(threadId);
    return runner.withAgent(async () => {});
  }

  /** The frame keeps the text until this resolves. */
  async send(threadId: string, text: string): Promise<void> {
    const runner = this.runnerOf(threadId);
    if (text.trim() === "") throw new AgentRefusal("plugin_error", "The message is empty.");
    const message = { id: randomUUID(), text, attachments: [] };
    this.conversations.admit(this.threads.require(threadId), message);
    this.conversations.clearHalt(threadId);
    await runner.deliverNow(message);
  }

  async interrupt(threadId: string): Promise<void> {
    const runner = this.runnerOf(threadId);
    await runner.withAgent(async () => {});
    await runner.stop();
  }

  handOff(threadId: string): Promise<void> {
    return this.runnerOf(threadId).withAgent(() => this.driver.handOff(threadId));
  }

  async handBack(threadId: string): Promise<void> {
    await this.handoffs.close(threadId);
    await this.runnerOf(threadId).inOrder(async () => {});
  }

  private runnerOf(threadId: string): TurnRunner {
    if (this.threads.require(threadId).kind === "plugin") return this.conversations.runnerOf(threadId);
    throw new AgentRefusal("unsupported", "This thread's agent is not a plugin's.");
  }
}
