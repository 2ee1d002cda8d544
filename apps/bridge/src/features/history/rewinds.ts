import { Refusal } from "@trestle/protocol/refusal";
import type { Unclaimed } from "@trestle/protocol/review";
import type { Message } from "@trestle/protocol/thread";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Database } from "../../platform/database.ts";
import type { CheckpointStore } from "../../records/checkpoints.ts";
import type { Rewind, RewindStore } from "../../records/rewinds.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { named } from "../../workspace/git/raw-paths.ts";
import type { Standings } from "../threads/standings.ts";
import type { FileRewind, FilesRewound } from "./file-rewind.ts";

/** One change of a conversation's end for another. */
interface Swap {
  from: number;
  /** The files go back past every checkpoint that was begun since. */
  since: number;
  /** Its first turn has no checkpoint, as one that took place elsewhere. */
  isUnsaved?: boolean;
  /** What takes the place of the end. Without it, the conversation just stops there. */
  returning?: { notice: number; rewind: Rewind };
}

/** Takes a thread's conversation and files back to before a turn. What is set aside is kept, and can come back. */
export class Rewinds {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: CheckpointStore,
    private readonly conversations: Conversations,
    private readonly database: Database,
    private readonly files: FileRewind,
    private readonly standings: Standings,
    private readonly store: RewindStore,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  /** With a message, the conversation runs again from there. */
  async rewind(threadId: string, number: number, policy: Unclaimed, message?: Message): Promise<void> {
    if (message) this.conversations.admit(this.threads.require(threadId), message);
    await this.swap(threadId, policy, () => {
      const turn = this.turns.summaries(threadId).find((each) => each.number === number);
      if (!turn) throw new Refusal("NOT_FOUND", `This thread has no turn ${number}, or it has been rewound.`);
      return { from: turn.firstItem, since: turn.startedAt, isUnsaved: turn.fileCount === null };
    });
    if (message) this.conversations.send(threadId, message);
  }

  /** The latest that can be taken back. One whose notice was itself rewound cannot, until that is back. */
  latest(threadId: string): { notice: number; at: number } | undefined {
    const items = this.store.notices(threadId).map((notice) => this.transcripts.item(threadId, notice));
    const item = items.find((each) => each?.body.type === "notice");
    return item && { notice: item.id, at: item.at };
  }

  takeBack(threadId: string, notice: number, policy: Unclaimed): Promise<void> {
    return this.swap(threadId, policy, () => {
      const rewind =
        this.transcripts.item(threadId, notice)?.body.type === "notice" && this.store.find(threadId, notice);
      if (!rewind) throw new Refusal("NOT_FOUND", "That rewind has been taken back already.");
      return { from: rewind.from, since: rewind.at, returning: { notice, rewind } };
    });
  }

  private swap(threadId: string, policy: Unclaimed, plan: () => Swap): Promise<void> {
    const { checkouts, conversations } = this;
    return checkouts.exclusively(threadId, async () => {
      conversations.requireBendable(this.threads.requireActive(threadId).id);
      checkouts.requireKey(threadId);
      const swap = plan();
      conversations.requireEmptyQueue(threadId);
      await conversations.stopAgent(threadId);
      const at = Date.now();
      const [checkout] = await checkouts.all(threadId);
      const [first, ...later] = this.checkpoints
        .list(threadId)
        .filter((each) => each.at >= swap.since)
        .reverse();
      const record = (files: FilesRewound): void =>
        this.database.transaction(() => this.record(threadId, swap, at, files));
      if (checkout && first) await this.files.run(checkout, [first, ...later], policy, record);
      else record({ spared: [], tookMore: false });
      conversations.clearHalt(threadId);
      checkouts.changes.notify(threadId);
      await this.standings.count(threadId);
    });
  }

  private record(threadId: string, swap: Swap, at: number, files: FilesRewound): void {
    const { from, returning } = swap;
    const { threads, transcripts, turns } = this;
    this.conversations.requireEmptyQueue(threadId);
    const { provider } = threads.require(threadId);
    const { agentConversation, news } = threads.internals(threadId);
    const leaving = turns.summaries(threadId).filter(({ firstItem }) => firstItem >= from);
    const shown = transcripts.shown(threadId, from);
    const items = shown
      .filter(({ id }) => id !== returning?.notice)
      .map(({ id, body }): Rewind["items"][number] => [id, body]);
    const aside: Rewind = {
      at,
      from,
      items,
      turns: leaving.map(({ number }) => number),
      undone: this.checkpoints
        .list(threadId)
        .flatMap(({ number, undoneBy }): Rewind["undone"] => (undoneBy === null ? [] : [[number, undoneBy]])),
      provider,
      agentConversation,
      news,
    };
    for (const { id } of shown) transcripts.replace(threadId, id, { type: "withdrawn" });
    turns.setRewound(threadId, aside.turns, true);

    const back = returning?.rewind;
    for (const [id, body] of back?.items ?? []) transcripts.replace(threadId, id, body);
    turns.setRewound(threadId, back?.turns ?? [], false);
    this.markUndone(threadId, swap);
    if (returning) this.store.remove(threadId, returning.notice);
    const conversation = back?.provider === provider ? back.agentConversation : null;
    threads.update(threadId, {
      agentConversation: conversation,
      news: back?.news ?? "",
      forkOf: null,
      usage: null,
      updatedAt: Date.now(),
    });
    // Another rewind's notice is the only way to the turns that it holds.
    const holdsRewind = items.some(([id]) => this.store.find(threadId, id));
    if (back && leaving.length === 0 && !files.tookMore && !holdsRewind) return;
    const text = describe(swap, leaving.length, files);
    this.store.add(
      threadId,
      transcripts.add(threadId, { type: "notice", level: "info", text, remedy: "redo" }),
      aside,
    );
  }

  /** The files have gone back past some undos, or forward to them again. */
  private markUndone(threadId: string, { since, returning }: Swap): void {
    const all = this.checkpoints.list(threadId);
    const holding = new Set(all.filter(({ at }) => at < since).map(({ number }) => number));
    const earlier = new Map(returning?.rewind.undone);
    for (const checkpoint of all) {
      const { number, undoneBy } = checkpoint;
      const wanted = earlier.get(number) ?? (undoneBy !== null && holding.has(undoneBy) ? undoneBy : null);
      if (wanted !== undoneBy) this.checkpoints.setUndoneBy(checkpoint, wanted);
    }
  }
}

function describe({ returning, isUnsaved }: Swap, turns: number, { spared }: FilesRewound): string {
  const count = turns === 1 ? "1 turn" : `${turns} turns`;
  const sentences = [
    returning
      ? `Went back to the earlier version, and set ${turns > 0 ? count : "what was done since"} aside.`
      : `Rewound ${count}.`,
    isUnsaved && "What was changed in a turn that has no checkpoint stays as it is.",
    spared.length > 0 &&
      `These files were too large to have been saved, and stay as they are: ${named(spared)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
