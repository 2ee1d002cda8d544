import { once } from "node:events";
import { existsSync } from "node:fs";
import { isAtWork } from "@trestle/protocol/activity";
import type { Ending } from "@trestle/protocol/plugin-agent";
import { Refusal } from "@trestle/protocol/refusal";
import type { PlannedThread, Thread, WorkAtRisk } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import { titleFrom } from "../../agents/turns/title.ts";
import type { Database } from "../../platform/database.ts";
import type { Logger } from "../../platform/log.ts";
import type { Projects } from "../../records/projects/projects.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Sandboxes } from "../../runtime/sandbox/sandboxes.ts";
import type { SignalSockets } from "../../runtime/signal-sockets.ts";
import type { Terminals } from "../../runtime/terminals/terminals.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import type { ThreadRequest } from "../../workspace/worktrees/start-point.ts";
import type { Worktrees } from "../../workspace/worktrees/worktrees.ts";
import type { ProjectGranting } from "../setup/grants.ts";
import type { ProjectScripts } from "../setup/scripts.ts";
import type { Preparations } from "./preparations.ts";
import type { Shelving } from "./shelving.ts";

/** For a thread that does not begin empty. */
export interface Origin {
  /** Puts files into its new worktree. */
  furnish?(root: string): Promise<void>;
  /** Runs in the transaction that stores it. */
  record?(): void;
}

/** Takes threads from one status to the next, one step at a time for each thread. */
export class ThreadLifecycle {
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly granting: ProjectGranting,
    private readonly log: Logger,
    private readonly preparations: Preparations,
    private readonly projects: Projects,
    private readonly providers: Providers,
    private readonly sandboxes: Sandboxes,
    private readonly scripts: ProjectScripts,
    private readonly shelving: Shelving,
    private readonly signalSockets: SignalSockets,
    private readonly terminals: Terminals,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly worktrees: Worktrees,
  ) {}

  /** Takes back the worktrees of threads that were never stored. */
  recover(): void {
    for (const { projectId, threadId } of this.worktrees.maker.intents.list())
      this.takeBack(projectId, threadId);
  }

  async create(request: ThreadRequest, origin: Origin = {}): Promise<Thread> {
    try {
      return await this.make(request, origin);
    } catch (error) {
      this.takeBack(request.projectId, request.id);
      throw error;
    }
  }

  /** Says when all is ready, and takes it back once `signal` aborts, unless the thread has been started. */
  async *prepare(plan: PlannedThread, signal: AbortSignal = AbortSignal.abort()): AsyncGenerator<"ready"> {
    if (signal.aborted) return;
    const abandoned = once(signal, "abort").then(() => this.takeBack(plan.projectId, plan.id));
    await this.perThread.run(plan.id, () => this.preparations.make(plan));
    yield "ready";
    await abandoned;
  }

  private takeBack(projectId: string, threadId: string): void {
    const { log, preparations } = this;
    this.perThread
      .run(threadId, () => preparations.takeBack(projectId, threadId))
      .catch((error: unknown) => log.warn({ err: error, threadId }, "could not take back a worktree"));
  }

  private make(request: ThreadRequest, origin: Origin): Promise<Thread> {
    const { conversations, database, projects, providers, threads, transcripts, worktrees } = this;
    const { id, message } = request;
    return this.perThread.run(id, async () => {
      const existing = threads.find(id);
      if (existing) return existing;
      const project = projects.require(request.projectId);
      const provider = providers.require(request.provider);
      if (message) conversations.admit({ id, kind: provider.kind }, message);
      if (request.attemptId && (!request.worktree || request.fromBranch))
        throw new Refusal("BAD_REQUEST", "Each attempt needs a worktree and a new branch of its own.");
      const isSandboxed = request.mode === "sandboxed";
      conversations.requireFitsMode({ ...request, kind: provider.kind });
      if (isSandboxed) await this.sandboxes.tools();
      const title = request.title ?? titleFrom(message);
      const spare = await this.preparations.claim(request);
      const { notices, ...workplace } = await worktrees.create(project, request, title, spare);
      await this.preparations.settle(id, workplace.forkCommit === spare?.commit);
      if (!request.startAt) notices.push(...(await this.workLeftBehind(project.id, workplace.baseBranch)));
      if (isSandboxed) notices.push(...this.granting.noticesFor(project.id));
      if (workplace.worktreeRoot) await origin.furnish?.(workplace.worktreeRoot);
      const copyProblem = workplace.worktreeRoot && (await this.scripts.copyFiles(project.id, workplace.cwd));
      const now = Date.now();
      database.transaction(() => {
        threads.insert({
          ...workplace,
          id,
          title,
          projectId: project.id,
          provider: provider.key,
          kind: provider.kind,
          setup: null,
          setupProblem: null,
          waitsForSetup:
            workplace.worktreeRoot !== null &&
            !copyProblem &&
            this.scripts.recipe(project.id).setup !== undefined,
          port: null,
          status: "active",
          activity: "idle",
          attention: null,
          turn: null,
          halt: null,
          usageLimit: null,
          branchTitle:
            workplace.madeBranch && !(request.branch ?? request.fromBranch ?? request.startAt) ? title : null,
          named: request.title !== undefined,
          unread: false,
          mode: request.mode ?? "approval-required",
          plan: request.plan ?? false,
          model: request.model ?? null,
          effort: request.effort ?? null,
          options: request.options ?? {},
          taskKey: request.taskKey ?? null,
          attemptId: request.attemptId ?? null,
          createdAt: now,
          updatedAt: now,
        });
        worktrees.maker.intents.fulfil(id);
        origin.record?.();
        for (const notice of notices) transcripts.notice(id, notice);
        if (message) conversations.send(id, message);
        else conversations.resume(id);
      });
      if (isSandboxed) await this.runPostCheckout(id);
      if (workplace.worktreeRoot) await this.scripts.setUp(id, copyProblem);
      return threads.require(id);
    });
  }

  archive(id: string): Promise<Thread> {
    return this.step(id, (thread) => this.retire(thread, "archive"));
  }

  workAtRisk(id: string): Promise<WorkAtRisk> {
    return this.shelving.workAtRisk(id);
  }

  /** Removes the worktree after saving it. The conversation is kept, so that the thread can be restored whole. */
  destroy(id: string): Promise<Thread> {
    return this.step(id, async (thread) => {
      if (thread.status === "destroyed") return;
      await this.shelving.refuseUnsaveable(id);
      await this.retire(thread, "destroy");
      await this.shelving.remove(id, "destroy");
    });
  }

  /** Archives the thread and puts its worktree away, for as long as it takes. */
  free(id: string): Promise<Thread> {
    return this.step(id, async (thread) => {
      if (thread.status === "destroyed" || thread.freed) return;
      if (!thread.worktree) throw new Refusal("CONFLICT", `"${thread.title}" has no worktree to free.`);
      if (isAtWork(thread))
        throw new Refusal("CONFLICT", `"${thread.title}" is at work, so it was left alone.`);
      await this.retire(thread, "archive");
      await this.shelving.remove(id, "free");
    });
  }

  restore(id: string): Promise<Thread> {
    const { conversations, database, scripts, threads } = this;
    return this.step(id, async (thread) => {
      const reopen = (): void =>
        database.transaction(() => {
          threads.update(id, { freed: false });
          if (thread.status !== "active") conversations.reopen(id);
        });
      const needsSetup = await this.shelving.bringBack(thread, reopen);
      if (needsSetup) await scripts.setUp(id, await scripts.copyFiles(thread.projectId, thread.cwd));
    });
  }

  async removeProject(projectId: string): Promise<void> {
    const { projects, threads } = this;
    projects.require(projectId);
    const own = threads.list().filter((thread) => thread.projectId === projectId);
    await Promise.all(own.map((thread) => this.archive(thread.id)));
    projects.remove(projectId);
  }

  /** Lets steps in progress finish, so that shutdown never cuts one between git and the database. What was only prepared goes. */
  async close(): Promise<void> {
    await this.perThread.drained();
    this.recover();
    await this.perThread.drained();
  }

  private async runPostCheckout(id: string): Promise<void> {
    for (const key of keysOf(this.threads.require(id))) {
      const notices = await this.worktrees.maker.runPostCheckout(
        this.threads.checkout(key).worktreeRoot ?? "",
      );
      for (const notice of notices) this.transcripts.notice(id, notice);
    }
  }

  /** A thread that builds on another starts from that one's last commit. */
  private async workLeftBehind(projectId: string, base: string | null): Promise<Notice[]> {
    const other = this.threads
      .list()
      .find(
        (thread) =>
          thread.projectId === projectId &&
          thread.worktree &&
          thread.branch === base &&
          existsSync(thread.cwd),
      );
    const root = other?.repositories.length === 0 && this.threads.internals(other.id).worktreeRoot;
    const status = ["status", "--porcelain", "--untracked-files=normal", "--ignore-submodules=dirty"];
    if (!root || !(await gitOrNull(root, status))) return [];
    const text = `"${other.title}" has uncommitted changes, which this thread lacks. Commit them there, then update here.`;
    return [{ level: "warning", text }];
  }

  private async retire(thread: Thread, ending: Ending): Promise<void> {
    const { id, status } = thread;
    if (status === "archived" && ending === "destroy") await this.conversations.end(id, ending);
    if (status === "archived" || status === "destroyed") return;
    this.threads.update(id, { status: "archived", updatedAt: Date.now() });
    await this.conversations.end(id, ending);
    await this.terminals.endThread(id);
    await this.sandboxes.clear(id);
    this.signalSockets.close(id);
    this.threads.update(id, { port: null, preview: null });
  }

  private step(id: string, work: (thread: Thread) => Promise<void>): Promise<Thread> {
    return this.perThread.run(id, async () => {
      await work(this.threads.require(id));
      return this.threads.require(id);
    });
  }
}
