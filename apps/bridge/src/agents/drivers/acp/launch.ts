import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import type { ProcessGroups } from "@trestle/system/process-groups";
import type { Config } from "../../../platform/config.ts";
import type { Logger } from "../../../platform/log.ts";
import type { Attachments } from "../../../records/attachments.ts";
import type { KeptAgent, KeptAgents } from "../../../records/kept-agents.ts";
import { AGENT_VARIABLE } from "../../../runtime/agent-commands.ts";
import type { AgentProcesses } from "../../../runtime/agent-processes.ts";
import type { Sandboxes } from "../../../runtime/sandbox/sandboxes.ts";
import type { Agent, AgentListener, Launch, Prelaunch, WarmAgent } from "../../driver.ts";
import type { McpServers } from "../../providers/mcp-servers.ts";
import type { Providers } from "../../providers/providers.ts";
import { AcpAgent } from "./agent.ts";
import { Channel, lineOf } from "./channel.ts";
import type { Command } from "./dialects/dialect.ts";
import { dialectNamed, recognise } from "./dialects/index.ts";
import { INITIALIZE } from "./handshake.ts";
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

/** All that decides how an agent's program is started. */
interface Invocation {
  processId: string;
  provider: AgentState["provider"];
  /** The dialect that the command line suggests. */
  guess: string | null;
  command: Command;
}

export async function startAgent(
  host: AcpHost,
  launch: Launch,
  knownAs: string | null = null,
): Promise<Agent> {
  const invocation = await invocationOf(host, launch, randomUUID(), knownAs);
  launch.signal.throwIfAborted();
  return greet(host, launch, invocation, await spawn(host, invocation), knownAs);
}

export async function warmUp(host: AcpHost, prelaunch: Prelaunch): Promise<WarmAgent> {
  const early = await invocationOf(host, prelaunch, randomUUID(), null);
  const pid = await spawn(host, early);
  // The handshake begins with this same line. The keeper then ignores it, and hands over the answer that it holds.
  const line = lineOf({ id: 1, method: "initialize", params: INITIALIZE });
  host.processes.keeper.tell("write", { id: early.processId, number: 1, line });
  const discard = (): Promise<void> => host.processes.release(early.processId);
  return {
    discard,
    async start(launch) {
      try {
        if (isDeepStrictEqual(await invocationOf(host, launch, early.processId, null), early))
          return await greet(host, launch, early, pid, null);
      } catch {
        // It may have ended since, or have started before the user signed in. A fresh start tells which.
      }
      await discard();
      return startAgent(host, launch);
    },
  };
}

async function invocationOf(
  host: AcpHost,
  launch: Prelaunch,
  processId: string,
  knownAs: string | null,
): Promise<Invocation> {
  const { id: threadId, provider, cwd } = launch.thread;
  const { definition, program, inherited, env: own } = await host.providers.commandOf(provider, launch.env);
  const { key, label, signIn, args = [] } = definition;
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
  return { processId, provider: { key, label, signIn }, guess, command };
}

function spawn({ config, processes }: AcpHost, { command, processId }: Invocation): Promise<number> {
  return processes.spawn({
    ...command,
    id: processId,
    unclaimedMs: config.current.deadlines.agent_unclaimed,
  });
}

async function greet(
  host: AcpHost,
  launch: Launch,
  { processId, provider, guess }: Invocation,
  pid: number,
  knownAs: string | null,
): Promise<Agent> {
  const { id: threadId, cwd } = launch.thread;
  const state = JSON.stringify(newState(provider, pid, guess));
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
