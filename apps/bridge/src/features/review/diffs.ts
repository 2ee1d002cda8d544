import { Refusal } from "@trestle/protocol/refusal";
import type { ChangedFile, Diff, DiffScope, FileChange } from "@trestle/protocol/review";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import type { Snapshot } from "../../workspace/checkpoints/items.ts";
import { type ShownChange, shownChanges, totalsOf } from "../../workspace/checkpoints/shown-changes.ts";
import { sharedChanges } from "../../workspace/files/shared-files.ts";
import { readOwnCommits } from "../../workspace/git/branch-state.ts";
import { versionOf, versionOfAll } from "../../workspace/git/parts.ts";
import { shownPath } from "../../workspace/git/raw-paths.ts";
import { type Checkout, subtree, type TreeChange } from "../../workspace/git/trees.ts";
import { readChange } from "./file-change.ts";

export interface DiffRequest extends DiffScope {
  threadId: string;
  /** Whether to leave out files that were kept once, and are ignored or gone now. */
  hideIgnored: boolean;
}

interface Comparison {
  trees: [before: string, after: string];
  changes: ShownChange[];
}

const REMEMBERED_DIFFS = 16;

const keyOf = ({ threadId, turn, commit, uncommitted }: DiffRequest): string =>
  `${threadId} ${turn} ${commit} ${uncommitted}`;
const plain = (tree: string): Snapshot => ({ tree, extras: null });

/** What a thread, or one of its turns or commits, has changed. */
export class Diffs {
  /** The latest comparison for each request. It serves the files of the list that a client was just sent. */
  private readonly remembered = new Map<string, Comparison>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly threads: Threads,
  ) {}

  async read(request: DiffRequest, limit: number): Promise<Diff> {
    const checkout = await this.checkouts.require(request.threadId);
    const changes = await this.visible(await this.compare(request, checkout), request, checkout);
    return {
      ...totalsOf(changes),
      version: versionOfAll(changes),
      files: mostTelling(changes, limit).map(describe),
    };
  }

  /** Given the `version` from a list, it need not look at the folder again. */
  async readFile(
    request: DiffRequest,
    { path, version, whole }: { path: string; version?: string; whole: boolean },
  ): Promise<FileChange & Pick<ChangedFile, "version">> {
    const checkout = await this.checkouts.require(request.threadId);
    const narrowed = ({ trees, changes }: Comparison): Comparison => ({
      trees,
      changes: changes.filter((change) => shownPath(change.path) === path),
    });
    const known = this.remembered.get(keyOf(request));
    const found =
      known && narrowed(known).changes.some((change) => versionOf(change) === version)
        ? known
        : await this.compare(request, checkout);
    const [change] = await this.visible(narrowed(found), request, checkout);
    if (!change) throw new Refusal("NOT_FOUND", `${path} is not among these changes.`);
    return { ...(await readChange(checkout, change, whole)), version: versionOf(change) };
  }

  private async compare(request: DiffRequest, checkout: Checkout): Promise<Comparison> {
    const { remembered } = this;
    const sides = await this.sidesOf(request, checkout);
    const trees: Comparison["trees"] = [sides.before.tree, sides.after.tree];
    const known = remembered.get(keyOf(request));
    const changes =
      known?.trees.join() === trees.join() ? known.changes : await shownChanges(checkout, sides);
    remembered.delete(keyOf(request));
    remembered.set(keyOf(request), { trees, changes });
    for (const key of [...remembered.keys()].slice(0, -REMEMBERED_DIFFS)) remembered.delete(key);
    return { trees, changes };
  }

  private async sidesOf(
    request: DiffRequest,
    checkout: Checkout,
  ): Promise<Record<"before" | "after", Snapshot>> {
    const { checkouts, checkpoints } = this;
    const { threadId, turn, commit, uncommitted } = request;
    const at = async (revision: string): Promise<Snapshot> =>
      plain(await subtree(checkout, revision, checkout.prefix));
    if (turn) return checkpoints.snapshotsOf(checkpoints.store.require(threadId, turn));
    if (commit) {
      const id = await this.requireOwn(threadId, checkout, commit);
      return { before: await at(`${id}^`), after: await at(id) };
    }
    const before = uncommitted ? await at("HEAD") : plain(await checkouts.baseTree(threadId, checkout));
    return {
      before,
      after: plain((await checkouts.withIndexes(checkout, ({ converted }) => converted.read())).tree),
    };
  }

  /** Any other commit may be one that a guest was never meant to read. */
  private async requireOwn(threadId: string, checkout: Checkout, commit: string): Promise<string> {
    const record = { ...this.threads.require(threadId), ...this.threads.internals(threadId) };
    const own = (await readOwnCommits(checkout, record)).find(({ id }) => id.startsWith(commit));
    if (own) return own.id;
    throw new Refusal("NOT_FOUND", `${commit.slice(0, 7)} is not among this thread's commits.`);
  }

  private async visible(
    { trees, changes }: Comparison,
    request: DiffRequest,
    checkout: Checkout,
  ): Promise<ShownChange[]> {
    if (!request.hideIgnored) return changes;
    return sharedChanges(checkout, changes, {
      base: await this.checkouts.baseTree(request.threadId, checkout),
      before: trees[0],
    });
  }
}

/** When there are too many, it is nearly always a folder of generated files. So new files in crowded folders go first. */
function mostTelling(changes: TreeChange[], limit: number): TreeChange[] {
  if (changes.length <= limit) return changes;
  const topOf = ({ path }: TreeChange): string => path.slice(0, path.indexOf("/") + 1);
  const crowds = new Map<string, number>();
  for (const change of changes) crowds.set(topOf(change), (crowds.get(topOf(change)) ?? 0) + 1);
  const ranked = changes
    .map((change) => ({ change, rank: change.before ? 0 : (crowds.get(topOf(change)) ?? 0) }))
    .sort((a, b) => a.rank - b.rank);
  const kept = new Set(ranked.slice(0, limit).map(({ change }) => change));
  return changes.filter((change) => kept.has(change));
}

function describe(change: TreeChange): ChangedFile {
  const { path, oldPath, before, after, lines } = change;
  const kept = path === oldPath ? "modified" : "renamed";
  return {
    path: shownPath(path),
    oldPath: path === oldPath ? null : shownPath(oldPath),
    status: before ? (after ? kept : "deleted") : "added",
    additions: lines?.additions ?? 0,
    deletions: lines?.deletions ?? 0,
    binary: lines === null,
    version: versionOf(change),
  };
}
