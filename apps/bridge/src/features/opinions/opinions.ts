import { randomUUID } from "node:crypto";
import { LIMITS } from "@trestle/protocol/limits";
import type { Finding, Opinion } from "@trestle/protocol/opinion";
import { messageOf, Refusal } from "@trestle/protocol/refusal";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { OpinionStore } from "../../records/opinions.ts";
import { type Checkouts, holderOf, type ThreadCheckout } from "../../workspace/checkouts.ts";
import { readBlob } from "../../workspace/git/trees.ts";
import { patchOf } from "../../workspace/patch.ts";
import type { Drafting } from "../drafting/drafting.ts";
import { parseRemarks, type Remark, reviewPrompt } from "./review-text.ts";

const DEADLINE_MS = 600_000;
const CONTEXT_LINES = 25;
const NEIGHBOURS = [1, 2];

type Reviewed = ThreadCheckout & { tree: string };

/** Has another agent read a thread's changes. It gets only their text, so it can change nothing. */
export class Opinions {
  private readonly reading = new Map<string, AbortController>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly conversations: Conversations,
    private readonly drafting: Drafting,
    private readonly providers: Providers,
    readonly store: OpinionStore,
  ) {}

  find(threadId: string): Opinion | null {
    const opinion = this.store.find(threadId);
    if (opinion?.state !== "reading" || this.reading.has(threadId)) return opinion;
    return { ...opinion, state: "failed", note: "Trestle was stopped before the review had ended." };
  }

  /** Resolves once it has ended, and with null if it was dismissed. Findings that still wait for the user stay. */
  async ask(threadId: string, provider: string, model: string | null): Promise<Opinion | null> {
    const errands = await this.conversations.errandsOf(provider);
    const { reviewed, patch } = await this.readChanges(threadId);
    if (this.reading.has(threadId))
      throw new Refusal("CONFLICT", "An agent is reviewing this thread already.");
    const stopping = new AbortController();
    const reviewer = this.providers.require(provider).label;
    const save = (state: Opinion["state"], note: string | null, found: Finding[] = []): void => {
      const findings = [...(this.store.find(threadId)?.findings ?? []), ...found];
      if (!stopping.signal.aborted)
        this.store.save(threadId, { reviewer, state, note, findings, found: found.length });
    };
    this.reading.set(threadId, stopping);
    try {
      save("reading", null);
      const prompt = reviewPrompt(
        this.drafting.requestsIn(threadId),
        patch.slice(0, LIMITS.reviewedCharacters),
      );
      const answer = await errands.ask(provider, model, prompt, {
        signal: stopping.signal,
        deadlineMs: DEADLINE_MS,
      });
      const found: Finding[] = [];
      for (const remark of parseRemarks(answer)) found.push(await place(reviewed, remark));
      const isCut = patch.length > LIMITS.reviewedCharacters;
      save("done", isCut ? "The changes are too large, so only their first part was read." : null, found);
    } catch (error) {
      save("failed", messageOf(error));
    } finally {
      if (this.reading.get(threadId) === stopping) this.reading.delete(threadId);
    }
    return stopping.signal.aborted ? null : this.find(threadId);
  }

  /** For findings that the user has kept or dropped. */
  settle(threadId: string, ids: string[]): void {
    const opinion = this.store.find(threadId);
    const findings = opinion?.findings.filter(({ id }) => !ids.includes(id)) ?? [];
    const isOver = findings.length === 0 && opinion?.state === "done";
    if (opinion) this.store.save(threadId, isOver ? null : { ...opinion, findings });
  }

  /** Stops a review, and drops the findings that are left. */
  dismiss(threadId: string): void {
    this.reading.get(threadId)?.abort();
    this.reading.delete(threadId);
    this.store.save(threadId, null);
  }

  close(): void {
    for (const stopping of this.reading.values()) stopping.abort();
  }

  private async readChanges(threadId: string): Promise<{ reviewed: Reviewed[]; patch: string }> {
    const reviewed: Reviewed[] = [];
    let patch = "";
    for (const checkout of await this.checkouts.requireAll(threadId)) {
      const tree = await this.checkouts.readTree(checkout);
      patch += await patchOf(checkout, await this.checkouts.baseTree(checkout), tree, {
        context: CONTEXT_LINES,
      });
      reviewed.push({ ...checkout, tree });
    }
    if (patch === "") throw new Refusal("CONFLICT", "This thread has no changes to review.");
    return { reviewed, patch };
  }
}

/** A remark about a file or a line that does not exist is kept too, with nothing to quote. */
async function place(reviewed: Reviewed[], { path: given, line, text }: Remark): Promise<Finding> {
  const read = async (path: string): Promise<{ path: string; lines: string[] } | null> => {
    const holder = holderOf(reviewed, path);
    if (!holder) return null;
    const blob = await readBlob(holder.checkout, `${holder.checkout.tree}:${holder.path}`).catch(() => null);
    return blob && { path, lines: new TextDecoder().decode(blob).split(/\r?\n/) };
  };
  const bare = given.replace(/^\.\//, "");
  const { path = bare, lines = [] } = (await read(bare)) ?? (await read(bare.replace(/^b\//, ""))) ?? {};
  const at = (number: number): string => lines[number - 1] ?? "";
  const around = {
    above: NEIGHBOURS.map((step) => at(line - step)),
    below: NEIGHBOURS.map((step) => at(line + step)),
  };
  return { id: randomUUID(), path, line: Math.max(1, line), text, quote: at(line), around };
}
