import { mkdtemp, rm } from "node:fs/promises";
import { join } from "node:path";
import type { ThreadName } from "./rpc.ts";
import { locate, Trial } from "./trial.ts";

export interface LiveThread extends ThreadName {
  branch: string;
  folder: string;
  base: string | null;
  /** Threads that share this are attempts at one prompt, of which only one will land. */
  attempt?: string;
}

/** A thread's work, as a commit that exists only during the scan. */
export interface Work extends LiveThread {
  root: string;
  prefix: string;
  commit: string;
  baseCommit: string;
  changed: Set<string>;
  baseConflicts: string[];
}

export interface Scan {
  at: number;
  works: Work[];
  clashes: { pair: [Work, Work]; files: string[] }[];
  /** For each base in turn. */
  order: { work: Work; conflicts: string[] }[];
  unchecked: { thread: LiveThread; problem: string }[];
  /** The conflicts of each pair of commits, which the next scan need not work out again. */
  merges: Map<string, string[]>;
}

/** Trial-merges the threads of one project, given oldest first. It changes no worktree, index, ref or object. */
export async function scan(threads: LiveThread[], scratchParent: string, last?: Scan): Promise<Scan> {
  const scratch = await mkdtemp(join(scratchParent, "scan-"));
  const found: Scan = { at: Date.now(), works: [], clashes: [], order: [], unchecked: [], merges: new Map() };
  let trial: Trial | undefined;
  const conflicts = async (git: Trial, ours: string, theirs: string): Promise<string[]> => {
    const key = `${ours} ${theirs}`;
    const files = last?.merges.get(key) ?? (await git.merge(ours, theirs)).conflicts;
    found.merges.set(key, files);
    return files;
  };
  try {
    for (const thread of threads) {
      try {
        const checkout = await locate(thread.folder);
        trial ??= new Trial(checkout, scratch);
        const { root, prefix } = checkout;
        const commit =
          found.works.find((work) => work.root === root)?.commit ?? (await trial.snapshot(checkout));
        const baseCommit = await findBase(trial, thread.base, commit);
        const changed = new Set(await trial.changedFiles(baseCommit, commit));
        const baseConflicts = changed.size > 0 ? await conflicts(trial, baseCommit, commit) : [];
        found.works.push({ ...thread, root, prefix, commit, baseCommit, changed, baseConflicts });
      } catch (error) {
        found.unchecked.push({ thread, problem: error instanceof Error ? error.message : String(error) });
      }
    }
    if (!trial) return found;
    const busy = found.works.filter(({ changed }) => changed.size > 0);
    for (const [place, one] of busy.entries()) {
      for (const other of busy.slice(place + 1).filter((each) => areRivals(one, each))) {
        const all = await conflicts(trial, one.commit, other.commit);
        const files = all.filter((file) => isBetween(file, one, other));
        if (files.length > 0) found.clashes.push({ pair: [one, other], files });
      }
    }
    for (const base of new Set(busy.map((work) => work.base))) {
      const sameBase = busy.filter((work) => work.base === base);
      found.order.push(...(await mergeOrder(trial, sameBase, found.clashes)));
    }
    return found;
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

const areRivals = (one: Work, other: Work): boolean =>
  one.root !== other.root && (one.attempt === undefined || one.attempt !== other.attempt);

/** A thread in the project's own folder has no base. Its work is what it has not committed. */
async function findBase(trial: Trial, base: string | null, snapshot: string): Promise<string> {
  for (const name of base === null ? [`${snapshot}^`] : [`refs/heads/${base}`, base]) {
    const commit = await trial.resolve(name);
    if (commit) return commit;
  }
  throw new Error(`Its base branch, ${base}, is gone.`);
}

/** Two bases may disagree, and that is neither thread's doing. */
function isBetween(file: string, one: Work, other: Work): boolean {
  if (one.baseCommit !== other.baseCommit) return one.changed.has(file) && other.changed.has(file);
  return !isWithBase(file, one, other) && !isWithBase(file, other, one);
}

/** A thread that started later carries the base's newer commits, and a clash with those is not its doing. */
const isWithBase = (file: string, one: Work, other: Work): boolean =>
  one.baseConflicts.includes(file) && !other.changed.has(file);

/**
 * Merges them into their base one after another, those with the fewest clashes first. One that conflicts with what
 * has been merged so far is left for the end.
 */
async function mergeOrder(trial: Trial, works: Work[], clashes: Scan["clashes"]): Promise<Scan["order"]> {
  const rivals = (work: Work): number => clashes.filter(({ pair }) => pair.includes(work)).length;
  const clean: Work[] = [];
  const left: Work[] = [];
  let tip = works[0]?.baseCommit ?? "";
  for (const work of works.toSorted((a, b) => rivals(a) - rivals(b))) {
    const { tree, conflicts } = await trial.merge(tip, work.commit);
    if (conflicts.length === 0) tip = await trial.commit(tree, [tip, work.commit]);
    (conflicts.length === 0 ? clean : left).push(work);
  }
  const order: Scan["order"] = clean.map((work) => ({ work, conflicts: [] }));
  for (const work of left) order.push({ work, conflicts: (await trial.merge(tip, work.commit)).conflicts });
  return order;
}
