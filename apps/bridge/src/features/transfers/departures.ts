import { createHash } from "node:crypto";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { Parcel } from "@trestle/protocol/transfers";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Attachments } from "../../records/attachments.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checkouts, ThreadCheckout } from "../../workspace/checkouts.ts";
import { findBase, forkPoint, tipsOf } from "../../workspace/git/base.ts";
import { slug } from "../../workspace/git/branch-names.ts";
import { git, gitLines } from "../../workspace/git/git.ts";
import { operationIn } from "../../workspace/git/git-state.ts";
import { commitsAmong, gatherLfs, writePack } from "../../workspace/transfer/objects.ts";
import { listOverlooked, readUncommitted, type Uncommitted } from "../../workspace/transfer/uncommitted.ts";
import { findWorkAtRisk } from "../../workspace/worktrees/work-at-risk.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { Parcels } from "./parcels.ts";
import { PARTS, type ThreadManifest } from "./thread-manifest.ts";

const NAMED_IGNORED = 10;

function refuse(message: string): never {
  throw new Refusal("CONFLICT", message);
}

const fingerprintOf = (head: string, { staged, files, deleted }: Uncommitted, nextItem: number): string =>
  createHash("sha256")
    .update(JSON.stringify([head, staged, files, deleted, nextItem]))
    .digest("hex");

/** The leaving side of a thread's move to another environment. */
export class Departures {
  constructor(
    private readonly attachments: Attachments,
    private readonly checkouts: Checkouts,
    private readonly conversations: Conversations,
    private readonly lifecycle: ThreadLifecycle,
    private readonly parcels: Parcels,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  /** `known` are commits that the other side has. The fingerprint tells later whether the thread is still as it was packed. */
  async pack(threadId: string, known: string[]): Promise<Parcel & { fingerprint: string }> {
    const checkout = await this.requireMovable(threadId);
    const { root } = checkout;
    const shared = await commitsAmong(root, known);
    if (shared.length === 0)
      refuse("That project has no commit in common with this thread's, so it is another repository.");
    const { ignored, nestedRepositories } = await findWorkAtRisk(root);
    if (nestedRepositories.total > 0)
      refuse(
        `${nestedRepositories.items.join(", ")} holds work of its own, which would stay behind. Push that first.`,
      );

    let fingerprint = "";
    const parcel = await this.parcels.pack(async (contents, scratch): Promise<ThreadManifest> => {
      const nextItem = this.transcripts.nextId(threadId);
      const head = await git(root, ["rev-parse", "HEAD"]);
      const { holders, ...uncommitted } = await readUncommitted(checkout, scratch);
      fingerprint = fingerprintOf(head, uncommitted, nextItem);
      const revisions = [head, uncommitted.staged, ...shared.map((commit) => `^${commit}`)];
      await writePack(holders.staged, revisions, join(contents, PARTS.history));
      await writePack(holders.files, [uncommitted.files], join(contents, PARTS.files));
      await gatherLfs(holders.staged, revisions, join(contents, PARTS.lfs));
      await this.attachments.copyOut(threadId, join(contents, PARTS.attachments));
      const described = await this.describe(checkout);
      return {
        ...described,
        head,
        uncommitted,
        ignored: [...(await listOverlooked(root)), ...ignored.items].slice(0, NAMED_IGNORED),
      };
    });
    return { ...parcel, fingerprint };
  }

  /** Archives the original, unless it has anything by now that its copy lacks. */
  async leave(threadId: string, fingerprint: string, to: string): Promise<Thread> {
    const checkout = await this.requireMovable(threadId);
    const head = await git(checkout.root, ["rev-parse", "HEAD"]);
    const uncommitted = await this.parcels.inScratch((scratch) => readUncommitted(checkout, scratch));
    this.conversations.requireEmptyQueue(threadId);
    if (fingerprintOf(head, uncommitted, this.transcripts.nextId(threadId)) !== fingerprint)
      refuse("It has changed since it was packed. Keep the one that you want, and archive the other.");
    const archived = await this.lifecycle.archive(threadId);
    this.transcripts.notice(threadId, { level: "info", text: `Moved to ${to}, where it goes on.` });
    return archived;
  }

  private async requireMovable(threadId: string): Promise<ThreadCheckout> {
    const { kind, landing, provider, repositories } = this.threads.requireOpen(threadId);
    if (kind !== "acp")
      refuse(`${provider} keeps its conversation to itself. Only an ACP agent's thread can be moved.`);
    if (repositories.length > 0) refuse("A thread of several repositories cannot be moved.");
    if (landing && !["landed", "rejected"].includes(landing.state))
      refuse("Take it out of the landing queue first.");
    this.conversations.requireEmptyQueue(threadId);
    const checkout = await this.checkouts.require(threadId);
    const operation = await operationIn(checkout);
    if (operation) refuse(`It is in the middle of a ${operation}. Finish or abort that first.`);
    if ((await gitLines(checkout.root, ["ls-files", "--unmerged"])).length > 0)
      refuse("Resolve its conflicts first.");
    return checkout;
  }

  private async describe({
    threadId,
    root,
  }: ThreadCheckout): Promise<Omit<ThreadManifest, "head" | "uncommitted" | "ignored">> {
    const { title, provider, mode, plan, model, effort, options, worktree, branch, baseBranch } =
      this.threads.require(threadId);
    const { forkCommit, news } = this.threads.internals(threadId);
    const items: ThreadManifest["items"] = [];
    for await (const page of this.transcripts.pages(threadId))
      items.push(...page.filter(({ body }) => body.type !== "notice" || body.remedy !== "redo"));
    return {
      ...{ title, provider, mode, plan, news, items },
      tuning: { model: model ?? undefined, effort: effort ?? undefined, options },
      branch: (worktree && branch) || `trestle/${slug(title)}`,
      baseBranch: worktree ? baseBranch : branch,
      fork: worktree ? await forkPoint(root, tipsOf(await findBase(root, baseBranch)), forkCommit) : null,
      turns: this.turns.summaries(threadId),
    };
  }
}
