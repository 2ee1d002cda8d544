import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ThreadPull } from "@trestle/protocol/pull-request";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { LandMethod } from "@trestle/protocol/review";
import type { PullStanding } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Config } from "../../platform/config.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { PullLinks, WaitingMerge } from "../../records/pull-links.ts";
import type { CheckoutKey } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { UserPrograms } from "../../runtime/user-programs.ts";
import { fetchBase, findBase } from "../../workspace/git/base.ts";
import type { UserGit } from "../../workspace/git/user-git.ts";
import type { Standings } from "../threads/standings.ts";
import { commentsHandoff, readComments } from "./comments.ts";
import { gh, ghRow, ghRows } from "./gh.ts";
import { GhPull, GhPullDetail, type PullDetail, toPullDetail } from "./pull-shapes.ts";
import { listRemotes } from "./remotes.ts";

// Checks are reported some time after a push. Until then, a commit seems to have none.
const CHECKS_APPEAR_MS = 60_000;

/** Follows each thread's own pull request, from its review to its merge. */
export class ThreadPulls {
  private readonly perThread = new KeyedQueue();

  constructor(
    private readonly config: Config,
    private readonly conversations: Conversations,
    private readonly programs: UserPrograms,
    private readonly projects: Projects,
    private readonly pullLinks: PullLinks,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly userGit: UserGit,
  ) {}

  /** Null if it has none. One that the agent or the user opened elsewhere is found by its branch. */
  async read(key: CheckoutKey): Promise<ThreadPull | null> {
    const url = this.pullLinks.urlOf(key) ?? (await this.discover(key));
    if (!url) return null;
    const { isHeldBack: _, ...pull } = await this.view(key, url);
    if (pull.state === "merged") await this.noticeMerge(key);
    const comments = pull.state === "open" ? await readComments(this.programs, this.folderOf(key), url) : [];
    return { ...pull, comments, mergesBy: this.waitingOf(key)?.method ?? null };
  }

  /** Keeps what the thread's row says of it true. */
  async refresh(key: CheckoutKey): Promise<void> {
    const url = this.pullLinks.urlOf(key);
    const pull = url && (await this.view(key, url).catch(() => null));
    if (pull && pull.state === "merged") await this.noticeMerge(key);
  }

  async sendComments(key: CheckoutKey, ids: string[]): Promise<void> {
    this.threads.requireActive(key.threadId);
    const pull = await this.read(key);
    const chosen = pull?.comments.filter(({ id }) => ids.includes(id)) ?? [];
    if (!pull || chosen.length === 0)
      throw new Refusal("CONFLICT", "Those comments have been resolved or deleted.");
    this.conversations.send(key.threadId, {
      id: randomUUID(),
      text: commentsHandoff(pull.number, chosen),
      attachments: [],
    });
  }

  async markReady(key: CheckoutKey): Promise<void> {
    await gh(this.programs, ["pr", "ready", await this.requireUrl(key)], {
      cwd: this.folderOf(key),
    });
  }

  /** Only `commit` is merged. Unlike GitHub's auto-merge, this needs no setting of the repository's, and waits for every check. */
  async mergeOncePassed(key: CheckoutKey, chosen: LandMethod | undefined, commit: string): Promise<void> {
    const url = await this.requireUrl(key);
    const pull = await this.view(key, url);
    const obstacle = pull.draft ? "It is still a draft." : obstacleTo(pull, commit);
    if (obstacle) throw new Refusal("CONFLICT", `#${pull.number} cannot be merged. ${obstacle}`);
    const { id, landBy } = this.projects.require(this.threads.checkout(key).projectId);
    const method = chosen ?? landBy;
    this.projects.update(id, { landBy: method });
    this.pullLinks.setWaiting(key, { method, commit });
    const problem = await this.tryMerge(key);
    if (problem) throw new Refusal("CONFLICT", `#${pull.number} was not merged. ${problem}`);
  }

  cancelMerge(key: CheckoutKey): Promise<void> {
    return this.perThread.run(key.threadId, async () => this.pullLinks.setWaiting(key, null));
  }

  /** Resolves with why it has given up, if it has. It goes on waiting while GitHub cannot be reached. */
  tryMerge(key: CheckoutKey): Promise<string | null> {
    return this.perThread.run(key.threadId, async () => {
      const waiting = this.waitingOf(key);
      const pull = waiting && (await this.view(key, waiting.url).catch(() => null));
      if (!waiting || !pull) return null;
      const isEarly = pull.checks.length === 0 && Date.now() - pull.updatedAt < CHECKS_APPEAR_MS;
      const isDue = !isEarly && !pull.isHeldBack && pull.checks.every(({ state }) => state !== "pending");
      let problem = pull.state === "merged" ? null : obstacleTo(pull, waiting.commit);
      if (pull.state === "open" && !problem) {
        if (!isDue) return null;
        const args = [
          "pr",
          "merge",
          waiting.url,
          `--${waiting.method}`,
          `--match-head-commit=${waiting.commit}`,
        ];
        problem = await gh(this.programs, args, { cwd: this.folderOf(key) }).then(() => null, messageOf);
      }
      this.pullLinks.setWaiting(key, null);
      const text = `Pull request #${pull.number} ${problem ? `was not merged. ${problem}` : "was merged."}`;
      this.transcripts.notice(key.threadId, { level: problem ? "warning" : "info", text });
      if (problem) this.threads.updateCheckout(key, { unread: true });
      else await this.noticeMerge(key);
      return problem;
    });
  }

  private async noticeMerge(key: CheckoutKey): Promise<void> {
    const { landed, baseBranch } = this.threads.checkout(key);
    const folder = this.folderOf(key);
    const base = !landed && (await findBase(folder, baseBranch));
    if (!base) return;
    await fetchBase(this.userGit, folder, base, this.config.current.deadlines.git_fetch);
    await this.standings.refresh(key.threadId);
  }

  private async discover(key: CheckoutKey): Promise<string | undefined> {
    const { branch, worktree } = this.threads.checkout(key);
    const cwd = this.folderOf(key);
    const remotes = branch && worktree ? await listRemotes(cwd) : [];
    if (remotes.length === 0) return undefined;
    const rows = await ghRows(this.programs, ["pr", "list", "--state=open", `--head=${branch}`], GhPull, {
      cwd,
    });
    // Anybody's fork may have a branch of this name.
    const url = rows.find(
      (row) =>
        row.headRefName === branch &&
        (!row.isCrossRepository ||
          remotes.some(({ owner }) => owner === row.headRepositoryOwner?.login?.toLowerCase())),
    )?.url;
    if (url) this.pullLinks.link(key, url);
    return url;
  }

  private async requireUrl(key: CheckoutKey): Promise<string> {
    const url = this.pullLinks.urlOf(key) ?? (await this.discover(key));
    if (url) return url;
    throw new Refusal("NOT_FOUND", "This thread has no pull request.");
  }

  private waitingOf(key: CheckoutKey): WaitingMerge | undefined {
    return (
      this.threads.find(key.threadId) &&
      this.pullLinks
        .waiting()
        .find((each) => each.threadId === key.threadId && each.repository === key.repository)
    );
  }

  private async view(key: CheckoutKey, url: string): Promise<PullDetail> {
    const pull = toPullDetail(
      await ghRow(this.programs, ["pr", "view", url], GhPullDetail, { cwd: this.folderOf(key) }),
    );
    const checks =
      (["failed", "pending", "passed"] as const).find((state) =>
        pull.checks.some((check) => check.state === state),
      ) ?? null;
    const standing: PullStanding = {
      number: pull.number,
      state: pull.state === "open" && pull.draft ? "draft" : pull.state,
      checks,
    };
    if (!isDeepStrictEqual(standing, this.threads.checkout(key).pull))
      this.threads.updateCheckout(key, { pull: standing });
    return pull;
  }

  private folderOf(key: CheckoutKey): string {
    return join(this.projects.require(this.threads.checkout(key).projectId).path, key.repository);
  }
}

function obstacleTo({ state, commit, conflicting, checks }: PullDetail, wanted: string): string | null {
  if (state !== "open") return `It is ${state}.`;
  if (commit !== wanted) return "Its branch has newer commits than the one that was chosen.";
  if (conflicting) return "It conflicts with its base.";
  const failed = checks.filter((check) => check.state === "failed").map(({ name }) => name);
  return failed.length > 0 ? `These checks failed: ${failed.join(", ")}.` : null;
}
