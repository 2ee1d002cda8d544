import { Refusal } from "@trestle/protocol/refusal";
import type { ChangedFile, Diff, DiffLook, DiffScope, FileChange } from "@trestle/protocol/review";
import type { CheckoutKey } from "../../records/threads/checkouts.ts";
import type { Look } from "../../records/threads/store.ts";
import type { Threads } from "../../records/threads/threads.ts";
import { type Checkouts, holderOf, leadOf, type ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import type { Snapshot } from "../../workspace/checkpoints/items.ts";
import { type ShownChange, shownChanges, totalsOf } from "../../workspace/checkpoints/shown-changes.ts";
import { sharedChanges } from "../../workspace/files/shared-files.ts";
import { readOwnCommits } from "../../workspace/git/branch-state.ts";
import { versionOf, versionOfAll } from "../../workspace/git/parts.ts";
import { rawPath, shownPath } from "../../workspace/git/raw-paths.ts";
import { remerge } from "../../workspace/git/remerge.ts";
import { type Checkout, subtree, type TreeChange } from "../../workspace/git/trees.ts";
import { readChange, readNewSide } from "./file-change.ts";
import { type Looks, withoutBase } from "./looks.ts";

export interface DiffRequest extends DiffScope {
  threadId: string;
  /** Whether to leave out files that were kept once, and are ignored or gone now. */
  hideIgnored: boolean;
  /** An owner has it before their eyes. */
  isOnScreen?: boolean;
  /** It is asked again and again, so it has to be cheap. */
  isPolled?: boolean;
}

interface NamedFile {
  path: string;
  version?: string;
}

/** What differs in one checkout. */
interface Comparison {
  /** It can read the objects of both sides. */
  checkout: ThreadCheckout;
  trees: [before: string, after: string];
  changes: ShownChange[];
}

type Sides = Record<"before" | "after", Snapshot> & Pick<Comparison, "checkout"> & { looks?: [Look, Look] };

const REMEMBERED_DIFFS = 32;

const keyOf = (
  { turn, commit, uncommitted, unseen, queued, against }: DiffRequest,
  { threadId, repository }: CheckoutKey,
): string => JSON.stringify([threadId, repository, turn, commit, uncommitted, unseen, queued, against]);
const plain = (tree: string): Snapshot => ({ tree, extras: null });

/** What a thread, or one of its turns or commits, has changed. Paths are from the thread's folder. */
export class Diffs {
  /** The latest comparison for each request. It serves the files of the list that a client was just sent. */
  private readonly remembered = new Map<string, Comparison>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly checkpoints: Checkpoints,
    private readonly looks: Looks,
    private readonly threads: Threads,
  ) {}

  async read(request: DiffRequest, limit: number): Promise<Diff> {
    const [lists, versions]: [TreeChange[][], string[]] = [[], []];
    for (const checkout of await this.checkoutsOf(request)) {
      const changes = await this.visible(await this.compare(request, checkout), request);
      const lead = rawPath(leadOf(checkout));
      versions.push(versionOfAll(changes));
      lists.push(
        changes.map((change) => ({ ...change, path: lead + change.path, oldPath: lead + change.oldPath })),
      );
    }
    const changes = lists.flat();
    return {
      ...totalsOf(changes),
      version: versions.join(" "),
      files: mostTelling(changes, limit).map(describe),
    };
  }

  async readFile(
    request: DiffRequest,
    file: NamedFile,
    look: DiffLook,
  ): Promise<FileChange & Pick<ChangedFile, "version">> {
    const { checkout, change } = await this.find(request, file);
    return { ...(await readChange(checkout, change, look)), version: versionOf(change) };
  }

  async readLines(request: DiffRequest, file: Required<NamedFile>): Promise<string[]> {
    const { checkout, change } = await this.find(request, file);
    if (versionOf(change) === file.version) return readNewSide(checkout, change);
    throw new Refusal("CONFLICT", `${file.path} has changed since it was shown.`);
  }

  /** Given the `version` from a list, it need not look at the folder again. */
  private async find(
    request: DiffRequest,
    { path, version }: NamedFile,
  ): Promise<{ checkout: Checkout; change: ShownChange }> {
    const missing = new Refusal("NOT_FOUND", `${path} is not among these changes.`);
    const holder = holderOf(await this.checkoutsOf(request), path);
    if (!holder) throw missing;
    const narrowed = (whole: Comparison): Comparison => ({
      ...whole,
      changes: whole.changes.filter((change) => shownPath(change.path) === holder.path),
    });
    const known = this.remembered.get(keyOf(request, holder.checkout));
    const found =
      known?.checkout.root === holder.checkout.root &&
      narrowed(known).changes.some((change) => versionOf(change) === version)
        ? known
        : await this.compare(request, holder.checkout);
    const [change] = await this.visible(narrowed(found), request);
    if (!change) throw missing;
    return { checkout: found.checkout, change };
  }

  /** Only the thread's own commits are shown. Any other may be one that a guest was never meant to read. */
  private async checkoutsOf({ threadId, repository, commit }: DiffRequest): Promise<ThreadCheckout[]> {
    const all = await this.checkouts.requireAll(threadId, repository);
    if (!commit) return all;
    for (const checkout of all) if (await this.ownCommit(checkout, commit)) return [checkout];
    throw new Refusal("NOT_FOUND", `${commit.slice(0, 7)} is not among this thread's commits.`);
  }

  private async ownCommit(checkout: ThreadCheckout, start: string): Promise<string | undefined> {
    return (await readOwnCommits(checkout, this.threads.checkout(checkout))).find(({ id }) =>
      id.startsWith(start),
    )?.id;
  }

  private async compare(request: DiffRequest, own: ThreadCheckout): Promise<Comparison> {
    const { remembered } = this;
    const { checkout, looks, ...sides } = await this.sidesOf(request, own);
    const key = keyOf(request, own);
    const trees: Comparison["trees"] = [sides.before.tree, sides.after.tree];
    const known = remembered.get(key);
    let changes = known?.trees.join() === trees.join() ? known.changes : undefined;
    if (!changes) {
      changes = await shownChanges(checkout, sides);
      if (looks) changes = await withoutBase(checkout, looks, changes);
    }
    remembered.delete(key);
    remembered.set(key, { checkout, trees, changes });
    for (const old of [...remembered.keys()].slice(0, -REMEMBERED_DIFFS)) remembered.delete(old);
    return { checkout, trees, changes };
  }

  private async sidesOf(request: DiffRequest, checkout: ThreadCheckout): Promise<Sides> {
    const { checkouts, checkpoints } = this;
    const { threadId, turn, commit, uncommitted, against } = request;
    const at = async (revision: string): Promise<Snapshot> =>
      plain(await subtree(checkout, revision, checkout.prefix));
    if (turn)
      return {
        checkout,
        ...(await checkpoints.snapshotsOf(checkout, checkpoints.store.require(threadId, turn))),
      };
    if (commit) {
      const id = await this.ownCommit(checkout, commit);
      return { checkout, before: await at(`${id}^`), after: await at(`${id}`) };
    }
    const tree = await checkouts.readTree(checkout, request.isPolled ? "watched" : "scanned");
    const after = plain(tree);
    if (uncommitted) return { checkout, before: await at("HEAD"), after };
    if (against) return { ...(await this.otherThread(checkout, against)), after };
    const now = { tree, base: await checkouts.baseTree(checkout) };
    if (request.isOnScreen) this.looks.see(checkout, now);
    const { worktree, landingPlan } = this.threads.checkout(checkout);
    if (request.queued && landingPlan) {
      // With the base merged in by git alone, what remains is how conflicts were settled and whatever else was done.
      const { base, tree: ours } = landingPlan.approved;
      return { checkout, before: plain(await remerge(checkout, { base, ours, theirs: now.base })), after };
    }
    const then = request.unseen && (await this.looks.since(checkout));
    // In the project's own folder the base is the last commit, which the thread's own work moves.
    return {
      checkout,
      before: plain(then ? then.tree : now.base),
      after,
      looks: then && worktree ? [then, now] : undefined,
    };
  }

  private async otherThread(
    checkout: ThreadCheckout,
    otherId: string,
  ): Promise<Pick<Sides, "checkout" | "before">> {
    if (this.threads.require(otherId).projectId !== this.threads.require(checkout.threadId).projectId)
      throw new Refusal("BAD_REQUEST", "Only threads of one project can be compared.");
    const other = await this.checkouts.require(otherId, checkout.repository);
    const folders = [checkout.env, other.env].map((env) => env.GIT_ALTERNATE_OBJECT_DIRECTORIES);
    const env = {
      ...checkout.env,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: [...folders, JSON.stringify(other.env.GIT_OBJECT_DIRECTORY)].join(
        ":",
      ),
    };
    return { checkout: { ...checkout, env }, before: plain(await this.checkouts.readTree(other)) };
  }

  private async visible(
    { checkout, trees, changes }: Comparison,
    request: DiffRequest,
  ): Promise<ShownChange[]> {
    if (!request.hideIgnored) return changes;
    return sharedChanges(checkout, changes, {
      base: await this.checkouts.baseTree(checkout),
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
