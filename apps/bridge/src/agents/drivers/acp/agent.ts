import type { Deadlines } from "@trestle/protocol/deadlines";
import type { McpServer } from "@trestle/protocol/mcp-server";
import { Changes } from "@trestle/system/changes";
import { settlesWithin } from "@trestle/system/deadline";
import { writeWhenRoom } from "../../../platform/full-disk.ts";
import {
  type Agent,
  AgentFailure,
  type AgentSettings,
  type AgentStatus,
  cutOff,
  failureOf,
  type Launch,
  type Prompt,
  type Reply,
  type WorkEnd,
} from "../../driver.ts";
import { asksNothing } from "../../modes.ts";
import { BackgroundWorks } from "./background.ts";
import type { Receiver } from "./channel.ts";
import { Controls } from "./controls.ts";
import { exitFailure, failure } from "./diagnosis.ts";
import { Dispatch } from "./dispatch.ts";
import type { Exit } from "./frames.ts";
import { initialize, openSession } from "./handshake.ts";
import { Prompts } from "./prompts.ts";
import { AgentRequests } from "./requests.ts";
import type { Session } from "./session.ts";
import { isWorking, runningSubagents, type StoredEnd } from "./state.ts";
import { type StoreImage, ToolCalls } from "./tool-calls.ts";
import { Updates } from "./updates.ts";

const START_DEADLINE_MS = 120_000;
const CONFIGURE_DEADLINE_MS = 30_000;

export interface AgentHooks {
  deadlines(): Deadlines;
  storeImage: StoreImage;
  /** Told each time that the agent shows whether it is signed in. */
  onSignIn(signedIn: boolean): void;
  onError(error: unknown): void;
}

/** An agent that speaks ACP. Whether it is at work follows from its stored state alone, so any bridge can tell. */
export class AcpAgent implements Agent {
  readonly ended: Promise<void>;
  private readonly tools: ToolCalls;
  private readonly controls: Controls;
  private readonly background: BackgroundWorks;
  private readonly requests: AgentRequests;
  private readonly prompts: Prompts;
  private readonly updates: Updates;
  private readonly progress = new Changes();
  /** A prompt whose files are being read. */
  private preparing: AbortController | null = null;
  private silence: NodeJS.Timeout | undefined;
  /** What the listener was last told, as JSON. */
  private readonly told = new Map<string, string>();

  constructor(
    private readonly session: Session,
    private readonly hooks: AgentHooks,
  ) {
    this.tools = new ToolCalls(session.cwd, hooks.storeImage, session.reveal);
    this.controls = new Controls(session);
    this.background = new BackgroundWorks(session, this.tools);
    this.requests = new AgentRequests(session, this.tools);
    this.prompts = new Prompts(
      session,
      this.controls,
      this.tools,
      this.background,
      this.requests,
      hooks.onSignIn,
    );
    this.updates = new Updates(session, this.controls, this.tools, this.background, hooks.storeImage);
    this.ended = session.channel.ended;
    session.channel.listen(this.receiver());
  }

  get conversation(): string {
    return this.session.state.sessionId;
  }

  get resumed(): boolean {
    return this.session.state.resumed;
  }

  initialize(): Promise<void> {
    return this.attempt(initialize(this.session), START_DEADLINE_MS);
  }

  async open(launch: Launch, servers: McpServer[]): Promise<void> {
    await this.attempt(
      openSession(this.session, this.controls, this.updates, launch, servers),
      START_DEADLINE_MS,
    );
    this.session.channel.keep();
    this.prompts.askForNews();
  }

  /** Goes on from the state that another bridge has stored. */
  takeUp(): void {
    this.tools.reset(this.session.listener.work.openTools());
    // After its turn has been taken up too.
    queueMicrotask(() => this.report());
  }

  async configure(settings: AgentSettings): Promise<void> {
    const { dialect, listener } = this.session;
    const losesAccess = this.controls.asksNothing && (settings.plan || !asksNothing(settings.mode));
    if (losesAccess && dialect.fixesModeForTurn && this.isWorking) {
      const text = "This agent keeps Full access until its turn ends, so the turn was stopped.";
      listener.work.notice({ level: "info", text });
      return this.cancel();
    }
    await this.attempt(this.controls.apply(settings), CONFIGURE_DEADLINE_MS);
  }

  /** While only its subagents are at work, the agent itself is free to talk. */
  accepts({ message }: Pick<Prompt, "message">): boolean {
    const { state } = this.session;
    const { prompt, steering, closing, requests, stretch, awake, busy } = state;
    if (!this.isWorking) return true;
    if (this.preparing || prompt !== null || steering || closing || stretch.cancelled || requests.length > 0)
      return false;
    return message.steers === true || !(awake || (busy && runningSubagents(state).length === 0));
  }

  async prompt(prompt: Prompt): Promise<void> {
    this.preparing = new AbortController();
    try {
      this.report();
      await this.prompts.send(prompt, this.preparing.signal);
    } finally {
      this.preparing = null;
      this.report();
    }
  }

  hasTaken(messageId: string): boolean {
    return this.session.state.lastMessage === messageId;
  }

  steer(prompt: Prompt): Promise<boolean> {
    return this.prompts.steer(prompt);
  }

  reply(ticket: string, reply: Reply): void {
    this.session.channel.change(() => this.requests.reply(ticket, reply));
  }

  stopBackground(id: string): Promise<void> {
    return this.background.stop(id);
  }

  rename(title: string): void {
    // The thread has its title, whatever the agent makes of it.
    if (this.session.state.capabilities.title)
      this.session.call("session/set_title", { title }, () => {}).catch(() => {});
  }

  /** Asks first, and ends the process if the agent does not listen. */
  async cancel(): Promise<void> {
    if (!this.isWorking) return;
    this.preparing?.abort();
    const { session } = this;
    const ask = (): void => {
      const { state } = session;
      state.stretch.cancelled = true;
      state.stretch.end = { ...state.stretch.end, outcome: "interrupted" };
      state.awake = false;
      for (const sessionId of [...runningSubagents(state).map(({ id }) => id), state.sessionId])
        session.notify("session/cancel", { sessionId });
      this.requests.withdraw(() => true);
    };
    const resting = this.atRest();
    await writeWhenRoom(
      () => session.channel.change(ask),
      () => false,
    ).catch(this.hooks.onError);
    if (!(await settlesWithin(resting, this.hooks.deadlines().agent_stop))) await session.channel.end();
    await resting;
  }

  async stop(): Promise<void> {
    await this.cancel();
    await this.session.channel.end();
  }

  leave(): void {
    clearTimeout(this.silence);
    this.session.channel.leave();
  }

  private get isWorking(): boolean {
    return !this.session.exit && (this.preparing !== null || isWorking(this.session.state));
  }

  private async atRest(): Promise<void> {
    for await (const _ of this.progress.follow(undefined)) if (!this.isWorking) return;
  }

  private receiver(): Receiver {
    const { session } = this;
    const { listener } = session;
    const dispatch = new Dispatch(session, this.updates, this.requests, this.prompts);
    return {
      together: (work) => listener.work.together(work),
      prepareForRequest: async () => {
        // So that an edit which begins a turn is not taken for one that was there before it.
        if (!this.isWorking && session.state.lastMessage !== null) await this.whenRoom(() => session.wake());
        await listener.checkpointed();
      },
      receive: (frame) => frame.type !== "exit" && dispatch.receive(frame),
      committed: () => this.report(),
      rolledBack: () => queueMicrotask(() => this.tools.reset(listener.work.openTools())),
      closed: async (exit, error) => {
        if (error) this.hooks.onError(error);
        await this.background.endCommands();
        const end = this.endByExit(exit);
        this.prompts.giveBackUnread();
        session.closed(exit);
        session.state.stretch.end = end;
        session.state.background = [];
        this.report();
      },
    };
  }

  private whenRoom(work: () => void): Promise<void> {
    return writeWhenRoom(
      () => this.session.channel.change(work),
      () => !this.session.exit,
    );
  }

  private endByExit(exit: Exit): StoredEnd | null {
    const { provider, stretch, closing } = this.session.state;
    if (closing || stretch.cancelled || !this.isWorking) return stretch.end;
    if (exit.unclaimed) return cutOff("Trestle was away for too long");
    return { outcome: "failed", failure: exitFailure(provider, exit) };
  }

  private report(): void {
    const { listener, state, channel } = this.session;
    const working = this.isWorking;
    const status: AgentStatus = {
      offer: state.sessionId ? this.controls.offer : null,
      quota: state.quota,
      background: this.background.list,
    };
    for (const [key, value] of Object.entries(status))
      if (this.isNews(key, value)) listener.status({ [key]: value });
    // The queue is looked at again whenever any of these changes.
    const { prompt, steering, awake, requests, stretch } = state;
    if (
      this.isNews("activity", [
        working,
        prompt,
        steering?.call,
        awake,
        requests.length,
        stretch.unsteerable,
        this.session.stretches,
      ])
    ) {
      listener.activity({ working, end: working ? undefined : this.workEnd });
      if (!working && !this.session.exit)
        this.tools.keepOnly(({ background, status }) => background === true && status === "running");
    }
    this.background.followOutput();
    if (state.closing && working && this.isNews("closing", true)) void channel.end();
    clearTimeout(this.silence);
    // An agent that gives no sign of its rest has to be taken at its silence.
    if (working && awake && !state.busy && requests.length === 0 && this.tools.unfinished().length === 0)
      this.silence = setTimeout(
        () =>
          this.whenRoom(() => Object.assign(this.session.state, { awake: false })).catch(this.hooks.onError),
        this.hooks.deadlines().agent_silence,
      );
    this.progress.notify();
  }

  private get workEnd(): WorkEnd | undefined {
    const { end } = this.session.state.stretch;
    return end ? { ...end, error: end.failure && new AgentFailure(end.failure) } : undefined;
  }

  private isNews(key: string, value: unknown): boolean {
    const json = JSON.stringify(value);
    return this.told.get(key) !== json && Boolean(this.told.set(key, json));
  }

  private async attempt(work: Promise<void>, deadlineMs: number): Promise<void> {
    const { channel, state } = this.session;
    if (!(await settlesWithin(work, deadlineMs))) {
      await channel.end();
      const predicate = `did not answer within ${deadlineMs / 1000} seconds. Check that its command starts an ACP agent.`;
      throw new AgentFailure(failure(state.provider, predicate, this.session.exit?.stderr));
    }
    await work.catch(async (error: unknown) => {
      if (failureOf(error)?.reason === "signed-out") {
        this.hooks.onSignIn(false);
        // Agents read their credentials when they start.
        await channel.end();
      }
      throw error;
    });
  }
}
