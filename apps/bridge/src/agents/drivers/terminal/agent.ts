import type { Thread } from "@trestle/protocol/thread";
import type { TerminalEnd, Terminals } from "../../../runtime/terminals/terminals.ts";
import type { Agent, AgentListener, Prompt, WorkEnd } from "../../driver.ts";
import { terminalText } from "../../providers/terminal-command.ts";
import { ActivityTracker } from "./activity.ts";

const REPLY_LINES = 60;
const ENDED_BY_CTRL_C = 130;

/** A CLI in a terminal. The user types to it directly too, so it has turns that no prompt began. */
export class TerminalAgent implements Agent {
  // Whatever it remembers, a recap typed into it would be taken for a request.
  readonly resumed = true;
  readonly ended: Promise<void>;
  readonly tracker: ActivityTracker;
  /** Its screen goes into the transcript when it comes to rest. */
  private owesReply = false;
  private readonly stopListening: (() => void)[];
  private left = false;

  /** `opening` is the prompt that it was given on its command line. */
  constructor(
    readonly conversation: string,
    private readonly terminals: Terminals,
    private readonly terminalId: string,
    private readonly listener: AgentListener,
    private opening: string | null,
    silenceMs: () => number,
  ) {
    const { signs, typed } = terminals.screens;
    this.tracker = new ActivityTracker(silenceMs, () => void this.report());
    this.stopListening = [
      signs.listen(({ id, sign }) => id === terminalId && this.tracker[sign]()),
      typed.listen(({ id, data }) => id === terminalId && this.tracker.typed(data)),
    ];
    this.ended = new Promise((resolve) => {
      const onEnd = (end: TerminalEnd): void => {
        if (end.id !== terminalId) return;
        this.leave();
        this.record(terminals.screens.readEnded(terminalId, REPLY_LINES));
        listener.activity({ working: false, exited: !end.closed, end: describeEnd(end) });
        resolve();
      };
      this.stopListening.push(terminals.ended.listen(onEnd));
    });
  }

  /** Goes on from what an earlier bridge last knew of it. */
  takeUp({ turn, attention }: Thread): void {
    this.owesReply = turn?.cause === "message" && turn.state !== "starting";
    if (turn) this.tracker.begin();
    if (attention === "input") this.tracker.attention();
  }

  /** A prompt typed to an agent that has asked something would be taken for the answer. */
  accepts(prompt: Prompt): boolean {
    const { working, calling } = this.tracker.state;
    return terminalText(prompt) === this.opening || !(this.left || working || calling);
  }

  async prompt(prompt: Prompt): Promise<void> {
    const text = terminalText(prompt);
    const given = text === this.opening;
    this.opening = null;
    this.owesReply = true;
    if (given) return;
    this.tracker.begin();
    await this.terminals.screens.submit(this.terminalId, text);
  }

  async cancel(): Promise<void> {
    // If it has ended, there is nothing to interrupt.
    if (this.tracker.state.working)
      await this.terminals.screens.type(this.terminalId, "\x03").catch(() => {});
  }

  /** One that has exited keeps its screen, for the user to read. */
  async stop(): Promise<void> {
    if (!this.left) await this.terminals.close(this.terminalId);
  }

  leave(): void {
    this.left = true;
    this.tracker.dispose();
    for (const stop of this.stopListening) stop();
  }

  private async report(): Promise<void> {
    if (this.owesReply && !this.tracker.state.working)
      this.record(await this.terminals.screens.read(this.terminalId, REPLY_LINES).catch(() => ""));
    if (!this.left) this.listener.activity(this.tracker.state);
  }

  /** For those who read the thread without seeing its terminal: the CLI, other agents, the archive. */
  private record(screen: string): void {
    if (this.owesReply && screen !== "") this.listener.work.text("agent", fenced(screen), { id: "" });
    this.owesReply = false;
  }
}

function describeEnd({ state, exitCode, stopped }: TerminalEnd): WorkEnd {
  if (exitCode === 0) return { outcome: "completed" };
  const lost = state === "lost" ? "The agent's terminal was lost" : "The agent was stopped";
  const text = exitCode === null || stopped ? lost : `The agent exited with code ${exitCode}`;
  const notice = { level: "warning", text } as const;
  if (stopped || exitCode === ENDED_BY_CTRL_C) return { outcome: "interrupted", notice };
  return { outcome: exitCode === null ? "cut-off" : "failed", notice };
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
