import { messageOf } from "@trestle/protocol/refusal";
import type { Checkpoint } from "@trestle/protocol/review";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import { writeWhenRoom } from "../../platform/full-disk.ts";
import type { Logger } from "../../platform/log.ts";
import type {
  Beginning,
  CheckpointStore,
  EndedCheckpoint,
  HandEdit,
  StoredCheckpoint,
} from "../../records/checkpoints.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnKey, TurnStore } from "../../records/turns.ts";
import type { Checkouts, Indexes, ThreadCheckout } from "../checkouts.ts";
import { commitPrivately } from "../git/exact-bytes.ts";
import { git } from "../git/git.ts";
import { EditJournal } from "./edit-journal.ts";
import { applyEdits, type Edits } from "./file-edits.ts";
import { withHandEdits } from "./hand-edits.ts";
import { type Items, listItems, type Snapshot } from "./items.ts";
import { CHECKPOINT_REFS, foldOldRefs, isTimeToFold } from "./refs.ts";
import { type ShownChange, shownChanges, totalsOf } from "./shown-changes.ts";
import type { FullSnapshot, Vaults } from "./vaults.ts";

const LABEL_CHARACTERS = 80;

const refOf = ({ threadId, number }: TurnKey): string => `${CHECKPOINT_REFS}/${threadId}/${number}`;

/** One checkout's part in a step of Trestle's own that changes files, between its two snapshots. */
export interface StepPart extends Indexes {
  checkout: ThreadCheckout;
  before: FullSnapshot;
}

/** Changes files wholly or not at all, and with `finish` as a part of it. */
type Apply<Change> = (change: Change, finish?: () => Promise<void>) => Promise<void>;

export interface WholeStep {
  number: number;
  parts: StepPart[];
  apply: Apply<[ThreadCheckout, Edits][]>;
}

/** A step that changes one checkout. */
export interface OwnStep extends StepPart {
  number: number;
  apply: Apply<Edits>;
}

type About = Pick<StoredCheckpoint, "threadId" | "kind" | "label">;
type Opened = Omit<StepPart, "before">;

const partOf = <List extends string | null>(list: List, { position }: ThreadCheckout): List =>
  (list?.split(" ")[position] ?? null) as List;

/** Keeps a thread's files as they were before and after each turn. A checkpoint's ref is the after, and its parent the before. */
export class Checkpoints {
  private readonly perThread = new KeyedQueue();
  private readonly warned = new Set<string>();

  constructor(
    readonly store: CheckpointStore,
    readonly vaults: Vaults,
    private readonly journals: string,
    private readonly checkouts: Checkouts,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
    private readonly log: Logger,
  ) {}

  /** Newest first. */
  list(threadId: string): Checkpoint[] {
    return this.store
      .list(threadId)
      .flatMap(({ number, kind, label, at, undoneBy, fileCount, additions, deletions }) =>
        kind === "turn" || kind === "discard"
          ? { number, kind, label, at, undone: undoneBy !== null, fileCount, additions, deletions }
          : [],
      );
  }

  async snapshotsOf(
    checkout: ThreadCheckout,
    checkpoint: EndedCheckpoint,
  ): Promise<Record<"before" | "after", Snapshot>> {
    const { before, after, extrasBefore, extrasAfter } = checkpoint;
    return {
      before: await this.load(checkout, before, extrasBefore),
      after: await this.load(checkout, after, extrasAfter),
    };
  }

  /** Everything in its two snapshots, such that what lies between them is the checkpoint's own doing. */
  async itemsOf(
    checkout: ThreadCheckout,
    checkpoint: EndedCheckpoint,
    snapshots: Record<"before" | "after", Snapshot>,
  ): Promise<Record<"before" | "after", Items>> {
    const before = await listItems(checkout, snapshots.before);
    const after = await listItems(checkout, snapshots.after);
    const edits = JSON.parse(checkpoint.handEdits) as HandEdit[];
    if (edits.length === 0) return { before, after };
    const edited = await withHandEdits(checkout, { before, after }, edits);
    // An agent may work while the user edits. A turn is all but the edits, and the user's own step is only those.
    return checkpoint.kind === "turn" ? { before: edited, after } : { before, after: edited };
  }

  /** Does nothing within a turn. It never rejects: a turn goes ahead without its checkpoint. */
  beginTurn({ threadId, number }: TurnKey, label: string): Promise<void> {
    return this.quietly(threadId, async () => {
      if (this.store.open({ threadId, number })) return;
      // A missing folder is the turn's to report.
      const all = await this.checkouts.all(threadId).catch(() => []);
      if (all.length > 0)
        await this.opening(all, (opened) => this.begin(opened, { threadId, number, kind: "turn", label }));
    });
  }

  endTurn({ threadId, number }: TurnKey): Promise<void> {
    return this.quietly(threadId, async () => {
      const open = this.store.open({ threadId, number });
      if (!open) return;
      try {
        await this.opening(await this.checkouts.requireAll(threadId), (opened) => this.end(opened, open));
      } catch (error) {
        this.whenRoom(() => this.store.remove(open));
        throw error;
      }
    });
  }

  /** For a turn that never reached its agent. The next one takes its number, and its ref with it. */
  dropTurn(turn: TurnKey): void {
    this.store.remove(turn);
    // Again, for one that is still being begun.
    void this.quietly(turn.threadId, async () => this.store.remove(turn));
  }

  /** Takes back the edits that the last bridge died in, and ends the checkpoints that it left open. */
  recover(): void {
    for (const journal of EditJournal.unfinished(this.journals)) {
      try {
        journal.rollBack();
      } catch (error) {
        this.log.error({ err: error, staging: journal.staging }, "could not take back an unfinished edit");
        journal.forget();
      }
    }
    for (const checkpoint of this.store.abandoned()) void this.endTurn(checkpoint);
  }

  /** Resolves once every checkpoint that has been asked for so far is stored. */
  settled(threadId: string): Promise<void> {
    return this.betweenTurns(threadId, async () => {});
  }

  /** A turn that begins meanwhile waits for this, since it waits for its checkpoint. */
  betweenTurns<Result>(threadId: string, work: () => Promise<Result>): Promise<Result> {
    return this.perThread.run(threadId, work);
  }

  /** Saves the files, lets `change` change them, and resolves with the checkpoint's number. */
  aroundAll(about: About, change: (step: WholeStep) => Promise<void>): Promise<number> {
    const { threadId } = about;
    return this.perThread.run(threadId, async () =>
      this.opening(await this.checkouts.requireAll(threadId), async (opened) => {
        const number = this.store.nextOwnNumber(threadId);
        const { begun, parts } = await this.begin(opened, { ...about, number });
        const apply: WholeStep["apply"] = (edits, finish = async () => {}) =>
          applyEdits(this.checkouts.folderOf(threadId), edits, this.journals, finish);
        try {
          await change({ number, parts, apply });
        } finally {
          await this.end(opened, begun);
        }
        return number;
      }),
    );
  }

  around(checkout: ThreadCheckout, about: About, change: (step: OwnStep) => Promise<void>): Promise<number> {
    return this.aroundAll(about, async ({ number, parts, apply }) => {
      const part = parts[checkout.position];
      if (part)
        await change({ ...part, number, apply: (edits, finish) => apply([[checkout, edits]], finish) });
    });
  }

  drained(): Promise<void> {
    return this.perThread.drained();
  }

  private opening<Result>(
    [checkout, ...others]: ThreadCheckout[],
    work: (opened: Opened[]) => Promise<Result>,
  ): Promise<Result> {
    if (!checkout) return work([]);
    return this.checkouts.withIndexes(checkout, (indexes) =>
      this.opening(others, (opened) => work([{ checkout, ...indexes }, ...opened])),
    );
  }

  private load(checkout: ThreadCheckout, trees: string, extras: string | null): Promise<Snapshot> {
    return this.vaults.load(checkout.threadId, partOf(trees, checkout), partOf(extras, checkout));
  }

  /** Takes a snapshot of each checkout, and gives the two lists by which a checkpoint names them. */
  private async capture(
    opened: Opened[],
    { kind }: Pick<About, "kind">,
  ): Promise<{ taken: (Opened & { snapshot: FullSnapshot })[]; trees: string; extras: string }> {
    const [taken, names]: [(Opened & { snapshot: FullSnapshot })[], string[]] = [[], []];
    for (const each of opened) {
      const { checkout, exact } = each;
      const snapshot = await this.vaults.capture(
        checkout.threadId,
        checkout,
        exact,
        kind === "turn" ? "watched" : "scanned",
      );
      names.push(await this.vaults.store(checkout.threadId, snapshot.extras));
      taken.push({ ...each, snapshot });
    }
    return { taken, trees: taken.map(({ snapshot }) => snapshot.tree).join(" "), extras: names.join(" ") };
  }

  private async begin(
    opened: Opened[],
    about: About & TurnKey,
  ): Promise<{ begun: Beginning; parts: StepPart[] }> {
    const at = Date.now();
    const { taken, trees, extras } = await this.capture(opened, about);
    const begun = { ...about, at, before: trees, extrasBefore: extras };
    for (const { checkout, snapshot } of taken)
      await git(checkout.root, [
        "update-ref",
        refOf(begun),
        await commitPrivately(checkout.root, snapshot.tree, [], "Before"),
      ]);
    this.store.begin(begun);
    return { begun, parts: taken.map(({ snapshot, ...each }) => ({ ...each, before: snapshot })) };
  }

  private async end(opened: Opened[], begun: Beginning): Promise<void> {
    const { taken, trees, extras } = await this.capture(opened, begun);
    const prompt = this.promptOf(begun);
    const isSame = trees === begun.before && (begun.kind === "turn" || extras === begun.extrasBefore);
    if (isSame && prompt === undefined) {
      this.store.remove(begun);
      for (const { checkout } of taken) await git(checkout.root, ["update-ref", "-d", refOf(begun)]);
      return;
    }
    const label = prompt === undefined ? begun.label : labelOf(prompt);
    const changes: ShownChange[][] = [];
    for (const { checkout, snapshot: after } of taken) {
      const { root } = checkout;
      await git(root, [
        "update-ref",
        refOf(begun),
        await commitPrivately(root, after.tree, [refOf(begun)], "After"),
      ]);
      changes.push(
        await shownChanges(checkout, {
          before: await this.load(checkout, begun.before, begun.extrasBefore),
          after,
        }),
      );
    }
    this.store.end(begun, {
      ...totalsOf(changes.flat()),
      label,
      after: trees,
      extrasAfter: extras,
      endedAt: Date.now(),
    });
    this.checkouts.changes.notify(begun.threadId);
    if (isTimeToFold(begun.number))
      this.perThread
        .run(begun.threadId, async () => {
          for (const { checkout } of taken) await foldOldRefs(checkout.root, begun.threadId);
        })
        .catch((err: unknown) => this.log.warn({ err }, "could not fold old checkpoints"));
  }

  private promptOf(turn: TurnKey): string | undefined {
    const item = this.turns.find(turn)?.messageItem;
    const body = item ? this.transcripts.item(turn.threadId, item)?.body : undefined;
    return body?.type === "user" ? body.text : undefined;
  }

  private quietly(threadId: string, work: () => Promise<void>): Promise<void> {
    return this.perThread.run(threadId, work).catch((error: unknown) => {
      this.log.warn({ err: error, threadId }, "could not take a checkpoint");
      if (this.warned.has(threadId)) return;
      this.warned.add(threadId);
      const text = "No checkpoint could be taken, so this turn cannot be undone.";
      this.whenRoom(() =>
        this.transcripts.notice(threadId, { level: "warning", text, detail: messageOf(error) }),
      );
    });
  }

  /** A full disk may be why a checkpoint failed, and the turn must not wait to have that stored. */
  private whenRoom(write: () => void): void {
    writeWhenRoom(write, () => true).catch((err: unknown) =>
      this.log.error({ err }, "could not store a failure"),
    );
  }
}

function labelOf(text: string): string {
  const [line = ""] = text
    .trimStart()
    .slice(0, 4 * LABEL_CHARACTERS)
    .split(/\r?\n/);
  const characters = [...line];
  if (characters.length > LABEL_CHARACTERS) return `${characters.slice(0, LABEL_CHARACTERS).join("")}…`;
  return line || "Attachments";
}
