import { isDeepStrictEqual } from "node:util";
import type { ItemBody, Notice, PlanStep, ToolCall } from "@trestle/protocol/transcript";
import type { Transcripts } from "../../records/transcript/transcripts.ts";

// About two frames: streaming looks smooth, and a fast agent writes tens of rows a second, not thousands.
const FLUSH_MS = 30;

interface OpenText {
  item: number;
  kind: "agent" | "thought";
  messageId: string | null;
  unwritten: string;
}

interface WrittenTool {
  item: number;
  call: ToolCall;
}

/** Writes what an agent does in a turn to the transcript, joining bursts of small changes. */
export class TurnWriter {
  private openText: OpenText | null = null;
  private planItem: number | null = null;
  private readonly tools = new Map<string, WrittenTool>();
  private readonly unwrittenCalls = new Map<WrittenTool, ToolCall>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly threadId: string,
    private readonly transcripts: Transcripts,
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

  /** Returns the call's item. */
  tool(id: string, call: ToolCall): number {
    const known = this.tools.get(id);
    if (known) {
      this.unwrittenCalls.set(known, call);
      this.flushSoon();
      return known.item;
    }
    const item = this.add({ type: "tool", call, approval: null });
    this.tools.set(id, { item, call });
    return item;
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.openText?.unwritten) {
      this.transcripts.grow(this.threadId, this.openText.item, {
        type: "append",
        text: this.openText.unwritten,
      });
      this.openText.unwritten = "";
    }
    for (const [tool, call] of this.unwrittenCalls) this.writeCall(tool, call);
    this.unwrittenCalls.clear();
  }

  /** Leaves it ready for the next turn. */
  close(): void {
    this.flush();
    this.openText = null;
    this.planItem = null;
    this.tools.clear();
  }

  /** Some agents send all of a command's output each time that it grows. */
  private writeCall(tool: WrittenTool, call: ToolCall): void {
    const { output } = tool.call;
    if (!call.output.startsWith(output) || !isDeepStrictEqual({ ...call, output }, tool.call))
      this.transcripts.changeTool(this.threadId, tool.item, { call });
    else if (call.output !== output)
      this.transcripts.grow(this.threadId, tool.item, {
        type: "output",
        text: call.output.slice(output.length),
      });
    tool.call = call;
  }

  private add(body: ItemBody): number {
    this.flush();
    if (this.openText) this.transcripts.compact(this.threadId, this.openText.item);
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
