import { randomUUID } from "node:crypto";
import { joinGrants } from "@trestle/protocol/grants";
import { Grants } from "@trestle/protocol/sandbox";
import type { ApprovalOption, ToolCall } from "@trestle/protocol/transcript";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { TurnJournal } from "../../agents/turns/journal.ts";
import type { EventStream } from "../../records/events.ts";
import type { GrantStore } from "../../records/projects/grants.ts";
import type { Settlement, StoredRequest } from "../../records/requests.ts";
import { hostOf } from "../../runtime/sandbox/hosts.ts";
import type { HostQuestion, Warden, Wardens } from "../../runtime/sandbox/wardens.ts";

const MOST_PENDING = 10;

const OPTIONS: ApprovalOption[] = [
  { id: "once", label: "Allow once", kind: "allow_once" },
  { id: "project", label: "Allow for this project", kind: "allow_always" },
  { id: "no", label: "No", kind: "reject_once" },
];

const callFor = (host: string, status: ToolCall["status"], output = ""): ToolCall => ({
  ...{ title: `Connect to ${host}`, kind: "fetch", status, output },
  ...{ command: null, input: null, diffs: [], paths: [] },
});

/** Asks the user about each host that a thread's sandbox may not reach. The connection waits for the answer. */
export class HostRequests {
  private waiting: HostQuestion[] = [];
  /** By thread. One command makes many connections, so an answer holds until its turn ends, or else its program. */
  private readonly answers = new Map<string, Map<string, boolean>>();

  constructor(
    private readonly conversations: Conversations,
    private readonly grants: GrantStore,
    private readonly journal: TurnJournal,
    events: EventStream,
    wardens: Wardens,
  ) {
    wardens.questions.listen(
      (question) => journal.threads.find(question.warden.subject) && this.ask(question),
    );
    wardens.gone.listen((warden) => this.withdrawAbandoned(warden));
    events.listen((event) => {
      if (event.type === "thread" && event.thread.turn?.number !== event.previous?.turn?.number)
        this.answers.delete(event.thread.id);
    });
    journal.settled.listen(
      ({ request, settlement }) => request.kind === "network" && this.pass(request, settlement),
    );
  }

  private ask(question: HostQuestion): void {
    const { journal } = this;
    const threadId = question.warden.subject;
    const host = hostOf(question);
    const { turn, status } = journal.threads.require(threadId);
    const earlier = this.answers.get(threadId)?.get(host);
    if (earlier !== undefined) return void question.answer(earlier);
    const pending = this.pending(threadId);
    const isAsked = pending.some(({ ticket }) => ticket === host);
    const mayAsk = status !== "archived" && turn?.state !== "stopping" && pending.length < MOST_PENDING;
    if (!Grants.safeParse({ hosts: [host] }).success || !(isAsked || mayAsk))
      return void question.answer(false);
    this.waiting.push(question);
    if (isAsked) return;
    const call = callFor(host, "pending");
    journal.record(threadId, () => {
      this.conversations.runnerOf(threadId).turn.writer.endSpeech();
      const item = journal.transcripts.add(threadId, { type: "tool", call, approval: null });
      const request = { id: randomUUID(), threadId, item, title: call.title, ticket: host, options: OPTIONS };
      journal.ask({ ...request, kind: "network", turn: turn?.number ?? 0 });
    });
  }

  private pass({ threadId, ticket: host, item }: StoredRequest, { state, optionId }: Settlement): void {
    const { grants, journal } = this;
    const { projectId } = journal.threads.require(threadId);
    const allowed = state === "approved";
    const way = `The sandbox refused this host. To allow it, run: trestle project grants ${projectId} --host ${host}`;
    journal.transcripts.changeTool(threadId, item, {
      call: allowed ? callFor(host, "completed") : callFor(host, "cancelled", way),
    });
    if (optionId === "project") grants.save(projectId, joinGrants(grants.of(projectId), { hosts: [host] }));
    const askers = this.waiting.filter((each) => each.warden.subject === threadId && hostOf(each) === host);
    this.waiting = this.waiting.filter((each) => !askers.includes(each));
    if (optionId === "once" || optionId === "no")
      this.answers.set(threadId, (this.answers.get(threadId) ?? new Map()).set(host, allowed));
    for (const { answer } of askers) answer(allowed);
  }

  /** For a program that has ended while it waited. */
  private withdrawAbandoned(warden: Warden): void {
    const threadId = warden.subject;
    if (!this.journal.threads.find(threadId)?.turn) this.answers.delete(threadId);
    const abandoned = this.waiting.filter((each) => each.warden === warden).map(hostOf);
    this.waiting = this.waiting.filter((each) => each.warden !== warden);
    const awaited = this.waiting.filter((each) => each.warden.subject === threadId).map(hostOf);
    for (const request of this.pending(threadId))
      if (abandoned.includes(request.ticket) && !awaited.includes(request.ticket))
        this.journal.settle(request, { state: "cancelled" });
  }

  private pending(threadId: string): StoredRequest[] {
    return this.journal.requests.pending(threadId).filter(({ kind }) => kind === "network");
  }
}
