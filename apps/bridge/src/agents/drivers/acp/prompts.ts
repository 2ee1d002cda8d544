import { AgentFailure, type Prompt } from "../../driver.ts";
import type { BackgroundWorks } from "./background.ts";
import type { Controls } from "./controls.ts";
import { exitFailure } from "./diagnosis.ts";
import { PromptResult, Quota, SessionList, SteeringResult } from "./messages.ts";
import { promptBlocks } from "./prompt-blocks.ts";
import type { AgentRequests } from "./requests.ts";
import type { Outcome, Session } from "./session.ts";
import { runningSubagents, type StoredEnd } from "./state.ts";
import type { ToolCalls } from "./tool-calls.ts";

const STOP_WARNINGS = new Map([
  ["max_tokens", "The agent stopped at its token limit. Ask it to continue."],
  ["max_turn_requests", "The agent stopped at its limit of steps for one turn. Ask it to continue."],
  ["refusal", "The model declined to answer."],
]);

/** Gives an agent the user's messages, and reads how it has ended each. */
export class Prompts {
  constructor(
    private readonly session: Session,
    private readonly controls: Controls,
    private readonly tools: ToolCalls,
    private readonly background: BackgroundWorks,
    private readonly requests: AgentRequests,
    private readonly onSignIn: (signedIn: boolean) => void,
  ) {}

  async send(prompt: Prompt, signal: AbortSignal): Promise<void> {
    const { session } = this;
    const blocks = await promptBlocks(
      prompt,
      session.cwd,
      session.state.capabilities,
      this.controls.planByPrompt,
    );
    if (session.exit) throw new AgentFailure(exitFailure(session.state.provider, session.exit));
    session.channel.change(() => {
      const { state } = session;
      session.beginWork();
      state.lastMessage = prompt.message.id;
      Object.assign(state.stretch, {
        active: false,
        unsteerable: null,
        consented: prompt.text.startsWith("/"),
      });
      this.background.forgetEnded();
      this.controls.reportWarnings();
      if (signal.aborted) state.stretch.end = { outcome: "interrupted" };
      else state.prompt = session.ask("session/prompt", { prompt: blocks });
    });
  }

  async steer(prompt: Prompt): Promise<boolean> {
    const { session } = this;
    // With no prompt to answer, it takes one as usual.
    const mustWait = (): boolean =>
      session.state.prompt === null ||
      session.state.steering !== null ||
      session.state.stretch.unsteerable === "finishing";
    if (mustWait()) return true;
    if (!session.state.capabilities.steering || session.state.stretch.unsteerable) return false;
    const blocks = await promptBlocks(prompt, session.cwd, session.state.capabilities, false);
    // Without this, an agent that has just finished would start a turn that no call owns.
    const _meta = { steering: { idleBehavior: "promptRequired" } };
    session.channel.change(() => {
      if (!mustWait())
        session.state.steering = {
          call: session.ask("_session/steering", { prompt: blocks, _meta }),
          message: prompt.message,
        };
    });
    return true;
  }

  steeringAnswered(outcome: Outcome): void {
    const { state, listener } = this.session;
    const message = state.steering?.message;
    const result = "result" in outcome ? SteeringResult.safeParse(outcome.result).data?.outcome : undefined;
    state.steering = null;
    if (message && (result === "injected" || result === "startedNewTurn")) {
      state.lastMessage = message.id;
      // Otherwise it stays in the queue, since an agent that is being stopped drops it.
      if (state.stretch.cancelled) return;
      state.stretch.unread.push({ id: message.id, isNext: false });
      listener.steered(message);
    } else state.stretch.unsteerable = result === "promptRequired" ? "finishing" : "refused";
  }

  answered(outcome: Outcome): void {
    const { session } = this;
    const { state, dialect } = session;
    const end = this.endOf(outcome);
    const earlier = state.stretch.end?.tokens;
    // A turn has several prompts if the user speaks while subagents are at work.
    const tokens =
      end.tokens && earlier
        ? { input: end.tokens.input + earlier.input, output: end.tokens.output + earlier.output }
        : end.tokens;
    state.stretch.end = { ...end, tokens };
    if (end.outcome !== "completed") this.giveBackUnread();
    state.stretch.unread = [];
    state.prompt = null;
    state.awake = false;
    // Its word that it is idle comes a moment later, and after a failure may never come.
    state.busy &&= runningSubagents(state).length > 0;
    this.requests.withdraw(({ kind, subagent }) => kind !== "question" && subagent === undefined);

    const commands =
      dialect.commandsOutlastTurns || state.stretch.cancelled ? this.tools.runningCommands() : [];
    const isSignedOut = end.failure?.reason === "signed-out";
    const hasOtherWork = state.background.some((work) => work.state === "running");
    // Agents read their credentials when they start. And a command must not run on after Stop.
    state.closing = isSignedOut || (state.stretch.cancelled && commands.length > 0 && !hasOtherWork);
    for (const id of state.closing ? [] : commands) {
      this.background.commandStarted(id, false);
      // One that cannot be found stays on the list, where the user sees it.
      if (state.stretch.cancelled)
        session.channel.afterCommit(() => void this.background.stop(id).catch(() => {}));
    }
    if (isSignedOut || !end.failure) this.onSignIn(!isSignedOut);
    if (!state.closing) this.askForNews();
  }

  /** An agent that is stopped, or fails, forgets the steering that it had not got to. */
  giveBackUnread(): void {
    const { state, listener } = this.session;
    for (const { id } of state.stretch.unread.splice(0)) listener.unread(id);
  }

  /** What some agents tell only when they are asked. It is no loss if they do not answer. */
  askForNews(): void {
    const { session } = this;
    const { untitled } = session.dialect;
    const readQuota = (result: unknown): void => {
      session.state.quota = Quota.parse(result);
    };
    const readTitle = (result: unknown): void => {
      const own = SessionList.parse(result).sessions.find(
        ({ sessionId }) => sessionId === session.state.sessionId,
      );
      if (own && !untitled?.test(own.title)) session.listener.title(own.title);
    };
    if (session.state.capabilities.quota) session.call("quota/status", {}, readQuota).catch(() => {});
    if (untitled) session.call("session/list", { cwd: session.cwd }, readTitle).catch(() => {});
  }

  private endOf(outcome: Outcome): StoredEnd {
    const { listener, state } = this.session;
    try {
      const { stopReason, usage } = this.session.read(outcome, (result) => PromptResult.parse(result));
      const warning = STOP_WARNINGS.get(stopReason);
      if (warning) listener.work.notice({ level: "warning", text: warning });
      return { outcome: stopReason === "cancelled" ? "interrupted" : "completed", tokens: usage };
    } catch (error) {
      if (!(error instanceof AgentFailure)) throw error;
      const { failure } = error;
      const { onlyWords } = state.stretch;
      if (
        onlyWords &&
        `${failure.advice.text} ${failure.advice.detail}`.includes(onlyWords.replace(/^API Error: /, ""))
      ) {
        listener.work.unsay();
        state.stretch.active = false;
      }
      if (failure.reason !== "limited") return { outcome: "failed", failure };
      const resets = state.quota.flatMap(({ exceeded, resetsAt }) => (exceeded && resetsAt) || []);
      const resetsAt = failure.resetsAt ?? (resets.length > 0 ? Math.max(...resets) : undefined);
      return { outcome: "failed", failure: { ...failure, resetsAt, unsent: !state.stretch.active } };
    }
  }
}
