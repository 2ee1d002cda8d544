import type { Approval, ItemBody, Notice, PlanStep, ToolCall } from "@trestle/protocol/transcript";
import type { Transcripts } from "../transcript/service.ts";

// About two frames: streaming looks smooth, and a fast agent writes tens of rows a second, not thousands.
const FLUSH_MS = 30;

type ToolBody = Extract<ItemBody, { type: "tool" }>;

interface OpenText {
  item: number;
  kind: "agent" | "thought";
  messageId: string | null;
  unwritten: string;
}

/** Writes what an agent does in one turn to the transcript, joining bursts of small changes. */
export class TurnWriter {
  private openText: OpenText | null = null;
  private planItem: number | null = null;
  private readonly tools = new Map<string, { item: number; body: ToolBody }>();
  private readonly unwrittenTools = new Map<number, ToolBody>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly transcripts: Transcripts,
    private readonly threadId: string,
    private readonly onError: (error: unknown) => void,
  ) {}

  text(kind: OpenText["kind"], text: string, messageId: string | null): void {
    if (this.openText?.kind === kind && this.openText.messageId === messageId) {
      this.openText.unwritten += text;
      this.flushSoon();
    } else if (text.trim() !== "") {
      this.openText = { item: this.add({ type: kind, text }), kind, messageId, unwritten: "" };
    }
  }

  plan(steps: PlanStep[]): void {
    if (this.planItem === null) this.planItem = this.add({ type: "plan", steps });
    else this.transcripts.replace(this.threadId, this.planItem, { type: "plan", steps });
  }

  notice(notice: Notice): void {
    this.add({ type: "notice", ...notice });
  }

  /** Returns the call's item. What is left out stays as it was. */
  tool(id: string, call: ToolCall, approval?: Approval): number {
    const known = this.tools.get(id);
    const body: ToolBody = { type: "tool", call, approval: approval ?? known?.body.approval ?? null };
    const item = known?.item ?? this.add(body);
    this.tools.set(id, { item, body });
    if (known) this.unwrittenTools.set(item, body);
    if (approval) this.flush();
    else this.flushSoon();
    return item;
  }

  settleApproval(id: string, state: Approval["state"]): void {
    const body = this.tools.get(id)?.body;
    if (body?.approval) this.tool(id, body.call, { ...body.approval, state });
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.openText?.unwritten) {
      this.transcripts.append(this.threadId, this.openText.item, this.openText.unwritten);
      this.openText.unwritten = "";
    }
    for (const [item, body] of this.unwrittenTools) this.transcripts.replace(this.threadId, item, body);
    this.unwrittenTools.clear();
  }

  private add(body: ItemBody): number {
    this.flush();
    this.openText = null;
    return this.transcripts.add(this.threadId, body);
  }

  private flushSoon(): void {
    this.timer ??= setTimeout(() => {
      try {
        this.flush();
      } catch (error) {
        this.onError(error);
      }
    }, FLUSH_MS);
  }
}

/** Marks what a finished turn left unfinished, so that nothing spins or waits for an answer for ever. */
export function closeOpenItems(transcripts: Transcripts, threadId: string, turnStart: number): void {
  for (const { id, body } of transcripts.items(threadId, turnStart)) {
    if (body.type !== "tool") continue;
    const running = body.call.status === "pending" || body.call.status === "running";
    const asking = body.approval?.state === "pending";
    if (!running && !asking) continue;
    transcripts.replace(threadId, id, {
      type: "tool",
      call: running ? { ...body.call, status: "cancelled" } : body.call,
      approval: body.approval && asking ? { ...body.approval, state: "cancelled" } : body.approval,
    });
  }
}
