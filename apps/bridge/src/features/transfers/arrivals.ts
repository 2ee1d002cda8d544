import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { Notice } from "@trestle/protocol/transcript";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Attachments } from "../../records/attachments.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import { refuseMissing } from "../../workspace/checkouts.ts";
import { findBase, isInBase } from "../../workspace/git/base.ts";
import { inspectFolder } from "../../workspace/git/repository.ts";
import { knownCommits } from "../../workspace/transfer/identity.ts";
import { readPack, receiveLfs } from "../../workspace/transfer/objects.ts";
import { writeUncommitted } from "../../workspace/transfer/uncommitted.ts";
import { writePast } from "../history/past.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import type { Standings } from "../threads/standings.ts";
import type { Parcels } from "./parcels.ts";
import { PARTS, ThreadManifest } from "./thread-manifest.ts";

const NEWS =
  "The user has moved this conversation to another machine. You now work in another folder, your current one, which has the same commits and uncommitted work. Ignored files did not come along.\n";

interface Place {
  projectId: string;
  provider: string;
}

/** The receiving side of a thread's move from another environment. */
export class Arrivals {
  constructor(
    private readonly attachments: Attachments,
    private readonly conversations: Conversations,
    private readonly lifecycle: ThreadLifecycle,
    private readonly parcels: Parcels,
    private readonly projects: Projects,
    private readonly standings: Standings,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  /** Refuses early what could not be unpacked, and resolves with commits that need not be sent. */
  async expect({ threadId, ...place }: Place & { threadId: string }): Promise<string[]> {
    if (this.threads.find(threadId))
      throw new Refusal("CONFLICT", "The thread is in that environment already.");
    return knownCommits(await this.requireFolder(place));
  }

  async unpack({ parcelId, from, ...place }: Place & { parcelId: string; from: string }): Promise<Thread> {
    const { attachments, threads, transcripts } = this;
    const root = await this.requireFolder(place);
    const id = randomUUID();
    await this.parcels.open(parcelId, ThreadManifest, async (manifest, contents, scratch) => {
      const { title, mode, plan, head, branch, fork, uncommitted } = manifest;
      await readPack({ root }, join(contents, PARTS.history), [head, uncommitted.staged]);
      await receiveLfs(root, join(contents, PARTS.lfs));
      const base = await findBase(root, manifest.baseBranch);
      const isBaseBehind = base && fork && !(await isInBase(root, fork, base));
      const warning = base
        ? isBaseBehind &&
          `${base.name} here lacks commits that this thread builds on. Landing it brings them along.`
        : manifest.baseBranch &&
          `There is no ${manifest.baseBranch} here, so its base is the project's current branch.`;
      const request = {
        ...place,
        ...(place.provider === manifest.provider && manifest.tuning),
        id,
        title,
        mode,
        plan,
      };
      await this.lifecycle
        .create(
          { ...request, worktree: true, baseBranch: base?.name, startAt: { commit: head, branch } },
          {
            furnish: async (worktree) => {
              await writeUncommitted(worktree, uncommitted, join(contents, PARTS.files), scratch);
              await attachments.copyIn(join(contents, PARTS.attachments), id);
            },
            record: () => {
              writePast(transcripts, this.turns, id, manifest);
              transcripts.notice(id, arrivalNotice(from, manifest.ignored));
              if (warning) transcripts.notice(id, { level: "warning", text: warning });
              threads.update(id, { news: manifest.news + NEWS, forkCommit: fork ?? head });
            },
          },
        )
        .catch(async (error: unknown) => {
          if (!threads.find(id)) await attachments.removeAll(id);
          throw error;
        });
    });
    await this.standings.count(id);
    return threads.require(id);
  }

  private async requireFolder({ projectId, provider }: Place): Promise<string> {
    const project = this.projects.require(projectId);
    refuseMissing(project);
    this.conversations.requireTakesRecap(provider);
    if (project.repositories.length === 0 && (await inspectFolder(project.path)).kind === "repository")
      return project.path;
    throw new Refusal(
      "CONFLICT",
      `${project.name} is not one git repository with commits, so no thread can move to it.`,
    );
  }
}

function arrivalNotice(from: string, ignored: string[]): Notice {
  const left =
    ignored.length > 0 ? ` Files that git ignores stayed there, such as ${ignored.join(", ")}.` : "";
  return { level: "info", text: `Moved here from ${from}.${left}` };
}
