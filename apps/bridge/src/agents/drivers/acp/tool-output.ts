import { stripVTControlCharacters } from "node:util";
import type * as acp from "@agentclientprotocol/sdk";
import { LIMITS } from "@trestle/protocol/limits";
import type { ToolCall } from "@trestle/protocol/transcript";
import { z } from "zod";

const KEPT_AT_EACH_END = LIMITS.toolOutputCharacters / 2;
const FENCED = /^(`{3,})\w*\n(.*)\n\1$/s;

/** Codex sends a command's output in these pieces, and nowhere else. */
const OutputPiece = z.object({ terminal_output_delta: z.object({ data: z.string() }) });
const CommandResult = z.object({ formatted_output: z.string() });

export function blockText(block: acp.ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return `[${block.type}]`;
}

/** What one tool call has printed. Of a long output it keeps both ends, where the command and its verdict are. */
export class ToolOutput {
  private kept = "";
  private omitted = 0;
  /** Until a call runs, its text describes it, and is not to be mistaken for its result. */
  private isDescription = false;

  get text(): string {
    const gap = this.omitted > 0 ? `\n… ${this.omitted} characters left out …\n` : "";
    return stripVTControlCharacters(
      this.kept.slice(0, KEPT_AT_EACH_END) + gap + this.kept.slice(KEPT_AT_EACH_END),
    );
  }

  /** `call` already holds the rest of the update. */
  update({ content, rawOutput, _meta }: acp.ToolCallUpdate, call: ToolCall): void {
    const piece = OutputPiece.safeParse(_meta).data?.terminal_output_delta.data;
    const texts = (content ?? []).flatMap((part) => (part.type === "content" ? blockText(part.content) : []));
    const finished = call.status === "completed" || call.status === "failed";
    if (this.isDescription && (finished || piece !== undefined)) this.replace("");

    if (piece !== undefined) this.append(piece);
    else if (texts.length > 0) {
      const text = texts.join("\n");
      // Claude dresses the raw output as Markdown.
      this.replace(typeof rawOutput === "string" ? text.replace(FENCED, "$2") : text);
      this.isDescription = call.status === "pending";
    } else if (rawOutput != null && this.kept === "" && call.diffs.length === 0)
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
