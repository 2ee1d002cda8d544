import { randomUUID } from "node:crypto";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Config } from "../../../platform/config.ts";
import type { Logger } from "../../../platform/log.ts";
import type { Attachments } from "../../../records/attachments.ts";
import type { KeptAgent, KeptAgents } from "../../../records/kept-agents.ts";
import { AGENT_VARIABLE } from "../../../runtime/agent-commands.ts";
import type { AgentProcesses } from "../../../runtime/agent-processes.ts";
import type { Sandboxes } from "../../../runtime/sandbox/sandboxes.ts";
import type { Agent, AgentListener, Launch } from "../../driver.ts";
import type { McpServers } from "../../providers/mcp-servers.ts";
import type { Providers } from "../../providers/providers.ts";
import { AcpAgent } from "./agent.ts";
import { Channel } from "./channel.ts";
import type { Command } from "./dialects/dialect.ts";
import { dialectNamed, recognise } from "./dialects/index.ts";
import { IMAGE_TYPES } from "./prompt-blocks.ts";
import { Session } from "./session.ts";
import { type AgentState, newState } from "./state.ts";

/** What every ACP agent is run with. */
export interface AcpHost {
  attachments: Attachments;
  config: Config;
  groups: ProcessGroups;
  log: Logger;
  mcpServers: McpServers;
  processes: AgentProcesses;
  providers: Providers;
  records: KeptAgents;
  sandboxes: Sandboxes;
}

export async function startAgent(
  host: AcpHost,
  launch: Launch,
  knownAs: string | null = null,
): Promise<Agent> {
  const { id: threadId, provider, cwd } = launch.thread;
  const { definition, program, inherited, env: own } = await host.providers.commandOf(provider, launch.env);
  const { key, label, signIn, args = [] } = definition;
  const processId = randomUUID();
  const commandWith = async (more: NodeJS.ProcessEnv = {}): Promise<Command> => {
    const env = { PWD: cwd, ...own, ...more, [AGENT_VARIABLE]: processId };
    return {
      cwd,
      ...(await host.sandboxes.enclose(threadId, {
        argv: [program, ...args],
        inherited,
        env,
        isAgent: true,
      })),
    };
  };
  const guess = knownAs ?? recognise([program, ...args.slice(0, 2)]);
  const { prepare } = dialectNamed(guess);
  const command = await commandWith(
    prepare && (await prepare(await commandWith(), { ...inherited, ...own })),
  );
  launch.signal.throwIfAborted();
  const unclaimedMs = host.config.current.deadlines.agent_unclaimed;
  const pid = await host.processes.spawn({ ...command, id: processId, unclaimedMs });

  const state = JSON.stringify(newState({ key, label, signIn }, pid, guess));
  const record = { threadId, processId, state, tokenHash: launch.tokenHash, heard: 0, told: 0 };
  const channel = new Channel<AgentState>(host.processes, host.records, record, false);
  const session = new Session(channel, launch.listener, cwd, (path) => host.sandboxes.reveal(threadId, path));
  const agent = agentFor(host, threadId, session);
  const giveUp = (): void => void agent.stop();
  launch.signal.addEventListener("abort", giveUp);
  try {
    launch.signal.throwIfAborted();
    await agent.initialize();
    // Behind a wrapper, an agent that has to be prepared is known only now.
    if (knownAs === null && session.state.dialect !== guess && session.dialect.prepare) {
      await agent.stop();
      return await startAgent(host, launch, session.state.dialect);
    }
    await agent.open(launch, host.mcpServers.forProject(launch.thread.projectId));
    return agent;
  } catch (error) {
    await agent.stop();
    throw error;
  } finally {
    launch.signal.removeEventListener("abort", giveUp);
  }
}

export function adoptAgent(host: AcpHost, record: KeptAgent, cwd: string, listener: AgentListener): Agent {
  const channel = new Channel<AgentState>(host.processes, host.records, record, true);
  const session = new Session(channel, listener, cwd, (path) => host.sandboxes.reveal(record.threadId, path));
  const agent = agentFor(host, record.threadId, session);
  agent.takeUp();
  return agent;
}

function agentFor(
  { attachments, config, log, providers }: AcpHost,
  threadId: string,
  session: Session,
): AcpAgent {
  return new AcpAgent(session, {
    deadlines: () => config.current.deadlines,
    storeImage: (block) => {
      if (block.type !== "image" || !IMAGE_TYPES.includes(block.mimeType)) return undefined;
      return attachments.storeImage(threadId, block.mimeType, Buffer.from(block.data, "base64"));
    },
    onSignIn: (signedIn) => providers.noteSignIn(session.state.provider.key, signedIn),
    onError: (error) => log.error({ err: error, threadId }, "could not store an agent's state"),
  });
}
