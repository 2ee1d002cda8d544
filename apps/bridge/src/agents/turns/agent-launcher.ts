import { existsSync } from "node:fs";
import type { TurnHooks } from "@trestle/plugin-host/host/hooks/turn-hooks";
import type { Ending } from "@trestle/protocol/plugin-agent";
import { Refusal } from "@trestle/protocol/refusal";
import type { Message, Mode, Thread } from "@trestle/protocol/thread";
import { sentText } from "@trestle/protocol/transcript";
import type { Address } from "../../platform/address.ts";
import type { Config } from "../../platform/config.ts";
import type { Attachments } from "../../records/attachments.ts";
import type { Access } from "../../records/sessions/access.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { TurnStore } from "../../records/turns.ts";
import type { ThreadVariables } from "../../runtime/variables.ts";
import {
  type Agent,
  AgentFailure,
  type AgentListener,
  type Driver,
  type Drivers,
  type Launch,
  type Outgoing,
  type Prompt,
  type Survivor,
} from "../driver.ts";
import { agentTerms } from "../modes.ts";
import type { Providers } from "../providers/providers.ts";
import type { SpareAgents } from "./spare-agents.ts";

/** Gives a thread's driver what it needs to start an agent: a token, variables, and prompts with their files. */
export class AgentLauncher {
  constructor(
    readonly drivers: Drivers,
    readonly hooks: TurnHooks,
    readonly providers: Providers,
    private readonly access: Access,
    private readonly address: Address,
    private readonly attachments: Attachments,
    private readonly config: Config,
    private readonly spares: SpareAgents,
    private readonly threads: Threads,
    private readonly turns: TurnStore,
    private readonly variables: ThreadVariables,
  ) {}

  get idleMs(): number {
    return this.config.current.agent_idle_minutes * 60_000;
  }

  driverOf({ kind }: Pick<Thread, "kind">): Driver {
    return this.drivers[kind];
  }

  promptOf(threadId: string, message: Outgoing): Prompt {
    const text = sentText(message) ?? "";
    const files = message.attachments.map((file) => ({
      ...file,
      path: this.attachments.pathOf(threadId, file),
    }));
    return { message, text, attachments: files, recap: null };
  }

  /** Throws for a message that the thread could not take. The thread need not exist yet. */
  admit(thread: Pick<Thread, "id" | "kind">, message: Message): void {
    this.attachments.requireUploaded(thread.id, message.attachments);
    this.driverOf(thread).admit?.(thread.id, this.promptOf(thread.id, message));
  }

  requireFitsMode({ kind, mode, worktree }: Pick<Thread, "kind" | "worktree"> & { mode?: Mode }): void {
    if (mode !== "sandboxed") return;
    if (!this.driverOf({ kind }).abilities.fitsSandbox)
      throw new Refusal(
        "BAD_REQUEST",
        "This agent runs inside a plugin, so it cannot be Sandboxed. Confine the plugin instead.",
      );
    if (!worktree)
      throw new Refusal(
        "BAD_REQUEST",
        "Sandboxed needs a worktree, since it must not touch your own checkout.",
      );
  }

  async release(threadId: string, ending: Ending): Promise<void> {
    await this.spares.discard(threadId);
    const thread = this.threads.find(threadId);
    if (thread) await this.driverOf(thread).release?.(thread, ending);
  }

  /** An agent's token lasts as long as its process, whichever bridge lent it. */
  adopt({ threadId, tokenHash, adopt }: Survivor, listener: AgentListener): Agent {
    const agent = adopt(listener);
    const terms = agentTerms(this.threads.require(threadId));
    if (tokenHash !== undefined) void agent.ended.then(this.access.renew(tokenHash, terms));
    return agent;
  }

  /** `opening` is read at the last moment, since a queued message can still be edited. */
  async start(
    threadId: string,
    opening: () => Outgoing | undefined,
    { listener, signal }: Pick<Launch, "listener" | "signal">,
  ): Promise<Agent> {
    const { threads } = this;
    const { cwd, provider, worktree } = threads.require(threadId);
    if (!existsSync(cwd)) {
      const fix = worktree ? "Archive and restore the thread to check out its branch again" : "Move it back";
      const text = `The folder ${cwd} no longer exists. ${fix}, then try again.`;
      throw new AgentFailure({ reason: "failed", advice: { text } });
    }
    await this.providers.awaitPlugin(provider, signal);
    // Its provider may have been redefined since the thread began.
    threads.update(threadId, { kind: this.providers.require(provider).kind });
    this.requireFitsMode(threads.require(threadId));
    const terms = agentTerms(threads.require(threadId));
    const { token, tokenHash, revoke } = this.access.lend(terms, this.spares.tokenOf(threadId));
    try {
      const env = await this.variables.forAgent(threadId, token);
      const thread = threads.require(threadId);
      const message = opening();
      const agent = await (this.spares.take(threadId) ?? this.driverOf(thread)).start({
        ...{ thread, env, listener, signal, tokenHash },
        opening: message ? this.promptOf(threadId, message) : null,
        mcp: { url: `${this.address.localUrl}/mcp`, token },
        resume: threads.internals(threadId).agentConversation,
        fork: this.conversationToFork(thread),
      });
      void agent.ended.then(revoke);
      return agent;
    } catch (error) {
      revoke();
      throw error;
    }
  }

  /** An agent forks a conversation as it is now, so that has to be as it was when the thread was forked. */
  private conversationToFork({ id, provider, mode }: Thread): string | null {
    const { forkOf, agentConversation } = this.threads.internals(id);
    const source = forkOf && agentConversation === null ? this.threads.find(forkOf.threadId) : undefined;
    const isAsForked =
      source?.provider === provider &&
      // A sandbox keeps its agent's conversations to itself.
      ![mode, source.mode].includes("sandboxed") &&
      this.turns.summaries(source.id, Number.MAX_SAFE_INTEGER).at(-1)?.number === forkOf?.turn;
    return source && isAsForked ? this.threads.internals(source.id).agentConversation : null;
  }
}
