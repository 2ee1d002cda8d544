import type { Notice } from "@trestle/protocol/transcript";
import { ZodError } from "zod";
import { AgentFailure, type AgentListener, type Failure } from "../../driver.ts";
import type { Channel } from "./channel.ts";
import { exitFailure, invalidAnswer, refusalFailure } from "./diagnosis.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { dialectNamed } from "./dialects/index.ts";
import type { Exit, RpcError, RpcId } from "./frames.ts";
import { type AgentState, isWorking, newStretch } from "./state.ts";

const MOST_COMPLAINTS = 3;

export type Outcome = { result: unknown } | { error: RpcError } | { failure: Failure };

/** The agent said no, and is still there. */
export class AgentRefused extends AgentFailure {
  constructor(
    failure: Failure,
    readonly refusal: RpcError,
  ) {
    super(failure);
  }
}

/** What all parts of the driver share of one running agent: its state, and the ways to speak to it and of it. */
export class Session {
  /** Set once its process has ended. */
  exit: Exit | null = null;
  /** How many stretches of work have begun under this bridge. */
  stretches = 0;
  /** Calls that matter only to this bridge. The others are in the state. */
  private readonly waiters = new Map<RpcId, (outcome: Outcome) => void>();

  constructor(
    readonly channel: Channel<AgentState>,
    readonly listener: AgentListener,
    readonly cwd: string,
    /** Every file that is read at the agent's word goes through this, or its sandbox could be got round. */
    readonly reveal: (path: string) => string,
  ) {}

  get state(): AgentState {
    return this.channel.state;
  }

  get dialect(): Dialect {
    return dialectNamed(this.state.dialect);
  }

  /** Undefined for the agent's own session. */
  subagentOf(sessionId: string | null | undefined): string | undefined {
    const own = this.state.sessionId;
    return own === "" || !sessionId || sessionId === own ? undefined : sessionId;
  }

  /** Returns the call's id. */
  ask(method: string, params: object): number {
    const sessionId = this.state.sessionId || undefined;
    return this.channel.send((id) => ({ id, method, params: { sessionId, ...params } }));
  }

  notify(method: string, params: object): void {
    this.channel.send(() => ({ method, params }));
  }

  respond(id: RpcId, answer: { result: object } | { error: RpcError }): void {
    this.channel.send(() => ({ id, ...answer }));
  }

  /** `read` runs in the answer's transaction, and so in order with what the agent says next. */
  call<Result>(method: string, params: object, read: (result: unknown) => Result): Promise<Result> {
    return new Promise((resolve, reject) => {
      const settle = (outcome: Outcome): void => {
        try {
          resolve(this.read(outcome, read));
        } catch (error) {
          reject(error);
        }
      };
      if (this.exit) settle({ failure: exitFailure(this.state.provider, this.exit) });
      else this.channel.change(() => this.waiters.set(this.ask(method, params), settle));
    });
  }

  /** Throws an `AgentFailure` for anything but a valid result. */
  read<Result>(outcome: Outcome, read: (result: unknown) => Result): Result {
    const { provider } = this.state;
    if ("failure" in outcome) throw new AgentFailure(outcome.failure);
    if ("error" in outcome)
      throw new AgentRefused(refusalFailure(provider, this.dialect, outcome.error), outcome.error);
    try {
      return read(outcome.result ?? {});
    } catch (error) {
      throw error instanceof ZodError ? new AgentFailure(invalidAnswer(provider, error)) : error;
    }
  }

  answered(id: RpcId, outcome: Outcome): void {
    this.waiters.get(id)?.(outcome);
    this.channel.afterCommit(() => this.waiters.delete(id));
  }

  closed(exit: Exit): void {
    this.exit = exit;
    for (const settle of this.waiters.values()) settle({ failure: exitFailure(this.state.provider, exit) });
    this.waiters.clear();
  }

  /** Call it before `state` shows the work. Work that no prompt began opens a turn. */
  beginWork(): void {
    if (isWorking(this.state)) return;
    this.state.stretch = newStretch();
    this.stretches++;
    this.listener.activity({ working: true });
  }

  /** The agent itself, and not a subagent of it, says or does something. */
  wake(): void {
    const { state } = this;
    this.beginWork();
    state.stretch.active = true;
    state.stretch.onlyWords = null;
    if (!state.stretch.cancelled) state.stretch.unread = state.stretch.unread.filter(({ isNext }) => !isNext);
    state.awake = state.prompt === null && !state.stretch.cancelled;
  }

  warnOnce(text: string): void {
    if (this.state.warnings.includes(text)) return;
    this.state.warnings.push(text);
    this.listener.work.notice({ level: "warning", text });
  }

  /** For what an agent can do a thousand times in a turn. */
  complain(notice: Notice): void {
    if (this.state.stretch.complaints++ < MOST_COMPLAINTS) this.listener.work.notice(notice);
  }
}
