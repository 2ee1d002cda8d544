import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { OwnConversation } from "@trestle/protocol/conversation";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { ItemBody } from "@trestle/protocol/transcript";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { ErrandLimits, Errands } from "../../driver.ts";
import type { Providers } from "../../providers/providers.ts";
import type { Dialect } from "./dialects/dialect.ts";
import { dialectNamed, recognise } from "./dialects/index.ts";
import { INITIALIZE, REPLAY_SILENCE_MS } from "./handshake.ts";
import { historyOf } from "./history.ts";
import {
  type Capabilities,
  Initialized,
  NewSession,
  SessionList,
  SessionUpdate,
  type Update,
} from "./messages.ts";
import { ASKING } from "./modes.ts";
import { newClient, type RemoteAgent, withSideConnection } from "./side-connection.ts";
import { blockText } from "./tool-output.ts";

const DEADLINE_MS = 180_000;
const MOST_LISTED = 500;

interface Errand {
  agent: RemoteAgent;
  label: string;
  capabilities: Capabilities;
  dialect: Dialect;
  /** Hears each update from now on. */
  listen(listener: (sessionId: string, update: Update) => void): void;
}

export class AcpErrands implements Errands {
  constructor(
    private readonly groups: ProcessGroups,
    private readonly providers: Providers,
  ) {}

  list(provider: string, cwd: string): Promise<OwnConversation[]> {
    return this.run(provider, cwd, {}, async ({ agent, label, capabilities }) => {
      if (!capabilities.list || !capabilities.load)
        throw new Refusal(
          "PRECONDITION_FAILED",
          `${label} cannot list its conversations. Choose another agent.`,
        );
      const found: OwnConversation[] = [];
      let cursor: string | null = null;
      do {
        const page = SessionList.parse(
          await agent.request("session/list", { cwd, ...(cursor && { cursor }) }),
        );
        // Some agents also list those of the repository's other worktrees.
        for (const { sessionId: id, title, updatedAt } of page.sessions.filter(
          (each) => (each.cwd ?? cwd) === cwd,
        ))
          found.push({ id, title, updatedAt: Date.parse(updatedAt ?? "") || null });
        cursor = page.nextCursor;
      } while (cursor && found.length < MOST_LISTED);
      return found.sort((a, b) => (b.updatedAt ?? 0) - (a.updatedAt ?? 0));
    });
  }

  read(provider: string, cwd: string, conversation: string): Promise<ItemBody[]> {
    return this.run(provider, cwd, {}, async ({ agent, listen }) => {
      const updates: Update[] = [];
      listen((sessionId, update) => sessionId === conversation && updates.push(update));
      await agent.request("session/load", { sessionId: conversation, cwd, mcpServers: [] });
      for (let seen = -1; seen !== updates.length; await delay(REPLAY_SILENCE_MS)) seen = updates.length;
      return historyOf(updates, cwd);
    });
  }

  /** Not every agent can be told to offer no tools. So it also works in an empty folder, and is stopped at its first call. */
  async ask(provider: string, model: string | null, prompt: string, limits: ErrandLimits): Promise<string> {
    const cwd = await mkdtemp(join(tmpdir(), "trestle-draft-"));
    const work = async ({ agent, label, dialect, listen }: Errand): Promise<string> => {
      const opened = NewSession.parse(
        await agent.request("session/new", { cwd, mcpServers: [], _meta: { ...dialect.toollessMeta } }),
      );
      const { sessionId } = opened;
      await configure(agent, opened, model);
      let answer = "";
      const reachedForTool = new Promise<never>((_, reject) =>
        listen((_id, update) => {
          if (update.sessionUpdate === "agent_message_chunk") answer += blockText(update.content);
          if (update.sessionUpdate === "tool_call")
            reject(new Refusal("CONFLICT", `${label} tried to use a tool, and was stopped. Try again.`));
        }),
      );
      await Promise.race([
        reachedForTool,
        agent.request("session/prompt", { sessionId, prompt: [{ type: "text", text: prompt }] }),
      ]);
      return answer;
    };
    return this.run(provider, cwd, limits, work).finally(() => rm(cwd, { recursive: true, force: true }));
  }

  private async run<Result>(
    provider: string,
    cwd: string,
    { signal: given, deadlineMs = DEADLINE_MS }: ErrandLimits,
    work: (errand: Errand) => Promise<Result>,
  ): Promise<Result> {
    const { definition, program, inherited, env } = await this.providers.commandOf(provider, {});
    const { label, args = [] } = definition;
    const command = { argv: [program, ...args], cwd, env: { ...inherited, PWD: cwd, ...env } };
    const guess = recognise([program, ...args.slice(0, 2)]);
    Object.assign(command.env, await dialectNamed(guess).prepare?.(command, command.env));
    let listener: Parameters<Errand["listen"]>[0] | undefined;
    const client = newClient()
      .onRequest("session/request_permission", () => ({ outcome: { outcome: "cancelled" } }))
      .onNotification("session/update", ({ params }) => {
        const heard = SessionUpdate.safeParse(params).data;
        if (heard) listener?.(heard.sessionId, heard.update);
      });
    const signal = AbortSignal.any([AbortSignal.timeout(deadlineMs), given ?? []].flat());
    const listen: Errand["listen"] = (next) => {
      listener = next;
    };
    return withSideConnection(this.groups, command, client, signal, async (agent) => {
      // Without notices, Codex puts its warnings in its answer.
      const greeting = { ...INITIALIZE, clientCapabilities: { session: { notices: {} } } };
      const { name, capabilities } = Initialized.parse(await agent.request("initialize", greeting));
      return work({ agent, label, capabilities, listen, dialect: dialectNamed(recognise([name]) ?? guess) });
    }).catch((error: unknown) => {
      if (error instanceof Refusal) throw error;
      throw new Refusal(
        "PRECONDITION_FAILED",
        `${label} ${signal.aborted ? "took too long." : `failed: ${messageOf(error)}`}`,
      );
    });
  }
}

/** Some agents begin in a mode that asks for nothing. */
async function configure(
  agent: RemoteAgent,
  { sessionId, modes, configOptions, models }: ReturnType<typeof NewSession.parse>,
  model: string | null,
): Promise<void> {
  const choose = async (category: string, wanted: string[]): Promise<boolean> => {
    const option = configOptions?.find((each) => each.category === category);
    const value = wanted.find((id) => option?.options.some((choice) => choice.id === id));
    if (option && value)
      await agent.request("session/set_config_option", { sessionId, configId: option.id, value });
    return option !== undefined;
  };
  const modeId = ASKING.find((id) => modes?.availableModes.some((mode) => mode.id === id));
  if (!(await choose("mode", ASKING)) && modeId)
    await agent.request("session/set_mode", { sessionId, modeId });
  if (model && !(await choose("model", [model])) && models)
    await agent.request("session/set_model", { sessionId, modelId: model });
}
