const START_SILENCE_MS = 1500;
// An agent's hooks can say "stop" and go straight on.
const STOP_DEBOUNCE_MS = 2000;
const INTERRUPT_KEYS = ["\x03", "\x1b"];
/** What a window reports by itself: focus, and the mouse. */
const NO_KEY = /^.\[(?:[IO]|<[\d;]+[Mm])$/s;

export type Signal = "busy" | "stop" | "notification";

export interface TerminalState {
  working: boolean;
  /** It has asked for the user, and has had no answer. */
  calling: boolean;
}

/** Tells whether a terminal agent is at work: from its output, until its hooks show that they know better. */
export class ActivityTracker {
  state: TerminalState = { working: false, calling: false };
  private starting = false;
  /** It sends signals, so output cannot start a turn. */
  private hooked = false;
  private typedSinceCall = false;
  /** What ends the turn in progress. */
  private endsOn: "silence" | "signal" | "debounce" = "silence";
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly silenceMs: () => number,
    private readonly onChange: (state: TerminalState) => void,
  ) {}

  /** A program is ready for typing once it has drawn something and paused. */
  start(): void {
    this.begin();
    this.starting = true;
  }

  /** It was given something to do. */
  begin(): void {
    this.starting = false;
    if (this.endsOn !== "signal") this.awaitSilence();
    this.set({ working: true, calling: false });
  }

  output(): void {
    if (this.state.calling && this.typedSinceCall) this.begin();
    if (this.endsOn !== "silence" || (this.hooked && !this.state.working)) return;
    this.awaitSilence();
    this.set({ working: true });
  }

  attention(): void {
    this.typedSinceCall = false;
    this.set({ calling: true });
  }

  typed(data: string): void {
    if (NO_KEY.test(data)) return;
    // An arrow or a letter may be only part of an answer. It was the whole if the agent then goes on.
    this.typedSinceCall = true;
    if (INTERRUPT_KEYS.includes(data)) this.interrupted();
    if (data.endsWith("\r")) this.begin();
  }

  /** Agents run no "stop" hook for a turn that was interrupted. */
  private interrupted(): void {
    if (this.state.working) this.awaitSilence();
    this.set({ calling: false });
  }

  signal(signal: Signal): void {
    this.hooked = true;
    if (signal === "notification") {
      this.attention();
      return;
    }
    clearTimeout(this.timer);
    this.endsOn = signal === "busy" ? "signal" : "debounce";
    if (signal === "stop") this.endIn(STOP_DEBOUNCE_MS);
    this.set({ working: signal === "busy" || this.state.working, calling: false });
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private awaitSilence(): void {
    this.endsOn = "silence";
    this.endIn(Math.min(this.silenceMs(), this.starting ? START_SILENCE_MS : Number.POSITIVE_INFINITY));
  }

  private endIn(milliseconds: number): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.starting = false;
      this.endsOn = "silence";
      this.set({ working: false });
    }, milliseconds);
  }

  private set(change: Partial<TerminalState>): void {
    const next = { ...this.state, ...change };
    if (next.working === this.state.working && next.calling === this.state.calling) return;
    this.state = next;
    this.onChange(next);
  }
}
