import {
  type Agent,
  type AgentListener,
  AT_REST,
  type Prompt,
  type Resident,
} from "../providers/provider.ts";
import type { Terminals } from "../terminals/service.ts";
import { ActivityTracker, type Signal } from "./activity.ts";
import { terminalText } from "./command.ts";

const REPLY_LINES = 60;

interface Options {
  terminals: Terminals;
  terminalId: string;
  listener: AgentListener;
  silenceMs(): number;
  /** The prompt that it was given on its command line. */
  opening: string | null;
}

/** A CLI in a terminal. The user types to it directly too, so it has turns that no prompt began. */
export class TerminalAgent implements Agent, Resident {
  readonly conversation = "terminal";
  // Whatever it remembers, a recap typed into it would be taken for a request.
  readonly resumed = true;
  readonly resident = this;
  readonly ended: Promise<void>;
  readonly activity: ActivityTracker;
  private opening: string | null;
  private endTurn = (_cancelled: boolean): void => {};
  private readonly stopListening: (() => void)[];
  private left = false;

  constructor(private readonly use: Options) {
    const { terminals, terminalId, listener } = use;
    const { signs, typed } = terminals.screens;
    this.opening = use.opening;
    this.activity = new ActivityTracker(use.silenceMs, (state) => {
      if (!state.working) this.endTurn(false);
      listener.activity(state);
    });
    this.stopListening = [
      signs.listen(({ id, sign }) => id === terminalId && this.activity[sign]()),
      typed.listen(({ id, data }) => id === terminalId && this.activity.typed(data)),
    ];
    this.ended = new Promise((resolve) => {
      const onEnd = ({ id }: { id: string }): void => {
        if (id !== terminalId) return;
        this.leave();
        this.endTurn(false);
        listener.activity(AT_REST);
        resolve();
      };
      this.stopListening.push(terminals.ended.listen(onEnd));
    });
  }

  /** Its mode is a flag on its command line, and so applies from its next start. */
  async configure(): Promise<void> {}

  accepts(prompt: Prompt): boolean {
    return terminalText(prompt) === this.opening || !(this.left || this.activity.state.working);
  }

  async prompt(prompt: Prompt): Promise<{ cancelled: boolean }> {
    const { terminals, terminalId, listener } = this.use;
    const text = terminalText(prompt);
    const given = text === this.opening;
    this.opening = null;
    const turn = new Promise<boolean>((resolve) => {
      this.endTurn = resolve;
    });
    if (!given) {
      this.activity.begin();
      await terminals.screens.submit(terminalId, text);
    }
    const cancelled = await turn;
    // For those who read the thread without seeing its terminal: the CLI, other agents, the archive.
    const screen = await terminals.screens.read(terminalId, REPLY_LINES);
    if (screen !== "") listener.text("agent", fenced(screen), null);
    return { cancelled };
  }

  signal(signal: Signal): void {
    this.activity.signal(signal);
  }

  cancel(): void {
    // If it has ended, there is nothing to interrupt.
    this.use.terminals.screens.type(this.use.terminalId, "\x03").catch(() => {});
    this.endTurn(true);
  }

  stop(): Promise<void> {
    return this.use.terminals.close(this.use.terminalId);
  }

  leave(): void {
    this.left = true;
    this.activity.dispose();
    for (const stop of this.stopListening) stop();
  }
}

function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
