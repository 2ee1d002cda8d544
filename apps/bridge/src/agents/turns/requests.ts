import { randomUUID } from "node:crypto";
import type { Answer } from "@trestle/protocol/answer";
import { problemWith, type Question, type QuestionValues } from "@trestle/protocol/question";
import { Refusal } from "@trestle/protocol/refusal";
import type { Settlement, StoredRequest } from "../../records/requests.ts";
import type { Agent, AgentRequest, Reply } from "../driver.ts";
import type { TurnJournal } from "./journal.ts";
import { modeAllows } from "./mode-rules.ts";
import type { TurnWriter } from "./turn-writer.ts";

export type GivenAnswer = Answer & Pick<Settlement, "by">;

interface Decision {
  settlement: Settlement;
  reply: Reply;
}

const DECLINED: Decision = { settlement: { state: "rejected" }, reply: { type: "declined" } };

/** Puts an agent's requests to the user, and takes the answers back to it. */
export class Requests {
  constructor(
    private readonly threadId: string,
    private readonly journal: TurnJournal,
    private readonly writer: TurnWriter,
  ) {}

  /** Null if the user has been asked. */
  ask(request: AgentRequest): Reply | null {
    const { journal, threadId, writer } = this;
    const { kind, ticket, part } = request;
    const thread = journal.threads.require(threadId);
    const { turn } = thread;
    if (!turn || turn.state === "stopping" || thread.status !== "active") return { type: "cancelled" };
    const common = { id: randomUUID(), threadId, turn: turn.number, kind, ticket };
    if (kind === "question") {
      const { question } = request;
      const item = writer.item({ type: "question", question, values: {}, state: "pending" }, part);
      journal.ask({ ...common, title: question.message, item, options: [] });
      return null;
    }
    const { call, options } = request;
    const item = writer.tool(call, part);
    const once = options.find((option) => option.kind === "allow_once");
    if (kind === "approval" && once && modeAllows(thread, call)) return { type: "option", optionId: once.id };
    writer.flush();
    journal.ask({ ...common, title: call.title, item, options });
    return null;
  }

  withdraw(ticket: string, state: Settlement["state"]): void {
    const request = this.journal.requests.pending(this.threadId).find((one) => one.ticket === ticket);
    if (request) this.journal.settle(request, { state });
  }

  /** The answer and the reply to the agent are stored together. Returns whether a plan was turned down. */
  answer(agent: Agent | null, { requestId, choice, revision, by }: GivenAnswer): boolean {
    const { journal, threadId } = this;
    const isForm = typeof choice === "object" && "values" in choice;
    const request = journal.requests
      .pending(threadId)
      .find(({ id, kind }) => (requestId === undefined ? !isForm || kind === "question" : id === requestId));
    // Trestle's own requests need no agent, and whoever made one hears of its settlement.
    const isOwn = request?.kind === "network" || request?.kind === "tool";
    if (!request || (!isOwn && !agent?.reply)) {
      const subject = requestId === undefined ? "Nothing is" : "That request is no longer";
      const awaited = isForm ? "an answer" : "approval";
      throw new Refusal(
        "CONFLICT",
        `${subject} waiting for ${awaited}. It may have been answered elsewhere.`,
      );
    }
    const body = journal.transcripts.item(threadId, request.item)?.body;
    const { settlement, reply } =
      body?.type === "question" ? fillIn(body.question, choice) : choose(request, choice);
    const isPlan = request.kind === "plan";
    const approved = settlement.state === "approved";
    if (revision && (!isPlan || approved))
      throw new Refusal("BAD_REQUEST", "Only a plan that is rejected can be sent back with a message.");
    journal.record(threadId, () => {
      journal.settle(request, { ...settlement, by });
      if (isPlan && approved) journal.threads.update(threadId, { plan: false });
      if (revision && journal.queue.add(threadId, revision)) journal.queue.moveToFront(threadId, revision.id);
      if (!isOwn) agent?.reply?.(request.ticket, reply);
    });
    return isPlan && !approved;
  }
}

function choose({ options }: StoredRequest, choice: Answer["choice"]): Decision {
  const option = options.find(({ id, kind }) => {
    if (typeof choice === "object") return "optionId" in choice && id === choice.optionId;
    return kind === (choice === "approve" ? "allow_once" : "reject_once");
  });
  // For an agent that offers no way to say no.
  if (!option && choice === "reject") return DECLINED;
  if (!option) throw new Refusal("BAD_REQUEST", "The agent does not offer that answer.");
  const state = option.kind.startsWith("allow") ? "approved" : "rejected";
  return { settlement: { state, optionId: option.id }, reply: { type: "option", optionId: option.id } };
}

function fillIn({ fields }: Question, choice: Answer["choice"]): Decision {
  if (choice === "reject") return DECLINED;
  const isForm = typeof choice === "object" && "values" in choice;
  if (!isForm && (choice !== "approve" || fields.length > 0))
    throw new Refusal(
      "BAD_REQUEST",
      'The agent has asked a question. Answer it with "trestle thread answer".',
    );
  const given = new Map(Object.entries(isForm ? choice.values : {}));
  const keys = fields.map(({ key }) => key);
  const stray = [...given.keys()].find((key) => !keys.includes(key));
  if (stray !== undefined)
    throw new Refusal(
      "BAD_REQUEST",
      `The question has no field "${stray}". It has: ${keys.join(", ") || "none"}.`,
    );
  for (const field of fields) {
    const problem = problemWith(field, given.get(field.key));
    if (problem) throw new Refusal("BAD_REQUEST", `The field "${field.key}" ${problem}.`);
  }
  const values: QuestionValues = Object.fromEntries(given);
  for (const { key, kind } of fields) if (kind === "secret") given.delete(key);
  return {
    settlement: { state: "approved", values: Object.fromEntries(given) },
    reply: { type: "values", values },
  };
}
