import { resolve } from "node:path";
import { isInside } from "@trestle/system/files";
import { z } from "zod";
import type { AgentRequest, Reply } from "../../driver.ts";
import type { RpcId } from "./frames.ts";
import { PermissionRequest } from "./messages.ts";
import { Elicitation, questionOf } from "./questions.ts";
import type { Session } from "./session.ts";
import type { OpenRequest } from "./state.ts";
import type { ToolCalls } from "./tool-calls.ts";

const METHOD_NOT_FOUND = { code: -32601, message: "Method not found" };

const Cancellation = z.object({ requestId: z.union([z.string(), z.number()]) });
const Completion = z.object({ elicitationId: z.string() });

const ticketOf = (id: RpcId): string => JSON.stringify(id);

/** What an agent asks of the user, and the answers that it gets. */
export class AgentRequests {
  constructor(
    private readonly session: Session,
    private readonly tools: ToolCalls,
  ) {}

  receive(id: RpcId, method: string, params: unknown): void {
    if (method === "session/request_permission") this.askPermission(id, PermissionRequest.parse(params));
    else if (method === "elicitation/create") this.askQuestion(id, Elicitation.parse(params));
    else this.session.respond(id, { error: METHOD_NOT_FOUND });
  }

  /** An agent can take a request back, or learn by itself that the user has done what it asked. */
  hear(method: string, params: unknown): void {
    if (method === "$/cancel_request") {
      const { requestId } = Cancellation.parse(params);
      this.withdraw(({ id }) => id === requestId);
    } else if (method === "elicitation/complete") {
      const { elicitationId } = Completion.parse(params);
      this.withdraw((request) => request.elicitationId === elicitationId, "approved");
    }
  }

  withdraw(matches: (request: OpenRequest) => boolean, state: "approved" | "cancelled" = "cancelled"): void {
    for (const { id } of this.session.state.requests.filter(matches)) {
      this.reply(ticketOf(id), state === "approved" ? { type: "values", values: {} } : { type: "cancelled" });
      this.session.listener.withdrawn(ticketOf(id), state);
    }
  }

  reply(ticket: string, reply: Reply): void {
    const { session } = this;
    const { state } = session;
    const request = state.requests.find(({ id }) => ticketOf(id) === ticket);
    if (!request) return;
    state.requests = state.requests.filter((other) => other !== request);
    if (request.kind === "question") {
      const action = reply.type === "declined" ? "decline" : "cancel";
      const result = reply.type === "values" ? { action: "accept", content: reply.values } : { action };
      return void session.respond(request.id, { result });
    }
    if (reply.type !== "option")
      return void session.respond(request.id, { result: { outcome: { outcome: "cancelled" } } });
    const { allEdits, lasting } = request;
    const wantsAllEdits = allEdits?.chosen === reply.optionId;
    if (wantsAllEdits) session.listener.settings({ mode: "auto-accept-edits" }, true);
    else state.stretch.consented ||= lasting.includes(reply.optionId);
    const optionId = wantsAllEdits ? allEdits.given : reply.optionId;
    session.respond(request.id, { result: { outcome: { outcome: "selected", optionId } } });
  }

  private askPermission(id: RpcId, { sessionId, toolCall, options: offered }: PermissionRequest): void {
    const { session } = this;
    const { dialect, listener, state } = session;
    const subagent = session.subagentOf(sessionId);
    const part = { id: toolCall.toolCallId, parent: subagent };
    this.enter(subagent);
    const call = this.tools.propose(
      { ...toolCall, ...dialect.complete?.(toolCall) },
      dialect.planOf?.(toolCall, session.reveal),
    );
    const kind = call.plan === undefined ? "approval" : "plan";
    // An agent's other ways to approve a plan also put it in a freer mode. And Accept edits ends at the folder's edge.
    const isOutside = call.paths.some((path) => !isInside(session.cwd, resolve(session.cwd, path)));
    const options = offered.filter((option) =>
      kind === "plan"
        ? option.kind.endsWith("_once")
        : !(isOutside && dialect.allowsAllEdits?.(option, call)),
    );
    if (call.plan !== undefined) {
      const shown = state.stretch.plan;
      // Codex shows its plan first, and then asks about it.
      if (shown?.id.startsWith("plan:") && shown.text.trim() === call.plan.trim())
        listener.work.item({ type: "withdrawn" }, { id: shown.id });
      state.stretch.plan = { id: part.id, text: call.plan };
    }
    const given = options.find((option) => option.kind === "allow_once")?.id;
    const chosen = options.find((option) => dialect.allowsAllEdits?.(option, call))?.id;
    const allEdits = given !== undefined && chosen !== undefined ? { chosen, given } : undefined;
    const lasting = options.filter((option) => option.kind === "allow_always").map((option) => option.id);
    this.ask({ id, kind, subagent, lasting, allEdits }, { kind, ticket: ticketOf(id), part, call, options });
  }

  private askQuestion(id: RpcId, asked: z.infer<typeof Elicitation>): void {
    const subagent = this.session.subagentOf(asked.sessionId);
    const ticket = ticketOf(id);
    this.enter(subagent);
    this.ask(
      { id, kind: "question", subagent, lasting: [], elicitationId: asked.elicitationId ?? undefined },
      {
        kind: "question",
        ticket,
        part: { id: `question:${ticket}`, parent: subagent },
        question: questionOf(asked),
      },
    );
  }

  private enter(subagent: string | undefined): void {
    if (subagent === undefined) this.session.wake();
    else this.session.beginWork();
  }

  private ask(open: OpenRequest, request: AgentRequest): void {
    const { listener, state } = this.session;
    const reply = listener.request(request);
    state.requests.push(open);
    if (reply) this.reply(request.ticket, reply);
  }
}
