import { rm } from "node:fs/promises";
import { join } from "node:path";
import { LIMITS } from "@trestle/protocol/limits";
import type { HomePaths } from "@trestle/system/home";
import type { Logger } from "../../platform/log.ts";
import type { Attachments } from "../../records/attachments.ts";
import { keysOf } from "../../records/threads/checkouts.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Checkpoints } from "../../workspace/checkpoints/checkpoints.ts";
import { CHECKPOINT_REFS } from "../../workspace/checkpoints/refs.ts";
import { git } from "../../workspace/git/git.ts";
import { savedRef } from "../../workspace/worktrees/saved-work.ts";
import { Shelf } from "../../workspace/worktrees/shelf.ts";

const DAY_MS = 86_400_000;

/** Lets go of the work and attachments of threads that were destroyed long enough ago. Their transcripts stay. */
export async function expireDestroyed(
  attachments: Attachments,
  checkpoints: Checkpoints,
  paths: HomePaths,
  threads: Threads,
  log: Logger,
): Promise<void> {
  const cutoff = Date.now() - LIMITS.destroyedDays * DAY_MS;
  const due = threads.destroyedBefore(cutoff);
  for (const { id } of due) await attachments.removeAll(id);
  const sourcesOf = ({ id, projectPath }: (typeof due)[number]): string[] =>
    keysOf({ id, repositories: Object.keys(threads.internals(id).checkouts) }).map(({ repository }) =>
      join(projectPath, repository),
    );
  const failed = new Set<string>();
  // Read again each time, since one may have been restored meanwhile.
  const stillDue = (): typeof due => threads.destroyedBefore(cutoff);
  for (const folder of new Set(due.flatMap(sourcesOf))) {
    try {
      const refs = (await git(folder, ["for-each-ref", "--format=%(refname)", "refs/trestle"])).split("\n");
      const ids = stillDue().flatMap((each) => (sourcesOf(each).includes(folder) ? each.id : []));
      const isExpired = (ref: string): boolean =>
        ids.some((id) => ref === savedRef(id) || ref.startsWith(`${CHECKPOINT_REFS}/${id}/`));
      const commands = refs.filter(isExpired).map((ref) => `delete ${ref}\n`);
      for (const id of ids) checkpoints.store.removeAll(id);
      await git(folder, ["update-ref", "--stdin"], { input: Buffer.from(commands.join("")) });
    } catch (error) {
      failed.add(folder);
      log.warn({ err: error, folder }, "could not expire destroyed threads");
    }
  }
  for (const { id } of due.filter((each) => !sourcesOf(each).some((folder) => failed.has(folder)))) {
    if ((threads.find(id)?.status ?? "destroyed") !== "destroyed") continue;
    const { worktreeRoot } = threads.internals(id);
    if (worktreeRoot) await new Shelf(id, worktreeRoot).remove();
    await checkpoints.vaults.remove(id);
    await rm(join(paths.sandboxes, id), { recursive: true, force: true });
  }
}
