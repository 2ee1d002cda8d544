import { setTimeout as delay } from "node:timers/promises";
import type { McpServer } from "@trestle/protocol/mcp-server";
import { VERSION } from "../../../platform/installation.ts";
import type { Launch } from "../../driver.ts";
import type { Controls } from "./controls.ts";
import { recognise } from "./dialects/index.ts";
import { describeServers } from "./mcp-servers.ts";
import { Initialized, NewSession, SessionControls } from "./messages.ts";
import { AgentRefused, type Session } from "./session.ts";
import type { Updates } from "./updates.ts";

export const REPLAY_SILENCE_MS = 200;

export const INITIALIZE = {
  protocolVersion: 1,
  clientInfo: { name: "trestle", title: "Trestle", version: VERSION },
  clientCapabilities: {
    // Agents run on this machine, so they need neither our files nor our terminals.
    fs: { readTextFile: false, writeTextFile: false },
    terminal: false,
    session: { notices: {}, compaction: {}, configOptions: { boolean: {} } },
    elicitation: { form: {}, url: {} },
    auth: { terminal: true },
    plan: {},
    subagents: {},
    _meta: { terminal_output_delta: true },
  },
};

/** The name that an agent gives is better evidence than its command line, which may be a wrapper's. */
export function initialize(session: Session): Promise<void> {
  return session.call("initialize", INITIALIZE, (result) => {
    const { name, capabilities } = Initialized.parse(result);
    Object.assign(session.state, { capabilities, dialect: recognise([name]) ?? session.state.dialect });
  });
}

/** Resumes or forks a conversation if the agent still has it, and else begins a new one. */
export async function openSession(
  session: Session,
  controls: Controls,
  updates: Updates,
  launch: Launch,
  ownServers: McpServer[],
): Promise<void> {
  const { capabilities } = session.state;
  const { resume, fork } = launch;
  const { servers: mcpServers, warnings } = await describeServers(
    launch,
    ownServers,
    capabilities.httpMcp ?? false,
  );
  for (const text of warnings) controls.unreportedWarnings.add(text);
  const params = { cwd: session.cwd, mcpServers, _meta: session.dialect.sessionMeta };

  if (resume !== null && (capabilities.resume || capabilities.load)) {
    try {
      await session.call(
        capabilities.resume ? "session/resume" : "session/load",
        { ...params, sessionId: resume },
        (result) => {
          controls.adopt(SessionControls.parse(result));
          Object.assign(session.state, { sessionId: resume, resumed: true });
        },
      );
      return capabilities.resume ? undefined : replayEnded(updates);
    } catch (error) {
      unlessRefused(error);
    }
  }
  const begin = (method: string, more: object, resumed: boolean): Promise<void> =>
    session.call(method, { ...params, ...more }, (result) => {
      const opened = NewSession.parse(result);
      controls.adopt(opened);
      Object.assign(session.state, { sessionId: opened.sessionId, resumed });
    });
  if (fork !== null && capabilities.fork && !session.dialect.forksOnlyInPlace) {
    try {
      await begin("session/fork", { sessionId: fork }, true);
      return replayEnded(updates);
    } catch (error) {
      unlessRefused(error);
    }
  }
  await begin("session/new", {}, false);
}

/** An agent that no longer has a conversation can still begin a new one. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof AgentRefused) || error.failure.reason === "signed-out") throw error;
}

/** Gemini goes on replaying a loaded conversation after it has answered, and marks no end to it. */
async function replayEnded(updates: Updates): Promise<void> {
  let seen: number;
  do {
    seen = updates.count;
    await delay(REPLAY_SILENCE_MS);
  } while (seen !== updates.count);
}
