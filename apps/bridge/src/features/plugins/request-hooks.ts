import type { PluginAnswer, TurnHooks } from "@trestle/plugin-host/host/hooks/turn-hooks";
import type { PluginHost } from "@trestle/plugin-host/host/host";
import type { Answer } from "@trestle/protocol/answer";
import type { RequestResult, RuntimeRequest } from "@trestle/protocol/plugin-api/members";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { TurnJournal } from "../../agents/turns/journal.ts";
import type { Logger } from "../../platform/log.ts";
import type { StoredRequest } from "../../records/requests.ts";

function choiceOf(result: RequestResult, { kind }: StoredRequest): Answer["choice"] | undefined {
  if ("answers" in result) return kind === "question" ? { values: result.answers } : undefined;
  if (!("decision" in result)) return undefined;
  if (result.decision === "deny") return "reject";
  return kind === "approval" ? "approve" : undefined;
}

/** Puts approvals and questions to plugins first. A request is stored at once, and needs the user only after that. */
export class RequestHooks {
  private readonly hooks: TurnHooks;

  constructor(
    private readonly conversations: Conversations,
    private readonly journal: TurnJournal,
    private readonly plugins: PluginHost,
    log: Logger,
  ) {
    this.hooks = plugins.hooks;
    journal.asked.listen((request) => {
      if (!this.hooks.seesRequests || (request.kind !== "approval" && request.kind !== "question")) return;
      journal.considered.add(request.id);
      this.consider(request).catch((error: unknown) =>
        log.warn({ err: error }, "could not put a request to plugins"),
      );
    });
  }

  /** The user has taken a plugin's offer. It remembers first, so that a failure leaves the request as it is. */
  async alwaysAllow(threadId: string, requestId: string, pluginId: string): Promise<void> {
    const request = this.find({ threadId, id: requestId });
    const body = request && this.journal.transcripts.item(threadId, request.item)?.body;
    if (
      !request ||
      body?.type !== "tool" ||
      !body.approval?.offers?.some((offer) => offer.pluginId === pluginId)
    )
      throw new Refusal("CONFLICT", "That request is no longer waiting for approval.");
    await this.hooks.alwaysAllow(pluginId, this.describe(request));
    this.conversations.answer(threadId, { requestId, choice: "approve" });
  }

  private async consider(request: StoredRequest): Promise<void> {
    const { journal } = this;
    const { threadId, item, options } = request;
    try {
      const answers = await this.hooks.ask(this.describe(request));
      if (!this.find(request) || this.answer(request, answers)) return;
      const offers = answers.flatMap(({ pluginId, name, result }) =>
        "alwaysAllow" in result ? { pluginId, name, what: result.alwaysAllow } : [],
      );
      if (offers.length > 0 && options.some(({ kind }) => kind === "allow_once"))
        journal.transcripts.changeTool(threadId, item, {
          approval: { state: "pending", requestId: request.id, options, offers },
        });
    } finally {
      journal.considered.delete(request.id);
      if (this.find(request)) journal.set(threadId);
    }
  }

  /** One refusal outweighs any approval, and in Plan nothing is approved unasked. */
  private answer(request: StoredRequest, answers: PluginAnswer[]): boolean {
    const { plan } = this.journal.threads.require(request.threadId);
    const choices = answers.map((each) => ({ ...each, choice: choiceOf(each.result, request) }));
    const first =
      choices.find(({ choice }) => choice === "reject") ??
      choices.find(({ choice }) => choice && !(plan && choice === "approve"));
    if (!first?.choice) return false;
    const { pluginId, name, result, choice } = first;
    try {
      const by = { name, reason: "reason" in result ? result.reason : undefined };
      this.conversations.answer(request.threadId, { requestId: request.id, choice, by });
      return true;
    } catch (error) {
      this.plugins.require(pluginId).log.add("warn", `Its answer was not taken. ${messageOf(error)}`);
      return false;
    }
  }

  private find({ threadId, id }: Pick<StoredRequest, "threadId" | "id">): StoredRequest | undefined {
    return this.journal.requests.pending(threadId).find((each) => each.id === id);
  }

  private describe({ id: requestId, threadId, item, title }: StoredRequest): RuntimeRequest {
    const { projectId, cwd } = this.journal.threads.require(threadId);
    const body = this.journal.transcripts.item(threadId, item)?.body;
    const common = { requestId, threadId, projectId, cwd, title };
    if (body?.type === "question") return { ...common, kind: "question", fields: body.question.fields };
    if (body?.type !== "tool") throw new Error("A request has no item.");
    const { kind: tool, command, paths, diffs, input } = body.call;
    return {
      ...common,
      kind: "approval",
      tool,
      // Gemini gives a command only as the title, which is then all that the user would approve too.
      command: command ?? (tool === "execute" && input === null ? body.call.title : null),
      input,
      paths: [...new Set([...paths, ...diffs.map(({ path }) => path)])],
    };
  }
}
