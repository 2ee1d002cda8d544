import { Changes } from "@trestle/system/changes";
import { explainFullDisk, writeWhenRoom } from "../../platform/full-disk.ts";
import type { Logger } from "../../platform/log.ts";
import type { ThreadChange } from "../../records/threads/store.ts";
import type { StoredTurn } from "../../records/turns.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { type AgentActivity, adviceFor, type Driver, isUnsent, type WorkEnd } from "../driver.ts";
import type { TurnJournal } from "./journal.ts";
import { Requests } from "./requests.ts";
import { TurnWriter } from "./turn-writer.ts";

const COMPLETED: WorkEnd = { outcome: "completed" };

export const awaitsMessage = (turn: StoredTurn | undefined): boolean =>
  turn?.state === "starting" && turn.messageItem === null;

/** Keeps a thread's stored turn true to its agent: there is one for as long as the agent works, and it has a checkpoint. */
export class CurrentTurn {
  /** Tells when a turn's end has been stored. */
  readonly ended = new Changes();
  readonly writer: TurnWriter;
  readonly requests: Requests;
  private activity: AgentActivity = { working: false };
  /** The agent has come to rest, and the turn's checkpoint is being taken. */
  private ending: { done: Promise<void>; store(): void } | null = null;
  /** False once the thread or the bridge is closing, after which a write no longer waits for room. */
  private patient = true;

  constructor(
    private readonly threadId: string,
    private readonly journal: TurnJournal,
    private readonly checkpoints: Checkpoints,
    private readonly driver: () => Driver,
    private readonly log: Logger,
  ) {
    this.writer = new TurnWriter(threadId, journal.transcripts);
    this.requests = new Requests(threadId, journal, this.writer);
  }

  /** Also one that is ending. */
  get stored(): StoredTurn | undefined {
    return this.journal.turns.current(this.threadId);
  }

  /** One that can still be stopped, or given a message. */
  get open(): StoredTurn | undefined {
    return this.ending ? undefined : this.stored;
  }

  async settled(): Promise<void> {
    while (this.ending) await this.ending.done;
  }

  beginCheckpoint(turn: StoredTurn): Promise<void> {
    return this.checkpoints.beginTurn(turn, this.driver().ownTurnLabel);
  }

  checkpointed(): Promise<void> {
    return this.checkpoints.settled(this.threadId);
  }

  hear(activity: AgentActivity): void {
    const { journal, threadId } = this;
    this.activity = activity;
    if (activity.exited) this.exit(activity.end ?? COMPLETED);
    else this.followAgent();
    // A turn that is ending tells of the call together with its end, which is when the user is notified.
    const calling = activity.calling ?? false;
    if (!this.ending && calling !== journal.threads.internals(threadId).calling)
      journal.set(threadId, { calling });
  }

  /** What the agent does while a turn is starting is left for when it has taken the message. */
  followAgent(): void {
    const { open } = this;
    const { working, end = COMPLETED } = this.activity;
    if (open?.state === "starting") return;
    if (open && !working) void this.finish(open, end);
    if (open || !working) return;
    this.ending?.store();
    this.journal.open(this.threadId, "agent");
    if (this.stored) void this.beginCheckpoint(this.stored);
  }

  /** The checkpoint comes first, so that nothing done to the files after a turn's end is taken for the agent's. */
  async finish(turn: StoredTurn, reported: WorkEnd): Promise<void> {
    if (awaitsMessage(turn)) return this.drop(turn);
    const { journal, threadId } = this;
    const end = this.explain(turn, reported);
    const store = (): void => {
      if (this.ending?.store !== store) return;
      this.writer.flush();
      if (isUnsent(end.error) && turn.messageItem !== null) journal.withdraw(threadId, turn.messageItem);
      journal.end(turn, end, { calling: this.activity.calling ?? false });
      this.ending = null;
      queueMicrotask(() => this.ended.notify());
    };
    const done = this.checkpoints.endTurn(turn).then(async () => {
      await this.whenRoom(store);
      if (this.ending?.store === store) this.ending = null;
    });
    this.ending = { store, done };
    await done;
  }

  /** A turn that its agent never took up leaves no trace, so a message that is tried again keeps its number. */
  drop(turn: StoredTurn): void {
    this.journal.record(this.threadId, () => {
      this.journal.turns.remove(turn);
      this.checkpoints.dropTurn(turn);
    });
  }

  /** For an agent that is being stopped for good. The stored turn stays as it is. */
  async letGo(stopping: Promise<void>): Promise<void> {
    this.patient = false;
    await Promise.all([stopping, this.settled()]);
  }

  /** Or a thread whose turn ended on a full disk would stay busy. */
  whenRoom(write: () => void): Promise<void> {
    return writeWhenRoom(write, () => this.patient).catch((error: unknown) => this.logFailure(error));
  }

  private explain(turn: StoredTurn, end: WorkEnd): WorkEnd {
    if (turn.state !== "stopping" && end.outcome !== "interrupted")
      return end.error ? { ...end, notice: adviceFor(explainFullDisk(end.error)) } : end;
    const said = { level: "info", text: "Interrupted" } as const;
    const notice = end.notice ?? (this.driver().abilities.keepsTranscript ? undefined : said);
    return { outcome: "interrupted", tokens: end.tokens, notice };
  }

  /** It does not wait for the checkpoint, since a message taken meanwhile would find no agent. */
  private exit({ outcome, notice }: WorkEnd): void {
    const { journal, open, threadId } = this;
    const halts = outcome === "failed" || (outcome === "cut-off" && open);
    const change: ThreadChange = { status: "exited", calling: false, halt: halts ? outcome : null };
    journal.record(threadId, () => {
      journal.set(threadId, change);
      if (open) void this.finish(open, { outcome });
      this.ending?.store();
      if (notice) journal.transcripts.notice(threadId, notice);
      journal.set(threadId, { ...change, updatedAt: Date.now() });
    });
  }

  private logFailure(error: unknown): void {
    this.log.error({ err: error, threadId: this.threadId }, "could not store a turn");
  }
}
