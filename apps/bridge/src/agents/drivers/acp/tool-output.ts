import { stripVTControlCharacters } from "node:util";
import { LIMITS } from "@trestle/protocol/limits";
import type { ToolCall } from "@trestle/protocol/transcript";
import { COLOUR_CODE } from "@trestle/protocol/transcript-text";
import { z } from "zod";
import type { Block, ToolUpdate } from "./messages.ts";

const KEPT_AT_EACH_END = LIMITS.toolOutputCharacters / 2;
const FENCED = /^(`{3,})\w*\n(.*)\n\1$/s;

const GAP = /\n… (\d+) characters left out …\n/;

/** A command's output as it runs: a piece to add, or all of it so far. */
const Data = z.object({ data: z.string() }).optional();
const LiveOutput = z.object({ terminal_output_delta: Data, terminal_output: Data });
const CommandResult = z.object({ formatted_output: z.string() });

export function blockText(block: Block): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource") return block.resource.text ?? block.resource.uri;
  return `[${block.type}]`;
}

/** What one tool call has printed. Of a long output it keeps both ends, where the command and its verdict are. */
export class ToolOutput {
  private kept = "";
  private omitted = 0;
  /** Until a call runs, its text describes it, and is not to be mistaken for its result. */
  private isDescription = false;

  /** Goes on from a call as the transcript has it. */
  constructor(call?: ToolCall) {
    if (!call) return;
    const gap = call.output.length > KEPT_AT_EACH_END ? GAP.exec(call.output) : null;
    this.kept = gap ? call.output.replace(GAP, "") : call.output;
    this.omitted = Number(gap?.[1] ?? 0);
    this.isDescription = call.status === "pending";
  }

  get text(): string {
    const gap = this.omitted > 0 ? `\n… ${this.omitted} characters left out …\n` : "";
    const pieces = (this.kept.slice(0, KEPT_AT_EACH_END) + gap + this.kept.slice(KEPT_AT_EACH_END)).split(
      COLOUR_CODE,
    );
    return pieces.map((piece, index) => (index % 2 === 1 ? piece : stripVTControlCharacters(piece))).join("");
  }

  /** `call` already holds the rest of the update. */
  update({ content, rawOutput, _meta }: ToolUpdate, call: ToolCall): void {
    const live = LiveOutput.safeParse(_meta).data;
    const piece = (live?.terminal_output_delta ?? live?.terminal_output)?.data;
    const blocks = (content ?? []).flatMap((part) => (part.type === "content" ? part.content : []));
    const texts = blocks.filter(({ type }) => type !== "image" || !call.images).map(blockText);
    const finished = call.status === "completed" || call.status === "failed";
    if (live?.terminal_output || (this.isDescription && (finished || piece !== undefined))) this.replace("");

    if (piece !== undefined) this.append(piece);
    else if (texts.length > 0) {
      const text = texts.join("\n");
      // Claude dresses the raw output as Markdown.
      this.replace(typeof rawOutput === "string" ? text.replace(FENCED, "$2") : text);
      this.isDescription = call.status === "pending";
    } else if (rawOutput != null && this.kept === "" && call.diffs.length === 0 && !call.images)
      this.replace(describe(rawOutput));
  }

  private replace(text: string): void {
    this.kept = "";
    this.omitted = 0;
    this.isDescription = false;
    this.append(text);
  }

  private append(text: string): void {
    const all = this.kept + text;
    const excess = Math.max(0, all.length - LIMITS.toolOutputCharacters);
    this.kept = all.slice(0, KEPT_AT_EACH_END) + all.slice(KEPT_AT_EACH_END + excess);
    this.omitted += excess;
  }
}

function describe(output: unknown): string {
  if (typeof output === "string") return output;
  return CommandResult.safeParse(output).data?.formatted_output ?? JSON.stringify(output, null, 2);
}
