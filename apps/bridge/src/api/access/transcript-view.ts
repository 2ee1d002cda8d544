import type { Session } from "@trestle/protocol/access";
import type { SearchHit } from "@trestle/protocol/search";
import type { ItemBody, TranscriptEvent, TranscriptItem } from "@trestle/protocol/transcript";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Checkouts } from "../../workspace/checkouts.ts";
import { type Sharing, sharingOf } from "../../workspace/files/shared-files.ts";
import { maySeeIgnoredFiles } from "./policy.ts";
import { noticeFor, questionFor } from "./redact.ts";
import { pathsOf, sharedCall } from "./tool-calls.ts";

/** Makes the view that a session has of a transcript. */
export class TranscriptViews {
  constructor(
    private readonly checkouts: Checkouts,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
  ) {}

  of(session: Session, threadId: string): TranscriptView {
    return new TranscriptView(this.checkouts, this.threads, this.transcripts, session, threadId);
  }

  /** A hit in something hidden is left out whole, since that it matched would tell what it holds. */
  async hitsFor<Hit extends Pick<SearchHit, "threadId" | "item">>(
    session: Session,
    hits: Hit[],
  ): Promise<Hit[]> {
    if (maySeeIgnoredFiles(session)) return hits;
    const verdicts = new Map<string, boolean>();
    for (const { threadId, item } of hits)
      if (!verdicts.has(`${threadId} ${item}`))
        verdicts.set(`${threadId} ${item}`, await this.of(session, threadId).showsWhole(item));
    return hits.filter(({ threadId, item }) => verdicts.get(`${threadId} ${item}`));
  }
}

/**
 * A thread's transcript as one session may see it. All of a transcript that leaves the bridge passes through here.
 * It is judged as it is read, so a file that has become ignored is hidden in earlier turns too.
 */
class TranscriptView {
  /** For each item that has been followed, whether what is added to it may be sent. */
  private readonly open = new Map<number, boolean>();

  constructor(
    private readonly checkouts: Checkouts,
    private readonly threads: Threads,
    private readonly transcripts: Transcripts,
    private readonly session: Session,
    private readonly threadId: string,
  ) {}

  async page<Page extends { items: TranscriptItem[] }>(page: Page): Promise<Page> {
    if (maySeeIgnoredFiles(this.session)) return page;
    const redact = await this.redactorFor(page.items.map(({ body }) => body));
    return { ...page, items: page.items.map((item) => ({ ...item, body: redact(item.body) })) };
  }

  /** Takes one follower's batches in order. */
  async events(events: TranscriptEvent[]): Promise<TranscriptEvent[]> {
    if (maySeeIgnoredFiles(this.session)) return events;
    const redact = await this.redactorFor(
      events.flatMap(({ change }) => (change.type === "set" ? change.body : [])),
    );
    const shown: TranscriptEvent[] = [];
    for (const event of events) {
      const { change, item } = event;
      if (change.type === "set") {
        const body = redact(change.body);
        this.open.set(item, body === change.body);
        shown.push({ ...event, change: { type: "set", body } });
        continue;
      }
      if (!this.open.has(item)) this.open.set(item, await this.showsWhole(item));
      if (this.open.get(item)) shown.push(event);
    }
    return shown;
  }

  async showsWhole(item: number): Promise<boolean> {
    const body = this.transcripts.item(this.threadId, item)?.body;
    return body !== undefined && (await this.redactorFor([body]))(body) === body;
  }

  /** Asks git once about all the bodies. The function gives back the very same body if it hides nothing. */
  private async redactorFor(bodies: ItemBody[]): Promise<(body: ItemBody) => ItemBody> {
    const paths = new Set(bodies.flatMap((body) => (body.type === "tool" ? pathsOf(body.call) : [])));
    // A path that cannot be judged, as when the worktree is gone, counts as private.
    const sharing = await this.sharing([...paths]).catch(() => new Map<string, Sharing>());
    return (body) => {
      if (body.type === "notice") return noticeFor(this.session, body);
      if (body.type === "question") return questionFor(body);
      // A summary quotes freely from whatever the agent has read.
      if (body.type === "compaction" && body.summary !== "") return { ...body, summary: "" };
      if (body.type !== "tool") return body;
      const call = sharedCall(body.call, sharing);
      if (call === body.call) return body;
      // An option's label can quote the call.
      return { ...body, call, approval: body.approval && { state: body.approval.state, options: [] } };
    };
  }

  private async sharing(paths: string[]): Promise<Map<string, Sharing>> {
    if (paths.length === 0) return new Map();
    const { checkouts, threads } = this;
    const sharing = new Map<string, Sharing>();
    // To every checkout but the one that holds it, a path is private.
    for (const checkout of await checkouts.requireAll(this.threadId))
      for (const [path, verdict] of await sharingOf(checkout, threads.require(this.threadId).cwd, paths))
        if (verdict !== "private" || !sharing.has(path)) sharing.set(path, verdict);
    return sharing;
  }
}
