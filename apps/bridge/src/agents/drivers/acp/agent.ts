import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import { settlesWithin } from "@trestle/system/deadline";
import type { ProcessGroup } from "@trestle/system/process-groups";
import { VERSION } from "../../../platform/installation.ts";
import type { Agent, AgentSettings, Launch, Prompt, WorkEnd } from "../../driver.ts";
import { isSignedOut } from "../../driver.ts";
import type { Definition } from "../../providers/definition.ts";
import { Controls } from "./controls.ts";
import { Diagnosis, isSignInRefusal } from "./diagnosis.ts";
import { promptBlocks } from "./prompt.ts";
import { Capabilities, NewSession, PromptResult, SessionState } from "./responses.ts";
import { Updates } from "./updates.ts";

const START_DEADLINE_MS = 120_000;
const CONFIGURE_DEADLINE_MS = 30_000;
const STOP_GRACE_MS = 1000;

/** `onSignIn` is told each time that the agent shows whether it is signed in. */
export async function startAcpAgent(
  group: ProcessGroup,
  definition: Definition,
  launch: Launch,
  cancelGraceMs: number,
  onSignIn: (signedIn: boolean) => void,
): Promise<Agent> {
  const agent = new AcpAgent(group, definition, launch, cancelGraceMs, onSignIn);
  const giveUp = (): void => void agent.stop();
  launch.signal.addEventListener("abort", giveUp);
  try {
    await agent.open();
    return agent;
  } catch (error) {
    await agent.stop();
    throw error;
  } finally {
    launch.signal.removeEventListener("abort", giveUp);
  }
}

class AcpAgent implements Agent {
  conversation = "";
  resumed = false;
  readonly ended: Promise<unknown>;
  private readonly connection: acp.ClientConnection;
  private readonly controls: Controls;
  private readonly diagnosis: Diagnosis;
  private readonly updates: Updates;
  private capabilities = Capabilities.parse({});
  private cancelled = false;
  /** The prompt that it is answering. */
  private work: Promise<void> | null = null;

  constructor(
    private readonly group: ProcessGroup,
    definition: Definition,
    private readonly launch: Launch,
    private readonly cancelGraceMs: number,
    private readonly onSignIn: (signedIn: boolean) => void,
  ) {
    const { stdin, stdout } = group.child;
    if (!stdin || !stdout) throw new Error("The agent was started without pipes.");
    this.diagnosis = new Diagnosis(group, definition);
    this.controls = new Controls((method, params) => this.request(method, params), launch.listener);
    this.updates = new Updates(launch, this.controls);
    this.connection = acp
      .client({ name: "trestle" })
      .onNotification("session/update", ({ params }) => this.updates.apply(params.update))
      .onRequest("session/request_permission", ({ params }) => this.updates.askPermission(params))
      .connect(acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>));
    this.ended = group.ended.then(() => this.connection.close());
    // A process that has broken the connection can do nothing more.
    void this.connection.closed.then(() => this.end());
  }

  open(): Promise<void> {
    return this.attempt(async () => {
      const answer = await this.connection.agent.request("initialize", {
        protocolVersion: acp.PROTOCOL_VERSION,
        clientInfo: { name: "trestle", title: "Trestle", version: VERSION },
        clientCapabilities: {
          // Agents run on this machine, so they need neither our files nor our terminals.
          fs: { readTextFile: false, writeTextFile: false },
          terminal: false,
          // Without this, an agent's warnings arrive as if the model had said them.
          session: { notices: {} },
        },
      });
      this.capabilities = Capabilities.parse(answer.agentCapabilities ?? {});
      this.controls.adopt((await this.resumeSession()) ?? (await this.newSession()));
    }, START_DEADLINE_MS);
  }

  configure(settings: AgentSettings): Promise<void> {
    return this.attempt(() => this.controls.apply(settings), CONFIGURE_DEADLINE_MS);
  }

  accepts(): boolean {
    return this.work === null;
  }

  async prompt(prompt: Prompt): Promise<void> {
    const { listener } = this.launch;
    this.cancelled = false;
    listener.activity({ working: true });
    this.work = this.attempt(() => this.answer(prompt))
      .catch((error: unknown): WorkEnd => ({ outcome: "failed", error }))
      .then((end) => {
        this.work = null;
        this.updates.endTurn();
        listener.activity({ working: false, end });
      });
  }

  /** Asks first, and ends the process if the agent does not listen. */
  async cancel(): Promise<void> {
    const { work } = this;
    if (!work) return;
    this.cancelled = true;
    // If the agent is gone, the turn fails by itself.
    this.connection.agent.notify("session/cancel", { sessionId: this.conversation }).catch(() => {});
    if (!(await settlesWithin(work, this.cancelGraceMs))) await this.end();
    await work;
  }

  async stop(): Promise<void> {
    await this.cancel();
    await this.end();
  }

  private async end(): Promise<void> {
    // Most agents save their conversation and leave when their input ends.
    this.group.child.stdin?.end();
    if (!(await settlesWithin(this.group.ended, STOP_GRACE_MS / 2))) await this.group.end(STOP_GRACE_MS);
    await this.ended;
  }

  private async answer(prompt: Prompt): Promise<WorkEnd> {
    const { thread, listener } = this.launch;
    const { promptCapabilities } = this.capabilities;
    const blocks = await promptBlocks(prompt, thread.cwd, promptCapabilities, this.controls.planByPrompt);
    if (this.cancelled) return { outcome: "interrupted" };
    this.controls.reportWarnings();
    this.updates.beginTurn();
    const { stopReason, usage } = PromptResult.parse(
      await this.request("session/prompt", { prompt: blocks }),
    );
    // The library settles a response before it has handled the notifications that came just ahead of it.
    await new Promise(setImmediate);
    this.onSignIn(true);
    // Codex gives up the turn but lets its command run on. The next message resumes the conversation.
    if (this.cancelled && this.updates.commandRunning) await this.end();
    const warning = STOP_WARNINGS.get(stopReason);
    if (warning) listener.notice({ level: "warning", text: warning });
    return { outcome: stopReason === "cancelled" ? "interrupted" : "completed", tokens: usage };
  }

  private async attempt<Result>(request: () => Promise<Result>, deadlineMs?: number): Promise<Result> {
    try {
      return await this.diagnosis.explain(request, deadlineMs);
    } catch (error) {
      if (!isSignedOut(error)) throw error;
      this.onSignIn(false);
      // Agents read their credentials when they start.
      await this.end();
      throw error;
    }
  }

  private request(method: string, params: object): Promise<unknown> {
    return this.connection.agent.request(method, { sessionId: this.conversation, ...params });
  }

  private sessionParams(): acp.NewSessionRequest {
    const { thread, mcp } = this.launch;
    const headers = [{ name: "Authorization", value: `Bearer ${mcp.token}` }];
    const server: acp.McpServer = { type: "http", name: "trestle", url: mcp.url, headers };
    return { cwd: thread.cwd, mcpServers: this.capabilities.mcpCapabilities.http ? [server] : [] };
  }

  private async newSession(): Promise<SessionState> {
    const session = NewSession.parse(
      await this.connection.agent.request("session/new", this.sessionParams()),
    );
    this.conversation = session.sessionId;
    return session;
  }

  /** Null if there is nothing to resume, or the agent no longer has it. */
  private async resumeSession(): Promise<SessionState | null> {
    const { loadSession, sessionCapabilities } = this.capabilities;
    if (this.launch.resume === null || !(sessionCapabilities.resume || loadSession)) return null;
    this.conversation = this.launch.resume;
    try {
      const method = sessionCapabilities.resume ? "session/resume" : "session/load";
      const state = SessionState.parse((await this.request(method, this.sessionParams())) ?? {});
      if (method === "session/load") await this.updates.replayEnded();
      this.resumed = true;
      return state;
    } catch (error) {
      if (error instanceof acp.RequestError && !isSignInRefusal(error)) return null;
      throw error;
    }
  }
}

const STOP_WARNINGS = new Map([
  ["max_tokens", "The agent stopped at its token limit. Ask it to continue."],
  ["max_turn_requests", "The agent stopped at its limit of steps for one turn. Ask it to continue."],
  ["refusal", "The model declined to answer."],
]);
