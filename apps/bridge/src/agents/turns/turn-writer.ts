import { isDeepStrictEqual } from "node:util";
import type { ItemBody, Notice, ToolCall } from "@trestle/protocol/transcript";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import type { Part, WorkListener } from "../driver.ts";

const PART = "part:";

/** A speaker has one message open at a time. */
const speechOf = (parent = ""): string => `speech:${parent}`;

/** Writes what an agent does to the transcript. What is open is stored too, so the next bridge can write on. */
export class TurnWriter implements WorkListener {
  private joining = false;
  private readonly unwrittenText = new Map<number, string>();
  private readonly unwrittenCalls = new Map<number, ToolCall>();

  constructor(
    private readonly threadId: string,
    private readonly transcripts: Transcripts,
  ) {}

  together(write: () => void): void {
    const { joining } = this;
    this.joining = true;
    try {
      write();
      this.flush();
    } finally {
      this.joining = joining;
      this.unwrittenText.clear();
      this.unwrittenCalls.clear();
    }
  }

  text(kind: "agent" | "thought", text: string, { id, parent }: Part): void {
    const { threadId, transcripts } = this;
    const tag = `${kind}:${id}`;
    const open = transcripts.open.find(threadId, speechOf(parent));
    if (open?.tag === tag) {
      this.unwrittenText.set(open.item, (this.unwrittenText.get(open.item) ?? "") + text);
      if (!this.joining) this.flush();
    } else if (text.trim() !== "") {
      transcripts.open.set(threadId, speechOf(parent), { item: this.add({ type: kind, text }, parent), tag });
    }
  }

  /** Returns the call's item. */
  tool(call: ToolCall, part: Part): number {
    const item = this.itemOf(part.id);
    if (item === undefined) return this.item({ type: "tool", call, approval: null }, part);
    this.unwrittenCalls.set(item, call);
    if (!this.joining) this.flush();
    return item;
  }

  item(body: ItemBody, { id, parent }: Part): number {
    const { threadId, transcripts } = this;
    const known = this.itemOf(id);
    if (known !== undefined) {
      this.unwrittenCalls.delete(known);
      transcripts.replace(threadId, known, this.under(parent, body));
      return known;
    }
    const item = this.add(body, parent);
    transcripts.open.set(threadId, PART + id, { item, tag: null });
    return item;
  }

  notice(notice: Notice): void {
    this.add({ type: "notice", ...notice });
  }

  unsay(): void {
    const { threadId, transcripts } = this;
    const open = transcripts.open.find(threadId, speechOf());
    this.endSpeech();
    if (open) transcripts.replace(threadId, open.item, { type: "withdrawn" });
  }

  openTools(): Map<string, ToolCall> {
    const { threadId, transcripts } = this;
    const calls = transcripts.open.list(threadId).flatMap(({ key, item }): [string, ToolCall][] => {
      const body = transcripts.item(threadId, item)?.body;
      return body?.type === "tool" ? [[key.slice(PART.length), body.call]] : [];
    });
    return new Map(calls);
  }

  flush(): void {
    for (const [item, text] of this.unwrittenText)
      if (text !== "") this.transcripts.grow(this.threadId, item, { type: "append", text });
    for (const [item, call] of this.unwrittenCalls) this.writeCall(item, call);
    this.unwrittenText.clear();
    this.unwrittenCalls.clear();
  }

  /** What the speaker says next is a new message. */
  endSpeech(parent?: string): void {
    const { threadId, transcripts } = this;
    this.flush();
    const open = transcripts.open.find(threadId, speechOf(parent));
    if (!open) return;
    transcripts.compact(threadId, open.item);
    transcripts.open.remove(threadId, speechOf(parent));
  }

  /** Some agents send all of a command's output each time that it grows. */
  private writeCall(item: number, call: ToolCall): void {
    const { threadId, transcripts } = this;
    const body = transcripts.item(threadId, item)?.body;
    if (body?.type !== "tool") return;
    const { output } = body.call;
    if (!call.output.startsWith(output) || !isDeepStrictEqual({ ...call, output }, body.call))
      transcripts.changeTool(threadId, item, { call });
    else if (call.output !== output)
      transcripts.grow(threadId, item, { type: "output", text: call.output.slice(output.length) });
  }

  private itemOf(id: string): number | undefined {
    return this.transcripts.open.find(this.threadId, PART + id)?.item;
  }

  private under(parent: string | undefined, body: ItemBody): ItemBody {
    return parent === undefined ? body : { ...body, parent: this.itemOf(parent) };
  }

  private add(body: ItemBody, parent?: string): number {
    this.endSpeech(parent);
    return this.transcripts.add(this.threadId, this.under(parent, body));
  }
}
