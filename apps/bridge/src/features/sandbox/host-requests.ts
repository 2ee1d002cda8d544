import { randomUUID } from "node:crypto";
import { joinGrants } from "@trestle/protocol/grants";
import { Grants } from "@trestle/protocol/sandbox";
import type { ApprovalOption, ToolCall } from "@trestle/protocol/transcript";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { TurnJournal } from "../../agents/turns/journal.ts";
import type { GrantStore } from "../../records/projects/grants.ts";
import type { Settlement, StoredRequest } from "../../records/requests.ts";
import { covers, hostOf } from "../../runtime/sandbox/hosts.ts";
import type { HostQuestion, Warden, Wardens } from "../../runtime/sandbox/wardens.ts";

const MOST_PENDING = 10;

const OPTIONS: ApprovalOption[] = [
  { id: "once", label: "Allow once", kind: "allow_once" },
  { id: "project", label: "Allow for this project", kind: "allow_always" },
  { id: "no", label: "No", kind: "reject_once" },
];

interface Given {
  allowed: boolean;
  turn: number | undefined;
}

const callFor = (host: string, status: ToolCall["status"], output = ""): ToolCall => ({
  ...{ title: `Connect to ${host}`, kind: "fetch", status, output },
  ...{ command: null, input: null, diffs: [], paths: [] },
});

/** Asks the user about each host that a thread's sandbox may not reach. The connection waits for the answer. */
export class HostRequests {
  private waiting: HostQuestion[] = [];
  /** One command makes many connections, so an answer holds for its program: until the turn in which it was given ends, if any. */
  private readonly answers = new WeakMap<Warden, Map<string, Given>>();
  /** By thread and host: those given just after a restart, before the program that waits has asked again. */
  private readonly unclaimed = new Map<string, Given>();

  constructor(
    private readonly conversations: Conversations,
    private readonly grants: GrantStore,
    private readonly journal: TurnJournal,
    wardens: Wardens,
  ) {
    wardens.questions.listen(
      (question) => journal.threads.find(question.warden.subject) && this.ask(question),
    );
    wardens.gone.listen((warden) => this.withdrawAbandoned(warden));
    grants.changes.listen(() => this.passGranted());
    journal.settled.listen(
      ({ request, settlement }) => request.kind === "network" && this.pass(request, settlement),
    );
  }

  private ask(question: HostQuestion): void {
    const { journal } = this;
    const threadId = question.warden.subject;
    const host = hostOf(question);
    const { turn, status } = journal.threads.require(threadId);
    const kept = this.unclaimed.get(`${threadId} ${host}`);
    if (kept && this.unclaimed.delete(`${threadId} ${host}`)) this.remember(question.warden, host, kept);
    const earlier = this.answers.get(question.warden)?.get(host);
    if (earlier && (earlier.turn === undefined || earlier.turn === turn?.number))
      return void question.answer(earlier.allowed);
    const pending = this.pending(threadId);
    const isAsked = pending.some(({ ticket }) => ticket === host);
    const mayAsk = status !== "archived" && turn?.state !== "stopping" && pending.length < MOST_PENDING;
    if (!Grants.safeParse({ hosts: [host] }).success || !(isAsked || mayAsk))
      return void question.answer(false);
    this.waiting.push(question);
    if (isAsked) return;
    const call = callFor(
      host,
      "pending",
      "A program in this thread's sandbox asks for this host, and waits.",
    );
    journal.record(threadId, () => {
      this.conversations.runnerOf(threadId).turn.writer.endSpeech();
      const item = journal.transcripts.add(threadId, { type: "tool", call, approval: null });
      const request = { id: randomUUID(), threadId, item, title: call.title, ticket: host, options: OPTIONS };
      journal.ask({ ...request, kind: "network", turn: turn?.number ?? 0 });
    });
  }

  private pass({ threadId, ticket: host, item }: StoredRequest, { state, optionId }: Settlement): void {
    const { grants, journal } = this;
    const { projectId, turn } = journal.threads.require(threadId);
    const allowed = state === "approved";
    const way = `The sandbox refused this host. To allow it, run: trestle project grants ${projectId} --host ${host}`;
    journal.transcripts.changeTool(threadId, item, {
      call: allowed ? callFor(host, "completed") : callFor(host, "cancelled", way),
    });
    if (optionId === "project") grants.save(projectId, joinGrants(grants.of(projectId), { hosts: [host] }));
    const askers = this.waiting.filter((each) => each.warden.subject === threadId && hostOf(each) === host);
    this.waiting = this.waiting.filter((each) => !askers.includes(each));
    const given = optionId === "once" || optionId === "no" ? { allowed, turn: turn?.number } : undefined;
    if (given && askers.length === 0) this.unclaimed.set(`${threadId} ${host}`, given);
    for (const { warden, answer } of askers) {
      if (given) this.remember(warden, host, given);
      answer(allowed);
    }
  }

  private remember(warden: Warden, host: string, given: Given): void {
    this.answers.set(warden, (this.answers.get(warden) ?? new Map()).set(host, given));
  }

  /** A grant also answers those that were waiting for it, in every thread of its project. */
  private passGranted(): void {
    const { grants, journal } = this;
    for (const threadId of new Set(this.waiting.map(({ warden }) => warden.subject))) {
      const { hosts } = grants.of(journal.threads.find(threadId)?.projectId ?? "");
      for (const request of this.pending(threadId))
        if (hosts.some((grant) => covers(grant, request.ticket)))
          journal.settle(request, { state: "approved" });
    }
  }

  /** For a program that has ended while it waited. */
  private withdrawAbandoned(warden: Warden): void {
    const threadId = warden.subject;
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
