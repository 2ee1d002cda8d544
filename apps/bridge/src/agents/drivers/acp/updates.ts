import type { PlanStep } from "@trestle/protocol/transcript";
import type { BackgroundWorks } from "./background.ts";
import type { Controls } from "./controls.ts";
import type { Signal } from "./dialects/dialect.ts";
import { type Block, Quota, SessionUpdate, type ToolUpdate, type Update } from "./messages.ts";
import type { Session } from "./session.ts";
import { isWorking } from "./state.ts";
import type { StoreImage, ToolCalls } from "./tool-calls.ts";
import { blockText } from "./tool-output.ts";

const LONGEST_ECHO = 2000;

type Kind<Name> = Extract<Update, { sessionUpdate: Name }>;

const textOf = (blocks: Block[] | null | undefined): string => (blocks ?? []).map(blockText).join("\n");

/** Turns an agent's notifications into what its listener hears. `parent` is always the subagent that is speaking. */
export class Updates {
  /** How many have come. */
  count = 0;

  constructor(
    private readonly session: Session,
    private readonly controls: Controls,
    private readonly tools: ToolCalls,
    private readonly background: BackgroundWorks,
    private readonly storeImage: StoreImage,
  ) {}

  receive(method: string, params: unknown): void {
    const { session } = this;
    this.count++;
    if (method === "quota/status_update") session.state.quota = Quota.parse(params);
    const signals = session.dialect.signals?.(method, params) ?? [];
    const { sessionId, update } = method === "session/update" ? SessionUpdate.parse(params) : {};
    const parent = session.subagentOf(sessionId);
    // Until its first prompt, an agent only replays what the transcript has already.
    const isLive = session.state.lastMessage !== null;
    for (const signal of signals) if (isLive || signal.type === "mode") this.signal(signal, parent);
    if (!update || signals.some(({ type }) => type === "mode")) return;
    if (parent === undefined) this.describe(update);
    if (isLive) this.act(update, parent);
  }

  /** What the agent tells of itself. */
  private describe(update: Update): void {
    const { listener, state } = this.session;
    switch (update.sessionUpdate) {
      case "available_commands_update":
        state.commands = update.availableCommands.map(({ name, description, input }) => ({
          name,
          description: description ?? "",
          hint: input?.hint ?? null,
        }));
        return;
      case "current_mode_update":
        this.controls.modeChanged(update.currentModeId);
        break;
      case "config_option_update":
        this.controls.adopt(update);
        break;
      case "session_info_update":
        if (update.title) listener.title(update.title);
        return;
      case "usage_update":
        listener.usage({
          usedTokens: update.used,
          sizeTokens: update.size,
          cost: update.cost ?? null,
        });
        break;
      case "notice": {
        const { severity, title, description } = update;
        const text = description ? `${title}\n${description}` : title;
        // Codex repeats its warnings at every turn.
        if (severity === "warning") return void this.session.warnOnce(text);
        listener.work.notice({ level: severity === "error" ? "error" : "info", text });
        break;
      }
    }
  }

  /** What the agent or a subagent says and does. */
  private act(update: Update, parent: string | undefined): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk":
        this.speak(update, parent);
        break;
      case "tool_call":
      case "tool_call_update":
        this.useTool({ ...update, ...this.session.dialect.complete?.(update) }, parent);
        break;
      case "plan":
        this.listTodos(update.entries, parent);
        break;
      case "plan_update":
        if ("entries" in update.plan) return void this.listTodos(update.plan.entries, parent);
        this.showPlan(`plan:${update.plan.planId}`, update.plan.content, parent);
        break;
      case "compaction_update":
      case "compaction_summary_chunk":
        this.compact(update, parent);
        break;
      case "subagent_update":
        this.background.subagentChanged(update, parent);
        break;
      case "session_message":
        this.background.subagentTold(update.recipientSessionId ?? "", textOf(update.content));
        break;
    }
  }

  private signal(signal: Signal, parent: string | undefined): void {
    const { session } = this;
    const { state } = session;
    switch (signal.type) {
      case "hide":
        if (!state.stretch.hiddenCalls.includes(signal.callId)) state.stretch.hiddenCalls.push(signal.callId);
        return;
      case "todos":
        this.listTodos(signal.steps, parent);
        break;
      case "delay":
        session.complain(signal.notice);
        break;
      case "backgrounded":
        this.background.commandStarted(signal.callId, true, signal.title);
        this.background.commandWritesTo(signal.callId, signal.outputFile);
        break;
      case "background-ended":
        return void this.background.commandEnded(signal.callId, signal.state, signal.summary);
    }
    if (parent !== undefined) return;
    if (signal.type === "mode") return void this.controls.modeChanged(signal.id);
    if (signal.type === "busy") session.beginWork();
    else state.awake = false;
    if (signal.type !== "rested") state.busy = signal.type === "busy";
  }

  /** Whether there is a turn to write in. A subagent's words alone open none, since its start does. */
  private enter(parent: string | undefined): boolean {
    if (parent === undefined) this.session.wake();
    return isWorking(this.session.state);
  }

  private speak(
    { sessionUpdate, content, messageId }: Kind<"agent_message_chunk" | "agent_thought_chunk">,
    parent: string | undefined,
  ): void {
    const { listener, state } = this.session;
    const text = blockText(content);
    const isFirst = !state.stretch.active;
    if ((text.trim() === "" && !isWorking(state)) || !this.enter(parent)) return;
    if (isFirst && text.length <= LONGEST_ECHO) state.stretch.onlyWords = text.trim();
    const image = this.storeImage(content);
    if (image) listener.work.item({ type: "image", image }, { id: image.id, parent });
    else
      listener.work.text(sessionUpdate === "agent_message_chunk" ? "agent" : "thought", text, {
        id: messageId ?? "",
        parent,
      });
  }

  private useTool(update: ToolUpdate & { sessionUpdate: string }, parent: string | undefined): void {
    const { listener, state } = this.session;
    const { toolCallId: id, title, status } = update;
    if (state.stretch.hiddenCalls.includes(id)) return;
    // Without a title, it is a last word on a call of an earlier turn.
    const isNew = update.sessionUpdate === "tool_call" || (Boolean(title) && isWorking(state));
    if (!this.tools.find(id) && !(isNew && this.enter(parent))) return;
    const hasEnded =
      parent === undefined &&
      (status === "completed" || status === "failed") &&
      !this.tools.find(id)?.background;
    if (hasEnded && !state.stretch.cancelled)
      for (const steered of state.stretch.unread) steered.isNext = true;
    listener.work.tool(this.tools.update(update, this.background.callUpdated(id, status)), { id, parent });
  }

  /** Claude repeats its list at the start of every turn. */
  private listTodos(steps: PlanStep[], parent: string | undefined): void {
    const { listener, state } = this.session;
    const list = JSON.stringify(steps);
    if (list === state.todos || steps.length === 0 || !this.enter(parent)) return;
    state.todos = list;
    listener.work.item({ type: "plan", steps }, { id: `todos:${parent}`, parent });
  }

  /** Claude sends a plan again once it has been approved. */
  private showPlan(id: string, text: string, parent: string | undefined): void {
    const { listener, state } = this.session;
    if (state.stretch.plan?.text.trim() === text.trim() || !this.enter(parent)) return;
    state.stretch.plan = { id, text };
    listener.work.tool(this.tools.update({ toolCallId: id, status: "completed" }, { plan: text }), {
      id,
      parent,
    });
  }

  private compact(
    update: Kind<"compaction_update" | "compaction_summary_chunk">,
    parent: string | undefined,
  ): void {
    const { listener, state } = this.session;
    const id = `compaction:${update.compactionId}`;
    const isKnown = state.stretch.compaction?.id === id;
    // Its end can be told twice, and the second time after the turn's.
    if (isKnown ? !isWorking(state) : !this.enter(parent)) return;
    const earlier = isKnown ? (state.stretch.compaction?.summary ?? "") : "";
    const isChunk = update.sessionUpdate === "compaction_summary_chunk";
    const summary = isChunk ? earlier + blockText(update.content) : textOf(update.summary) || earlier;
    state.stretch.compaction = { id, summary };
    if (isChunk) return;
    const ended = update.status === "completed" ? "completed" : "failed";
    listener.work.item(
      { type: "compaction", status: update.status === "in_progress" ? "running" : ended, summary },
      { id, parent },
    );
  }
}
