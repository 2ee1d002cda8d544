import { Refusal } from "@trestle/protocol/refusal";
import type { ToolCall } from "@trestle/protocol/transcript";
import type { BackgroundWork } from "@trestle/protocol/turn";
import { stopAgentCommand } from "../../../runtime/agent-commands.ts";
import type { Update } from "./messages.ts";
import { readEnd } from "./output-file.ts";
import type { Session } from "./session.ts";
import type { Background } from "./state.ts";
import type { ToolCalls } from "./tool-calls.ts";

const READ_EVERY_MS = 1000;

const CALL_STATUS: Record<BackgroundWork["state"], ToolCall["status"]> = {
  running: "running",
  completed: "completed",
  failed: "failed",
  stopped: "cancelled",
};

/** The commands and subagents that an agent runs beside its own work. Each has a call, whose id it shares. */
export class BackgroundWorks {
  private nextRead: NodeJS.Timeout | undefined;

  constructor(
    private readonly session: Session,
    private readonly tools: ToolCalls,
  ) {}

  get list(): BackgroundWork[] {
    return this.session.state.background.map(({ id, kind, title, state }) => ({ id, kind, title, state }));
  }

  forgetEnded(): void {
    const { state } = this.session;
    state.background = state.background.filter((work) => work.state === "running");
  }

  commandStarted(id: string, outlastsCall: boolean, title?: string): void {
    const call = this.tools.find(id);
    if (!call || this.find(id)) return;
    const work: Background = {
      id,
      kind: "command",
      title: title ?? call.command ?? call.title,
      state: "running",
      outlastsCall,
    };
    this.session.state.background.push(work);
    this.show(work, { background: true });
  }

  commandEnded(id: string, state: BackgroundWork["state"], summary: string): void {
    const work = this.find(id);
    if (work?.kind !== "command" || work.state !== "running") return;
    work.state = work.stopping ? "stopped" : state;
    this.show(work, {
      output: [work.outputFile && readEnd(this.session.reveal(work.outputFile)), summary]
        .filter(Boolean)
        .join("\n"),
    });
  }

  commandWritesTo(id: string, outputFile: string | undefined): void {
    if (outputFile) Object.assign(this.find(id) ?? {}, { outputFile });
  }

  /** Reads the output files again in a moment, for as long as their commands run. */
  followOutput(): void {
    const written = (): Background[] =>
      this.session.state.background.filter(({ state, outputFile }) => state === "running" && outputFile);
    if (this.nextRead || written().length === 0) return;
    this.nextRead = setTimeout(() => {
      this.nextRead = undefined;
      this.followOutput();
      for (const work of written()) {
        const output = readEnd(this.session.reveal(work.outputFile ?? ""));
        if (output !== this.tools.find(work.id)?.output)
          this.session.channel.change(() => this.show(work, { output }));
      }
    }, READ_EVERY_MS).unref();
  }

  /** What the call of a background command shows, when the agent gives it this status. */
  callUpdated(id: string, status: string | null | undefined): Partial<ToolCall> {
    const work = this.find(id);
    if (!work) return {};
    if (!work.outlastsCall && (status === "completed" || status === "failed"))
      work.state = work.stopping ? "stopped" : status;
    return { status: CALL_STATUS[work.state] };
  }

  subagentChanged(
    update: Extract<Update, { sessionUpdate: "subagent_update" }>,
    parent: string | undefined,
  ): void {
    const { sessionId: id, title, state: progress } = update;
    const known = this.find(id);
    const state = progress ? stateOf(progress) : (known?.state ?? "running");
    if (!known && state !== "running") return;
    if (state === "running") this.session.beginWork();
    const work: Background = known ?? { id, kind: "subagent", title: "Subagent", state };
    if (!known) this.session.state.background.push(work);
    Object.assign(work, { state, title: title ?? work.title });
    if (state === "running" || this.tools.find(id))
      this.show(work, { kind: "subagent", title: work.title }, parent);
  }

  /** The first message that a subagent is sent is its task. */
  subagentTold(id: string, task: string): void {
    const work = this.find(id);
    if (work && this.tools.find(id)?.input === null) this.show(work, { input: task });
  }

  async stop(id: string): Promise<void> {
    const { channel } = this.session;
    const isSubagent = this.find(id)?.kind === "subagent";
    const mark = (stopping: boolean): void =>
      channel.change(() => Object.assign(this.find(id) ?? {}, { stopping }));
    if (isSubagent) return channel.change(() => this.session.notify("session/cancel", { sessionId: id }));
    mark(true);
    if (await this.endCommand(id)) return;
    mark(false);
    throw new Refusal(
      "CONFLICT",
      "Its process could not be found. It may have just ended. If not, ask the agent to stop it.",
    );
  }

  /** For an agent that is gone, and can no longer end them itself. */
  async endCommands(): Promise<void> {
    // Last first, so that each keeps its place among those with the same command.
    for (const { id, kind, state } of this.session.state.background.toReversed())
      if (kind === "command" && state === "running") await this.endCommand(id);
  }

  /** The protocol has no way to ask for it. */
  private async endCommand(id: string): Promise<boolean> {
    const { channel, state } = this.session;
    const command = this.tools.find(id)?.command;
    const twins = state.background.filter(
      (work) => work.state === "running" && this.tools.find(work.id)?.command === command,
    );
    const place = twins.findIndex((work) => work.id === id);
    return Boolean(
      command && (await stopAgentCommand({ id: channel.processId, pid: state.pid }, command, place)),
    );
  }

  private find(id: string): Background | undefined {
    return this.session.state.background.find((work) => work.id === id);
  }

  private show({ id, state }: Background, change: Partial<ToolCall>, parent?: string): void {
    const call = this.tools.update({ toolCallId: id }, { ...change, status: CALL_STATUS[state] });
    this.session.listener.work.tool(call, { id, parent });
  }
}

function stateOf({
  state,
  stopReason,
}: {
  state: string;
  stopReason: string | null;
}): BackgroundWork["state"] {
  if (state === "running" || state === "requires_action") return "running";
  if (state !== "idle" || stopReason === "cancelled") return "stopped";
  return stopReason === "error" ? "failed" : "completed";
}
