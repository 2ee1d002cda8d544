import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { TurnSummary } from "@trestle/protocol/turn";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Attachments } from "../../records/attachments.ts";
import type { EndedCheckpoint } from "../../records/checkpoints.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checkouts, ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { inheritCheckpoints } from "../../workspace/checkpoints/inherit.ts";
import type { Snapshot } from "../../workspace/checkpoints/items.ts";
import { layOut } from "../../workspace/checkpoints/lay-out.ts";
import { resolveCommit } from "../../workspace/git/repository.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { Standings } from "../threads/standings.ts";
import { writePast } from "./past.ts";

export interface ForkRequest {
  threadId: string;
  /** The new thread's, so that a retry makes one. */
  id: string;
  turn?: number;
  provider?: string;
}

/** Starts a thread in a new worktree, with another's conversation and files as they were after one of its turns. */
export class Forks {
  constructor(
    private readonly attachments: Attachments,
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly conversations: Conversations,
    private readonly lifecycle: ThreadLifecycle,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  async fork({ threadId, id, turn: number, provider: chosen }: ForkRequest): Promise<Thread> {
    const { conversations, threads, transcripts } = this;
    const source = conversations.requireBendable(threadId);
    const provider = chosen ?? source.provider;
    conversations.requireTakesRecap(provider);
    const all = this.turns.summaries(threadId);
    const turn = all.findLast((each) => each.endedAt !== null && each.number === (number ?? each.number));
    if (!turn)
      throw new Refusal(
        "NOT_FOUND",
        `This thread has no finished turn${number ? ` ${number}` : ""} to fork from.`,
      );
    const turns = all.slice(0, all.indexOf(turn) + 1);
    const items = transcripts
      .shown(threadId, 0, all[turns.length]?.firstItem)
      .filter(
        ({ at, body }) => body.type !== "notice" || (body.remedy !== "redo" && at <= (turn.endedAt ?? at)),
      );

    const checkout = await this.checkouts.require(threadId);
    await this.checkpoints.settled(threadId);
    const snapshot = await this.filesAfter(threadId, checkout, turn);
    const commit = (await resolveCommit(checkout.root, snapshot.extras?.git.head ?? "HEAD")) ?? "HEAD";
    const { projectId, mode, plan, model, effort, options, title, branch } = source;
    const isSameAgent = provider === source.provider;
    const { store, vaults } = this.checkpoints;
    const earlier = store
      .list(threadId)
      .filter(({ at, number }) => number === turn.number || at < turn.startedAt);
    let inherited: EndedCheckpoint[] = [];
    await this.lifecycle.create(
      {
        ...{ id, projectId, provider, mode, plan, worktree: true },
        ...(isSameAgent && { model: model ?? undefined, effort: effort ?? undefined, options }),
        title: `${title.slice(0, LIMITS.titleCharacters - 7)} (fork)`,
        baseBranch: (source.worktree ? source.baseBranch : branch) ?? undefined,
        startAt: { commit, branch: source.worktree && branch ? `${branch}-fork` : "trestle/fork" },
      },
      {
        furnish: async (root) => {
          await layOut(checkout, snapshot, root);
          await this.attachments.copyAll(threadId, id);
          inherited = await inheritCheckpoints(vaults, threadId, earlier, { threadId: id, root });
        },
        record: () => {
          writePast(transcripts, this.turns, id, { items, turns });
          for (const checkpoint of inherited.reverse()) store.add(checkpoint);
          transcripts.notice(id, {
            level: "info",
            text: `Forked from "${title}" after turn ${turn.number}.`,
          });
          const news =
            "The user has forked this conversation. You now work in another folder, your current one. Never touch the earlier folder.\n";
          threads.update(id, { forkOf: isSameAgent ? { threadId, turn: turn.number } : null, news });
        },
      },
    );
    await this.standings.count(id);
    return threads.require(id);
  }

  /** A turn that was imported has no checkpoint. Its files are the earliest that are known. */
  private async filesAfter(threadId: string, checkout: ThreadCheckout, turn: TurnSummary): Promise<Snapshot> {
    const { checkpoints } = this;
    const next = checkpoints.store.list(threadId).findLast(({ at }) => at >= turn.startedAt);
    if (!next)
      return this.checkouts.withIndexes(checkout, ({ exact }) =>
        checkpoints.vaults.capture(threadId, checkout, exact),
      );
    return (await checkpoints.snapshotsOf(checkout, next))[next.number === turn.number ? "after" : "before"];
  }
}
