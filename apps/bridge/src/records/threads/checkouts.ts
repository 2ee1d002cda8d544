import { join } from "node:path";
import type { Thread } from "@trestle/protocol/thread";
import type { CheckoutRecord, ThreadChange, ThreadInternals } from "./store.ts";

/** Names one of a thread's checkouts. `repository` is its folder within the thread's, and is empty for a thread that has one. */
export interface CheckoutKey {
  threadId: string;
  repository: string;
}

/** A thread as it would be if it had only one of its checkouts. */
export type ThreadView = Thread & ThreadInternals;

export const UNTOUCHED: Omit<CheckoutRecord, "branch" | "baseBranch" | "madeBranch" | "forkCommit"> = {
  landed: false,
  changedFiles: 0,
  additions: 0,
  deletions: 0,
  pull: null,
  workCommit: null,
  pushedCommit: null,
  looks: null,
};

export const keysOf = ({ id: threadId, repositories }: Pick<Thread, "id" | "repositories">): CheckoutKey[] =>
  (repositories.length > 0 ? repositories : [""]).map((repository) => ({ threadId, repository }));

export function viewOf(whole: ThreadView, repository: string): ThreadView {
  const { cwd, worktreeRoot, checkouts } = whole;
  return {
    ...whole,
    ...checkouts[repository],
    cwd: join(cwd, repository),
    worktreeRoot: worktreeRoot && join(worktreeRoot, repository),
  };
}

/** The change to a thread that a change to one of its checkouts amounts to. */
export function changeOfWhole(whole: ThreadView, repository: string, change: ThreadChange): ThreadChange {
  const own = whole.checkouts[repository];
  if (!own) return change;
  const fields = Object.entries(change).filter(([, value]) => value !== undefined);
  const checkouts = {
    ...whole.checkouts,
    [repository]: { ...own, ...Object.fromEntries(fields.filter(([name]) => name in own)) },
  };
  const all = whole.repositories.flatMap((each) => checkouts[each] ?? []);
  const sum = (field: "changedFiles" | "additions" | "deletions"): number =>
    all.reduce((total, each) => total + each[field], 0);
  return {
    ...Object.fromEntries(fields.filter(([name]) => !(name in own))),
    checkouts,
    branch: all[0]?.branch,
    baseBranch: all[0]?.baseBranch,
    changedFiles: sum("changedFiles"),
    additions: sum("additions"),
    deletions: sum("deletions"),
    landed:
      all.some(({ landed }) => landed) &&
      all.every(({ landed, changedFiles }) => landed || changedFiles === 0),
    pull:
      (all.find(({ pull }) => pull && pull.state !== "merged") ?? all.find(({ pull }) => pull))?.pull ?? null,
  };
}
