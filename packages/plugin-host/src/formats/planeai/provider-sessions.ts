import { isJsonObject, type JsonObject } from "@trestle/protocol/json";
import {
  AgentRefusal,
  type AgentRefusalCode,
  type Ending,
  splitProviderKey,
} from "@trestle/protocol/plugin-agent";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import { Changes } from "@trestle/system/changes";
import { z } from "zod";
import type { BackendContext } from "../../model/backend.ts";
import { type DrivenThread, type PluginAgents, requirePromptFits } from "../../model/plugin-agents.ts";
import { type Frame, Violation } from "./frames.ts";
import { DEADLINE_MS } from "./limits.ts";
import { type RequestOptions, type Requests, SidecarError, Unsent } from "./requests.ts";

export const UNKNOWN_SESSION = -32010;

const REASONS: Record<number, AgentRefusalCode> = {
  [UNKNOWN_SESSION]: "not_running",
  [-32011]: "handed_off",
  [-32012]: "prompt_too_large",
  [-32013]: "unavailable",
};

const STATUS = "host.providerSession.status";
const EVENT = "host.providerSession.event";

const Status = z.enum(["busy", "idle", "needs_attention", "exited"]);
const Seq = z.int().min(1);
const Handoff = z.object({
  argv: z
    .array(z.string().regex(/^[^\0]+$/))
    .min(1)
    .max(64),
});

/** The provider contract with one run of a sidecar, which calls a thread a session. */
export class ProviderSessions implements PluginAgents {
  /** Carries each notification that was dropped for breaking a rule. */
  readonly faults = new Changes<Violation>();
  /** Null for one that has been let go of, whose last words are no fault. */
  private readonly sessions = new Map<string, DrivenThread | null>();

  constructor(
    private readonly pluginId: string,
    private readonly requests: Requests,
    private readonly context: Pick<BackendContext, "log" | "workbench">,
    readonly life: AbortSignal,
  ) {}

  /** A plugin deletes what it keeps for any thread that is left out, so the list goes whole or not at all. */
  async reconcile(): Promise<void> {
    const sessions = this.context.workbench.agents.threadsOf(this.pluginId).map((thread) => ({
      session_id: thread.id,
      provider_id: splitProviderKey(thread.provider)?.providerId,
      status: thread.status,
    }));
    await this.requests.make("provider.sessions.reconcile", { sessions }).catch((error: unknown) => {
      if (!isTooLarge(error)) throw error;
      const reason = `Its ${sessions.length} threads do not fit one provider.sessions.reconcile`;
      this.context.log.add("info", `${reason}, so it is sent a stop for each destroyed one instead.`);
      void this.stopDestroyed();
    });
  }

  async start(session: DrivenThread, prompt: string | null, signal?: AbortSignal): Promise<void> {
    if (prompt !== null) requirePromptFits(prompt);
    return this.drive(
      session,
      "start",
      { initial_prompt: prompt ?? undefined, mcp: session.newMcp?.() },
      signal,
    );
  }

  resume(session: DrivenThread, signal?: AbortSignal): Promise<void> {
    const handed_off = session.handedOff();
    return this.drive(
      session,
      "resume",
      { handed_off, mcp: handed_off ? undefined : session.newMcp?.() },
      signal,
    );
  }

  async send(session: DrivenThread, text: string): Promise<void> {
    requirePromptFits(text);
    await this.ask(session, "send", () => ({ text }));
  }

  async interrupt(session: DrivenThread): Promise<void> {
    await this.ask(session, "interrupt");
  }

  async handoff(session: DrivenThread): Promise<string[]> {
    const answer = await this.ask(session, "handoff", undefined, DEADLINE_MS.launch);
    const argv = Handoff.safeParse(answer).data?.argv;
    if (argv) return argv;
    // It has stopped driving the session all the same.
    await this.handback(session).catch(() => {});
    const rule = 'Its answer to the handoff needs an "argv" of 1 to 64 arguments, none empty or with a NUL.';
    throw new AgentRefusal("plugin_error", new Violation(rule, JSON.stringify(answer)).message);
  }

  async handback(session: DrivenThread): Promise<void> {
    await this.ask(session, "handback", () => ({ mcp: session.newMcp?.() }), DEADLINE_MS.launch);
  }

  letGo(session: DrivenThread): void {
    if (this.sessions.get(session.id) === session) this.sessions.set(session.id, null);
  }

  /** However long the sidecar is busy, this waits its turn: nobody would ask again, and the agent would run on. */
  async stop(sessionId: string, reason: Ending): Promise<void> {
    this.sessions.set(sessionId, null);
    await this.requests.make("provider.session.stop", { session_id: sessionId, reason }, { patient: true });
  }

  /** Returns false for a notification that is not of this contract. */
  receive({ method, params, text }: Extract<Frame, { kind: "notification" }>): boolean {
    if (method !== STATUS && method !== EVENT) return false;
    const broken = this.life.aborted ? null : this.take(method, isJsonObject(params) ? params : {});
    if (broken) this.faults.notify(new Violation(broken, text));
    return true;
  }

  /** One at a time, so that the user's requests get in between. */
  private async stopDestroyed(): Promise<void> {
    const { log, workbench } = this.context;
    for (const id of workbench.agents.destroyedOf(this.pluginId)) {
      if (this.life.aborted) return;
      // It may have been restored meanwhile. One of a removed project is not found.
      if ((workbench.findThread(id)?.status ?? "destroyed") !== "destroyed") continue;
      await this.stop(id, "destroy").catch((error: unknown) => {
        if (!this.life.aborted) log.add("warn", `provider.session.stop failed: ${messageOf(error)}`);
      });
    }
  }

  /** Returns the rule that it breaks, if any. */
  private take(method: string, params: JsonObject): string | null {
    const session = this.sessions.get(String(params.session_id));
    if (session === undefined) return "It reported on a session that it has not started or resumed.";
    if (method === STATUS) {
      const status = Status.safeParse(params.status).data;
      if (!status) return `It reported a status other than ${Status.options.join(", ")}.`;
      session?.onStatus(status);
      return null;
    }
    const seq = Seq.safeParse(params.seq).data;
    if (seq === undefined) return 'It sent an event whose "seq" is not a whole number from 1 to 2^53 - 1.';
    if (!session) return null;
    const { agents } = this.context.workbench;
    const last = agents.lastSeq(session.id);
    if (seq <= last) return `It sent an event whose "seq" is not above the session's last, ${last}.`;
    agents.saveSeq(session.id, seq);
    session.onEvent({ seq, payload: params.payload ?? null });
    return null;
  }

  private async drive(
    session: DrivenThread,
    verb: "start" | "resume",
    more: JsonObject,
    signal?: AbortSignal,
  ): Promise<void> {
    const { id, providerId, cwd, env } = session;
    const params = { provider_id: providerId, cwd, env, auto_approve: session.autoApprove(), ...more };
    // Before the request, since a sidecar may report before it answers.
    this.sessions.set(id, session);
    await this.request(id, verb, params, { deadlineMs: DEADLINE_MS.launch, signal }).catch(refuse);
  }

  private ask(
    session: DrivenThread,
    verb: string,
    params = (): JsonObject => ({}),
    deadlineMs?: number,
  ): Promise<unknown> {
    const attempt = (): Promise<unknown> => this.request(session.id, verb, params(), { deadlineMs });
    return attempt()
      .catch(async (error: unknown) => {
        const forgotten = error instanceof SidecarError && error.rpcCode === UNKNOWN_SESSION;
        if (!forgotten || this.sessions.get(session.id) !== session) throw error;
        await this.resume(session);
        return attempt();
      })
      .catch(refuse);
  }

  private request(id: string, verb: string, params: JsonObject, options: RequestOptions): Promise<unknown> {
    return this.requests
      .make(`provider.session.${verb}`, { session_id: id, ...params }, options)
      .catch((error: unknown) => {
        const died = this.life.aborted && !(error instanceof Unsent || error instanceof SidecarError);
        throw died ? new AgentRefusal("not_running", messageOf(error)) : error;
      });
  }
}

const isTooLarge = (error: unknown): boolean =>
  error instanceof Refusal && error.code === "PAYLOAD_TOO_LARGE";

function refuse(error: unknown): never {
  if (error instanceof AgentRefusal) throw error;
  if (error instanceof SidecarError)
    throw new AgentRefusal(REASONS[error.rpcCode] ?? "plugin_error", error.detail);
  if (error instanceof Unsent) throw new AgentRefusal("not_running", error.message, true);
  throw new AgentRefusal(isTooLarge(error) ? "prompt_too_large" : "plugin_error", messageOf(error));
}
