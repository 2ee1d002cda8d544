import { setTimeout as delay } from "node:timers/promises";
import type * as acp from "@agentclientprotocol/sdk";
import type { Launch } from "../../driver.ts";
import type { Controls } from "./controls.ts";
import { SessionState } from "./responses.ts";
import { ToolCalls } from "./tool-calls.ts";
import { blockText } from "./tool-output.ts";

const REPLAY_SILENCE_MS = 200;
// Gemini reports a change of mode as a message of this form.
const MODE_MESSAGE = /^\[MODE_UPDATE\] (\w+)$/;

/** Turns what an ACP agent reports into what a listener hears. */
export class Updates {
  /** Null outside a turn, when an agent only replays history that the transcript has already. */
  private tools: ToolCalls | null = null;
  private count = 0;
  private readonly warnings = new Set<string>();

  constructor(
    private readonly launch: Launch,
    private readonly controls: Controls,
  ) {}

  get commandRunning(): boolean {
    return this.tools?.commandRunning ?? false;
  }

  beginTurn(): void {
    this.tools = new ToolCalls(this.launch.thread.cwd);
  }

  endTurn(): void {
    this.tools = null;
  }

  /** Gemini goes on replaying a loaded conversation after it has answered, and marks no end to it. */
  async replayEnded(): Promise<void> {
    let seen: number;
    do {
      seen = this.count;
      await delay(REPLAY_SILENCE_MS);
    } while (seen !== this.count);
  }

  apply(update: acp.SessionUpdate): void {
    const { listener } = this.launch;
    const { tools } = this;
    this.count++;
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const kind = update.sessionUpdate === "agent_message_chunk" ? "agent" : "thought";
        const text = blockText(update.content);
        const mode = MODE_MESSAGE.exec(text)?.[1];
        if (mode) this.controls.modeChanged(mode);
        else if (tools) listener.text(kind, text, update.messageId ?? null);
        break;
      }
      case "tool_call":
      case "tool_call_update":
        if (tools) listener.tool(update.toolCallId, tools.update(update));
        break;
      case "plan":
        if (tools) listener.plan(update.entries.map(({ content, status }) => ({ text: content, status })));
        break;
      case "notice":
        this.notice(update);
        break;
      case "available_commands_update":
        this.controls.setCommands(
          update.availableCommands.map(({ name, description, input }) => ({
            name,
            description,
            hint: input?.hint ?? null,
          })),
        );
        break;
      case "current_mode_update":
        this.controls.modeChanged(update.currentModeId);
        break;
      case "config_option_update":
        this.controls.adopt(SessionState.parse(update));
        break;
      case "usage_update": {
        const cost = update.cost ? { amount: update.cost.amount, currency: update.cost.currency } : null;
        listener.usage({ usedTokens: update.used, sizeTokens: update.size, cost });
        break;
      }
    }
  }

  async askPermission({
    toolCall,
    options,
  }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    // The library may start this handler ahead of the updates that the agent sent just before it.
    await new Promise(setImmediate);
    const choices = options.map(({ optionId, name, kind }) => ({ id: optionId, label: name, kind }));
    const call = this.tools?.update(toolCall);
    const optionId = call ? await this.launch.listener.approval(toolCall.toolCallId, call, choices) : null;
    return { outcome: optionId === null ? { outcome: "cancelled" } : { outcome: "selected", optionId } };
  }

  private notice({ severity, title, description }: acp.Notice): void {
    const level = severity === "warning" || severity === "error" ? severity : "info";
    const text = description ? `${title}\n${description}` : title;
    if (level === "warning") {
      // Codex repeats its warnings at every turn.
      if (this.warnings.has(text)) return;
      this.warnings.add(text);
    }
    this.launch.listener.notice({ level, text });
  }
}
