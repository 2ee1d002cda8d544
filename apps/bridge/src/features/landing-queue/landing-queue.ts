import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { isAtWork } from "@trestle/protocol/activity";
import { isQueued, isUnderWay, type QueueEntry, type QueueOptions } from "@trestle/protocol/landing-queue";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Landing, Thread } from "@trestle/protocol/thread";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Config } from "../../platform/config.ts";
import type { Database } from "../../platform/database.ts";
import type { Logger } from "../../platform/log.ts";
import type { EventStream } from "../../records/events.ts";
import type { LandingPlan } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checks } from "../checks/checks.ts";
import type { ProjectScripts } from "../setup/scripts.ts";
import type { Standings } from "../threads/standings.ts";
import type { Passage, Verdict } from "./passage.ts";

/** After this many tries in a row that proved nothing, the user is asked. */
const MOST_REPEATS = 5;
const REASON_CHARACTERS = 600;

const baseOf = ({ projectId, baseBranch }: Thread): string => `${projectId} ${baseBranch}`;

/** Lands threads one after another on each base. All that it knows is stored with them. */
export class LandingQueue {
  /** By base, the try that is being made. */
  private readonly tries = new Map<string, { threadId: string; ended: Promise<void> }>();
  private readonly repeats = new Map<string, number>();
  private isClosed = false;

  constructor(
    private readonly checks: Checks,
    private readonly config: Config,
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly log: Logger,
    private readonly passage: Passage,
    private readonly scripts: ProjectScripts,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
    events: EventStream,
  ) {
    events.listen((event) => event.type === "thread" && event.thread.landing && this.advance());
    this.advance();
  }

  list(): QueueEntry[] {
    return this.threads
      .listLanding()
      .flatMap(({ id, title, landing }) => (landing ? { threadId: id, title, ...landing } : []));
  }

  /** All of them or none. One that is there already keeps its place, and its files count as seen. */
  async add(threadIds: string[], options: QueueOptions): Promise<void> {
    const seen = new Map<string, Pick<LandingPlan, "approved" | "needsCheck">>();
    for (const id of threadIds) {
      await this.refuseUnfit(id);
      const needsCheck = (await this.scripts.find(id, "check")) !== null;
      seen.set(id, { needsCheck, approved: await this.passage.keepFiles(id) });
    }
    this.database.transaction(() => {
      for (const [id, found] of seen) {
        const { landing } = this.threads.requireOpen(id);
        const last = this.list().at(-1)?.position ?? 0;
        const plan = isQueued(landing) ? this.threads.internals(id).landingPlan : null;
        const afterTurn = this.turns.latest(id)?.number ?? 0;
        this.threads.update(id, { fixing: null, landingPlan: { ...plan, ...options, ...found, afterTurn } });
        if (isUnderWay(landing)) continue;
        const position = landing && plan ? landing.position : last + 1;
        this.threads.update(id, {
          landing: { state: "waiting", reason: null, hold: null, position, tries: 0 },
        });
      }
    });
  }

  /** Lets one that is held go on. A look names the files that it was for. */
  release(threadId: string, tree: string | undefined): void {
    const { landing, title } = this.threads.require(threadId);
    const plan = this.threads.internals(threadId).landingPlan;
    if (!landing?.hold || !plan)
      throw new Refusal("CONFLICT", `"${title}" does not wait for you in the queue.`);
    if (landing.tree !== tree)
      throw new Refusal("CONFLICT", `"${title}" has changed again. Look at it once more.`);
    this.database.transaction(() => {
      if (landing.hold === "look" && plan.unseen)
        this.threads.update(threadId, { landingPlan: { ...plan, approved: plan.unseen } });
      this.set(threadId, { state: "waiting" });
    });
  }

  remove(threadId: string): void {
    const { landing, title } = this.threads.require(threadId);
    if (!landing) throw new Refusal("NOT_FOUND", `"${title}" is not in the landing queue.`);
    this.threads.update(threadId, { landing: null, landingPlan: null });
    if (landing.state === "checking") this.checks.stop(threadId);
  }

  /** These trade places among themselves, so that they come in this order. */
  reorder(threadIds: string[]): void {
    const entries = this.list().filter((entry) => threadIds.includes(entry.threadId));
    const inOrder = entries.toSorted((a, b) => threadIds.indexOf(a.threadId) - threadIds.indexOf(b.threadId));
    this.database.transaction(() => {
      for (const [index, { threadId, title: _, ...landing }] of inOrder.entries())
        this.threads.update(threadId, { landing: { ...landing, position: entries[index]?.position ?? 0 } });
    });
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.checks.close();
    await Promise.all([...this.tries.values()].map(({ ended }) => ended));
  }

  private async refuseUnfit(threadId: string): Promise<void> {
    this.threads.requireOpen(threadId);
    const thread = await this.standings.report(threadId);
    const why = whyUnfit(thread);
    if (why) throw new Refusal("CONFLICT", `"${thread.title}" ${why}`);
    // Once it is in the queue, a check that needs consent holds it there instead.
    if (!isQueued(thread.landing) && (await this.scripts.find(threadId, "check"))?.allowed === false)
      throw new Refusal(
        "FORBIDDEN",
        `The check of "${thread.title}" is new or has changed. Review it, then allow it.`,
      );
  }

  /** Brings each entry in line with its thread, and begins a try on every base that has none. */
  private advance(): void {
    if (this.isClosed) return;
    for (const { id } of this.threads.listLanding()) {
      if ([...this.tries.values()].some(({ threadId }) => threadId === id)) continue;
      this.follow(this.threads.require(id));
      const thread = this.threads.require(id);
      const base = baseOf(thread);
      const isReady = isUnderWay(thread.landing) && thread.landing?.state !== "fixing";
      if (!isReady || isAtWork(thread) || thread.setup === "running" || this.tries.has(base)) continue;
      const ended = Promise.resolve()
        .then(() => this.tryToLand(id))
        .catch((err: unknown) => this.log.error({ err, threadId: id }, "the landing queue failed"))
        .then(() => {
          this.tries.delete(base);
          this.advance();
        });
      this.tries.set(base, { threadId: id, ended });
    }
  }

  private follow(thread: Thread): void {
    const { id, landing, status } = thread;
    if (!landing) return;
    const isGone = status === "archived" || status === "destroyed";
    // One that has finished is listed until its agent goes on to other work.
    if (isQueued(landing) ? isGone : isAtWork(thread)) this.remove(id);
    else if (isQueued(landing)) this.set(id, this.afterAgent(thread, landing));
  }

  /** A turn that did not end well has left half-done work, whoever began it. */
  private afterAgent(thread: Thread, landing: Landing): Partial<Landing> {
    const { state, hold } = landing;
    if (state === "checking") return { state: "waiting" };
    if (isAtWork(thread)) return hold === "blocked" ? {} : landing;
    const turn = this.turns.latest(thread.id);
    const isNew = turn && turn.number > (this.threads.internals(thread.id).landingPlan?.afterTurn ?? 0);
    if (thread.halt && (isNew || state === "fixing"))
      return { hold: "blocked", reason: "Its agent could not go on. Open the thread to see why." };
    if (isNew && turn.outcome !== "completed") return { state: "rejected", reason: "Its agent was stopped." };
    return state === "fixing" ? { state: "waiting" } : landing;
  }

  private async tryToLand(threadId: string): Promise<void> {
    this.set(threadId, { state: "checking" });
    const verdict = await this.passage
      .tryToLand(threadId)
      .catch((error: unknown): Verdict => ({ kind: "held", hold: "blocked", reason: messageOf(error) }));
    const thread = this.threads.find(threadId);
    if (thread?.landing?.state !== "checking") return;
    if (verdict.kind !== "landed" && (this.isClosed || isAtWork(thread))) return;
    const repeats = verdict.kind === "again" ? (this.repeats.get(threadId) ?? 0) + 1 : 0;
    this.repeats.set(threadId, repeats % MOST_REPEATS);
    const { reason, output } = verdict;
    if (verdict.kind === "faulty") return this.handOver(thread, verdict);
    if (verdict.kind === "landed" || verdict.kind === "rejected")
      this.conclude(threadId, { state: verdict.kind, reason });
    else if (verdict.kind === "held")
      this.conclude(threadId, { state: "waiting", hold: verdict.hold, tree: verdict.tree, reason }, output);
    else if (repeats < MOST_REPEATS) this.set(threadId, { state: "waiting" });
    else this.conclude(threadId, { state: "waiting", hold: "blocked", reason });
  }

  private async handOver(
    { id, landing, status }: Thread,
    { reason, output, handoff, conflict }: Extract<Verdict, { kind: "faulty" }>,
  ): Promise<void> {
    const tries = landing?.tries ?? 0;
    const fixes = this.threads.internals(id).landingPlan?.fix && status === "active";
    if (fixes && tries < this.config.current.fix_rounds)
      return this.database.transaction(() => {
        const text = `This thread is in the landing queue. ${handoff}`;
        this.conversations.send(id, { id: randomUUID(), text, attachments: [] });
        this.set(id, { state: "fixing", reason, tries: tries + 1 });
      });
    if (conflict && tries === 0) await this.passage.abandon(id).catch(() => {});
    const after = tries > 0 ? ` Its agent had ${tries} ${tries === 1 ? "try" : "tries"}.` : "";
    this.conclude(id, { state: "rejected", reason: reason + after }, output);
  }

  /** For what the thread's own page should tell too. */
  private conclude(threadId: string, change: Partial<Landing>, detail?: string): void {
    const hasLanded = change.state === "landed";
    const lead = change.hold
      ? "The landing queue waits for you."
      : "The landing queue has rejected this thread.";
    this.database.transaction(() => {
      this.set(threadId, change);
      const text = hasLanded ? `${change.reason}, from the landing queue.` : `${lead} ${change.reason}`;
      this.transcripts.notice(threadId, {
        level: hasLanded ? "info" : "warning",
        text,
        detail: detail || undefined,
      });
      if (!hasLanded) this.threads.update(threadId, { unread: true });
    });
  }

  /** What is left out of a change is cleared, but for the place and the count. */
  private set(threadId: string, change: Partial<Landing>): void {
    const known = this.threads.find(threadId)?.landing;
    if (!known) return;
    const { state, position, tries } = known;
    const reason = change.reason?.slice(0, REASON_CHARACTERS) ?? null;
    const landing = { state, position, tries, hold: null, ...change, reason };
    if (!isDeepStrictEqual(landing, known))
      this.threads.update(threadId, { landing, ...(!isQueued(landing) && { landingPlan: null }) });
  }
}

function whyUnfit(thread: Thread): string | undefined {
  if (thread.repositories.length > 0)
    return "has several repositories, and the queue lands only one. Merge it from Changes.";
  if (!thread.worktree || !thread.baseBranch)
    return "has no worktree and base of its own, so there is nothing to land.";
  if (isQueued(thread.landing) || isAtWork(thread)) return undefined;
  return thread.landed || thread.changedFiles === 0 ? "has no changes to land." : undefined;
}
