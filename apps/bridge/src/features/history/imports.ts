import type { OwnConversation } from "@trestle/protocol/conversation";
import { LIMITS } from "@trestle/protocol/limits";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import { KeyedQueue } from "@trestle/system/keyed-queue";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { RewindStore } from "../../records/rewinds.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { TurnStore } from "../../records/turns.ts";
import { refuseMissing } from "../../workspace/checkouts.ts";
import type { ThreadLifecycle } from "../threads/lifecycle.ts";
import { writePast } from "./past.ts";

export interface ImportSource {
  projectId: string;
  provider: string;
}

/** Goes on with a conversation that was begun in an agent's own program. */
export class Imports {
  private readonly perConversation = new KeyedQueue();

  constructor(
    private readonly conversations: Conversations,
    private readonly lifecycle: ThreadLifecycle,
    private readonly projects: Projects,
    private readonly rewinds: RewindStore,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly turns: TurnStore,
  ) {}

  /** Newest first, without those that a thread has already. */
  async list({ projectId, provider }: ImportSource): Promise<OwnConversation[]> {
    const project = this.projects.require(projectId);
    refuseMissing(project);
    const listed = await (await this.conversations.errandsOf(provider)).list(provider, project.path);
    const taken = this.holders(projectId);
    return listed.filter(({ id }) => !taken.has(id));
  }

  /** The thread runs in the checkout, since that is where the conversation's work is. */
  import(source: ImportSource, conversation: string, id: string): Promise<Thread> {
    const { projectId, provider } = source;
    return this.perConversation.run(conversation, async () => {
      const holder = this.holders(projectId).get(conversation);
      if (holder) return holder;
      const found = (await this.list(source)).find((each) => each.id === conversation);
      if (!found)
        throw new Refusal("NOT_FOUND", `${provider} has no conversation ${conversation} in this project.`);
      const bodies = await (await this.conversations.errandsOf(provider)).read(
        provider,
        this.projects.require(projectId).path,
        conversation,
      );
      const at = found.updatedAt ?? Date.now();
      const items = bodies.map((body, index) => ({ id: index, at, body }));
      const turns = items
        .filter(({ body }) => body.type === "user")
        .map(({ id: item }, index) => ({
          number: index + 1,
          firstItem: item,
          messageItem: item,
          startedAt: at,
          endedAt: at,
        }));
      const title = found.title.replace(/\s+/g, " ").trim().slice(0, LIMITS.titleCharacters) || undefined;
      const record = (): void => {
        writePast(this.transcripts, this.turns, id, { items, turns });
        this.threads.update(id, { agentConversation: conversation });
      };
      return this.lifecycle.create({ id, projectId, provider, title, worktree: false }, { record });
    });
  }

  private holders(projectId: string): Map<string | null, Thread> {
    const own = this.threads
      .list()
      .filter(
        (thread) => thread.projectId === projectId && !thread.worktree && thread.status !== "destroyed",
      );
    const heldBy = ({ id }: Thread): (string | null)[] => [
      this.threads.internals(id).agentConversation,
      ...this.rewinds.conversations(id),
    ];
    return new Map(own.flatMap((thread) => heldBy(thread).map((held) => [held, thread] as const)));
  }
}
