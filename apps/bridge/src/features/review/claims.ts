import { relative, resolve } from "node:path";
import type { FileDiff } from "@trestle/protocol/transcript";
import type { EndedCheckpoint, StoredCheckpoint } from "../../records/checkpoints.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { ThreadCheckout } from "../../workspace/checkouts.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import type { Item, Items } from "../../workspace/checkpoints/items.ts";
import { findBase, isAncestor, tipsOf } from "../../workspace/git/base.ts";
import { gitOrNull } from "../../workspace/git/git.ts";
import { type RawPath, rawPath } from "../../workspace/git/raw-paths.ts";
import { type Checkout, compareTrees, readBlob } from "../../workspace/git/trees.ts";

/** What an agent said that it did to one file. A null diff is a deletion or a move. */
type Reports = Map<RawPath, (FileDiff | null)[]>;

/** Tells which of the changes during a turn may be somebody else's. */
export class Claims {
  constructor(
    private readonly checkpoints: Checkpoints,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  /** In its own worktree, all is the agent's but what it took in from the base. In a shared folder, only what it alone reported, line for line. */
  async unclaimed(
    checkout: ThreadCheckout,
    turn: EndedCheckpoint,
    paths: RawPath[],
    sides: Record<"before" | "after", Items>,
  ): Promise<RawPath[]> {
    if (turn.kind !== "turn") return [];
    const { worktree, cwd } = this.threads.require(turn.threadId);
    // Without a record of the ignored files, one that is no longer ignored looks new.
    const mayHaveHidden =
      turn.extrasBefore === null &&
      paths.some((path) => /(^|\/)\.gitignore$/.test(path) && sides.before.has(path));
    if (worktree) {
      const incoming = await this.broughtIn(checkout, turn);
      return paths.filter((path) => incoming.has(path) || (mayHaveHidden && !sides.before.has(path)));
    }
    const own = this.reportsOf(turn, cwd, checkout.folder);
    for (const other of this.checkpoints.store.alongside(turn, cwd))
      for (const path of this.reportsOf(other, cwd, checkout.folder).keys()) own.delete(path);
    const unclaimed: RawPath[] = [];
    for (const path of paths) {
      const reports = own.get(path);
      if (!reports || !(await explains(checkout, reports, sides.before.get(path), sides.after.get(path))))
        unclaimed.push(path);
    }
    return unclaimed;
  }

  private async broughtIn(checkout: ThreadCheckout, turn: EndedCheckpoint): Promise<Set<RawPath>> {
    const { baseBranch, forkCommit, landed } = this.threads.checkout(checkout);
    const { root } = checkout;
    const { before, after } = await this.checkpoints.snapshotsOf(checkout, turn);
    const heads = [before, after].flatMap(({ extras }) => extras?.git.head ?? []);
    if (heads[0] === heads[1]) return new Set();
    const tips = tipsOf(await findBase(root, baseBranch));
    const [from, to] = await Promise.all(heads.map((head) => gitOrNull(root, ["merge-base", head, ...tips])));
    // Once the turn's own commits have landed, they are the base's too.
    const limit = to && forkCommit && landed ? await gitOrNull(root, ["merge-base", to, forkCommit]) : to;
    const changes =
      from && limit && (await isAncestor(root, from, limit))
        ? await compareTrees(checkout, from, limit, "no-renames")
        : [];
    return new Set(changes.map(({ path }) => path));
  }

  private reportsOf(turn: StoredCheckpoint, cwd: string, folder: string): Reports {
    const reports: Reports = new Map();
    const first = this.turns.find(turn)?.firstItem;
    const add = (path: string, report: FileDiff | null): void => {
      const key = rawPath(relative(folder, resolve(cwd, path)));
      reports.set(key, [...(reports.get(key) ?? []), report]);
    };
    for (const { at, body } of first === undefined ? [] : this.transcripts.items(turn.threadId, first)) {
      if (body.type !== "tool" || at > (turn.endedAt ?? at)) continue;
      const { kind, status, diffs, paths } = body.call;
      if (status === "failed" || body.approval?.state === "rejected") continue;
      for (const diff of diffs) add(diff.path, diff);
      for (const path of kind === "delete" || kind === "move" ? paths : []) add(path, null);
    }
    return reports;
  }
}

/** Whether the reported lines, added to and taken from the file as it was, make the file as it became. */
async function explains(
  checkout: Checkout,
  reports: (FileDiff | null)[],
  was: Item | undefined,
  became: Item | undefined,
): Promise<boolean> {
  if (reports.every((report) => report === null)) return !was || !became;
  const counts = new Map<string, number>();
  const count = (line: string, by: number): unknown =>
    counts.set(line.trimEnd(), (counts.get(line.trimEnd()) ?? 0) + by);
  const countFile = async (item: Item | undefined, by: number): Promise<void> => {
    const text = item?.blob ? new TextDecoder().decode(await readBlob(checkout, item.blob)) : "";
    for (const line of text.match(/[^\n]*\n|[^\n]+/g) ?? []) count(line, by);
  };
  await countFile(was, 1);
  for (const report of reports) {
    if (!report || report.created) counts.clear();
    for (const line of report?.hunks.flatMap(({ lines }) => lines) ?? [])
      if (/^[+-]/.test(line)) count(line.slice(1), line.startsWith("+") ? 1 : -1);
  }
  await countFile(became, -1);
  return [...counts.values()].every((left) => left === 0);
}
