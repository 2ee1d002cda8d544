import type { TurnHooks } from "@trestle/plugin-host/host/hooks/turn-hooks";
import type { Message, Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import type { Outgoing } from "../driver.ts";

/** What a plugin has said of a message that it keeps from the agent. */
export function verdictOn(message: Outgoing | undefined): (Notice & { isBlocked: boolean }) | undefined {
  const { by, kind, text } = message?.changes?.at(-1) ?? {};
  if (kind === "blocked")
    return { isBlocked: true, level: "warning", text: `${by} blocked the message: ${text}` };
  return kind === "answered" ? { isBlocked: false, level: "info", text: `${by}: ${text}` } : undefined;
}

/** Plugins' say in one thread's messages. The queue keeps what the user wrote, so an edit or a crash adds nothing twice. */
export class Screening {
  private latest: Outgoing | undefined;
  private running: AbortController | undefined;
  private instructions = "";

  constructor(
    private readonly hooks: TurnHooks,
    private readonly thread: () => Thread,
  ) {}

  /** Undefined for one that plugins have not seen as it is now. */
  resultFor(message: Message | undefined): Outgoing | undefined {
    if (!message) return undefined;
    const { id, text, changes } = this.latest ?? {};
    if (id === message.id && text === message.text) return { ...message, changes };
    return this.hooks.seesMessages ? undefined : message;
  }

  async run(message: Message | undefined): Promise<void> {
    if (!message || this.resultFor(message)) return;
    const { id: threadId, projectId, provider } = this.thread();
    this.running = new AbortController();
    const { signal } = this.running;
    const changes = await this.hooks.screen({ threadId, projectId, provider, text: message.text }, signal);
    if (!signal.aborted) this.latest = { ...message, changes: changes.length > 0 ? changes : undefined };
  }

  /** For a message that never went. Unless plugins had passed it, no recap may pass it on. */
  stopped(message: Message): Outgoing {
    const text = "It was stopped before plugins had seen it.";
    return this.resultFor(message) ?? { ...message, changes: [{ by: "Trestle", kind: "blocked", text }] };
  }

  abandon(): void {
    this.running?.abort();
  }

  /** Plugins' instructions, for an agent that has not had these. */
  takeInstructions(isNewConversation: boolean): (Notice & { detail: string }) | undefined {
    const all = this.hooks.instructionsFor(this.thread().projectId);
    const detail = all.map(({ text }) => text).join("\n\n");
    if (detail === "" || (detail === this.instructions && !isNewConversation)) return undefined;
    this.instructions = detail;
    const names = new Intl.ListFormat("en").format(new Set(all.map(({ name }) => name)));
    return { level: "info", text: `The agent was given instructions from ${names}.`, detail };
  }
}
