import { posix } from "node:path";
import type { Files, Report, ThreadName } from "./rpc.ts";
import type { Scan } from "./scan.ts";
import { clashesOf } from "./warnings.ts";

const SHOWN_FILES = 20;

const sample = (paths: string[]): Files => ({ paths: paths.slice(0, SHOWN_FILES), total: paths.length });
const named = ({ id, title }: ThreadName): ThreadName => ({ id, title });

export function reportOn(threadId: string, found: Scan): Omit<Report, "projectId" | "canCheck"> {
  const work = found.works.find(({ id }) => id === threadId);
  const own = found.unchecked.find(({ thread }) => thread.id === threadId);
  return {
    checkedAt: found.at,
    problem: work ? null : (own?.problem ?? "Only open threads are checked."),
    base: work?.base ?? null,
    changedFiles: work?.changed.size ?? 0,
    clashes: (work ? clashesOf(work, found) : []).map(({ other, files }) => ({
      thread: other && named(other),
      files: sample(files),
    })),
    order: found.order
      .filter((step) => step.work.base === work?.base)
      .map((step) => ({ thread: named(step.work), conflicts: sample(step.conflicts) })),
    unchecked: found.unchecked.flatMap(({ thread }) => (thread.id === threadId ? [] : named(thread))),
  };
}

/** The other threads that have changed a file, or anything in a folder. `path` is as the asking agent knows it. */
export function whoChanges(path: string, askerId: string | null, found: Scan): object[] {
  const asker = found.works.find(({ id }) => id === askerId);
  const { root = "/", prefix = "" } = asker ?? found.works[0] ?? {};
  const wanted = posix.relative(root, posix.resolve(root, prefix, path));
  if (asker && wanted.split("/")[0] === "..") throw new Error(`${path} is outside this thread's repository.`);
  const isWanted = (file: string): boolean => wanted === "" || `${file}/`.startsWith(`${wanted}/`);
  const clashes = asker ? clashesOf(asker, found) : [];
  return found.works.flatMap((work) => {
    const files = work.root === asker?.root ? [] : [...work.changed].filter(isWanted);
    const conflicts = clashes.find(({ other }) => other === work)?.files.filter(isWanted) ?? [];
    const { id: threadId, title, branch } = work;
    if (files.length === 0) return [];
    return { threadId, title, branch, changed: sample(files), conflictsWithYours: sample(conflicts).paths };
  });
}
