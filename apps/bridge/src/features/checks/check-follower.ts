import { randomUUID } from "node:crypto";
import { isAtWork } from "@trestle/protocol/activity";
import type { CheckResult } from "@trestle/protocol/checks";
import { isQueued } from "@trestle/protocol/landing-queue";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Config } from "../../platform/config.ts";
import type { Database } from "../../platform/database.ts";
import type { EventStream } from "../../records/events.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import type { ProjectScripts } from "../setup/scripts.ts";
import type { Checks } from "./checks.ts";
import { failureMessage } from "./failure-message.ts";
import { touchedBy } from "./touched.ts";

const NAMED_FILES = 5;

/** Runs the check after a turn, and hands its failures to an agent that is to fix it until it passes. */
export class CheckFollower {
  private readonly perThread = new KeyedQueue();
  /** What each thread was last warned of. */
  private readonly warned = new Map<string, string>();
  private isClosed = false;

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly checks: Checks,
    private readonly config: Config,
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly projects: Projects,
    private readonly scripts: ProjectScripts,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
    events: EventStream,
  ) {
    events.follow("checks", (event) => {
      if (event.type !== "turn-ended" || !this.hasCheck(event.thread)) return;
      const { id } = event.thread;
      // Stop, or an agent that fails, ends the fixing too.
      threads.update(id, { checkDue: true, ...(event.outcome !== "completed" && { fixing: null }) });
      database.afterCommit(() => void this.follow(id));
    });
  }

  /** Resolves once the first round is arranged. */
  async fix(threadId: string, rounds = this.config.current.fix_rounds, consent?: string): Promise<void> {
    await this.scripts.requireAllowed(threadId, "check", consent);
    await this.checkouts.requireAll(threadId);
    if (isQueued(this.threads.requireActive(threadId).landing))
      throw new Refusal("CONFLICT", "This thread is in the landing queue, which checks it by itself.");
    this.threads.update(threadId, { fixing: { round: 0, rounds }, checkDue: true });
    void this.follow(threadId);
  }

  /** Stops the check and the fixing. A turn that has begun goes on. */
  stop(threadId: string): void {
    this.threads.update(threadId, { fixing: null, checkDue: false });
    this.checks.stop(threadId);
  }

  recover(): void {
    for (const { id } of this.threads.listOwedCheck()) {
      this.checks.show(id, null);
      void this.follow(id);
    }
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await this.checks.close();
    await this.perThread.drained();
  }

  private hasCheck({ projectId, fixing }: Thread): boolean {
    try {
      return fixing !== null || this.scripts.recipe(projectId).check !== undefined;
    } catch {
      return false;
    }
  }

  private follow(threadId: string): Promise<void> {
    const work = async (): Promise<void> => {
      await this.checkpoints.settled(threadId);
      const thread = this.threads.find(threadId);
      if (this.isClosed || !thread || isAtWork(thread) || !this.threads.internals(threadId).checkDue) return;
      const turn = this.turns.latest(threadId)?.number;
      const result = await this.check(thread).catch((error: unknown) => {
        if (thread.fixing)
          this.transcripts.notice(threadId, {
            level: "error",
            text: `The check could not run. ${messageOf(error)}`,
          });
        return null;
      });
      // After another turn, or after the next start, all of this is done again.
      const now = this.threads.require(threadId);
      if (this.isClosed || isAtWork(now) || this.turns.latest(threadId)?.number !== turn) return;
      if (now.fixing && !thread.fixing) return;
      this.database.transaction(() => this.conclude(now, result));
    };
    return this.perThread.run(threadId, work).catch(() => this.threads.update(threadId, { fixing: null }));
  }

  private async check(thread: Thread): Promise<CheckResult | null> {
    const { id: threadId, fixing, status, projectId, landing } = thread;
    if (status !== "active") return null;
    const turn = this.turns.latest(threadId);
    const tree = await this.checkouts.readTrees(threadId, "watched");
    const isAsked = fixing?.round === 0;
    if (turn && !isAsked) this.turns.setTree({ threadId, number: turn.number }, tree);
    await this.pointOutChanges(thread);
    const known = this.checks.resultFor(threadId, tree);
    // A round may have mended what git ignores, such as a missing package.
    if (fixing) return (isAsked && known) || this.checks.run(threadId);
    const isWanted = this.projects.require(projectId).checksTurns && !isQueued(landing);
    // Turns that follow each other without a pause are checked as one.
    const since = this.checks.lastEndedAt(threadId);
    const hasChanged =
      this.checkpoints.list(threadId).some(({ at, fileCount }) => at > since && fileCount > 0) ||
      Boolean(turn?.fileCount);
    return isWanted && hasChanged && !known && turn?.outcome === "completed"
      ? this.checks.run(threadId)
      : known;
  }

  private async pointOutChanges(thread: Thread): Promise<void> {
    const script = await this.scripts.find(thread.id, "check");
    if (!script || !this.turns.latest(thread.id)?.fileCount) return;
    const touched = await touchedBy(this.checkouts, thread, script.command);
    const names =
      touched.slice(0, NAMED_FILES).join(", ") + (touched.length > NAMED_FILES ? " and more" : "");
    if (touched.length === 0 || this.warned.get(thread.id) === names + script.fingerprint) return;
    this.warned.set(thread.id, names + script.fingerprint);
    const next = script.allowed
      ? "Look at that before you trust a pass."
      : "It does not run until you allow it.";
    const text = `This thread has changed the check itself, or what it names: ${names}. ${next}`;
    this.transcripts.notice(thread.id, { level: "warning", text });
  }

  private conclude({ id, fixing, status }: Thread, result: CheckResult | null): void {
    const goesOn = fixing && status === "active" && result?.passed === false && fixing.round < fixing.rounds;
    this.threads.update(id, {
      checkDue: false,
      fixing: goesOn ? { ...fixing, round: fixing.round + 1 } : null,
    });
    if (!fixing || !result) return;
    const rounds = `${fixing.round} round${fixing.round === 1 ? "" : "s"}`;
    if (goesOn) {
      const lead = `The project's check fails (round ${fixing.round + 1} of ${fixing.rounds}).`;
      this.conversations.send(id, { id: randomUUID(), text: failureMessage(lead, result), attachments: [] });
    } else if (result.passed)
      this.transcripts.notice(id, {
        level: "info",
        text: `The check passes${fixing.round ? ` after ${rounds}` : ""}.`,
      });
    else
      this.transcripts.notice(id, {
        level: "warning",
        text: `The check still fails after ${rounds}, so fixing has stopped.`,
      });
  }
}
