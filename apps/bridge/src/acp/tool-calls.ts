import { isAbsolute, relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type * as acp from "@agentclientprotocol/sdk";
import { LIMITS } from "@trestle/protocol/limits";
import type { ToolCall } from "@trestle/protocol/transcript";
import { isInside } from "@trestle/system/files";
import { z } from "zod";
import { diffFile } from "./diff.ts";

const STATUS: Record<acp.ToolCallStatus, ToolCall["status"]> = {
  pending: "pending",
  in_progress: "running",
  completed: "completed",
  failed: "failed",
};

const UNKNOWN_CALL: ToolCall = {
  title: "Tool call",
  kind: "other",
  status: "pending",
  command: null,
  input: null,
  output: "",
  diffs: [],
  paths: [],
};

const CommandInput = z.object({ command: z.union([z.string(), z.array(z.string())]) });
const CommandOutput = z.object({ formatted_output: z.string() });

export function blockText(block: acp.ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  if (block.type === "resource") return "text" in block.resource ? block.resource.text : block.resource.uri;
  return `[${block.type}]`;
}

/** An agent describes a call in parts, over several updates and its permission request. This joins them. */
export class ToolCalls {
  private readonly calls = new Map<string, ToolCall>();

  constructor(private readonly cwd: string) {}

  update(update: acp.ToolCallUpdate): ToolCall {
    const call = { ...(this.calls.get(update.toolCallId) ?? UNKNOWN_CALL) };
    if (update.title) call.title = update.title;
    if (update.kind) call.kind = update.kind === "switch_mode" ? "other" : update.kind;
    if (update.status) call.status = STATUS[update.status];
    if (update.rawInput != null) Object.assign(call, describeInput(update.rawInput));

    const content = update.content ?? [];
    const diffs = content.filter((part) => part.type === "diff");
    if (diffs.length > 0)
      call.diffs = diffs.map((diff) => diffFile(this.shorten(diff.path), diff.oldText, diff.newText));
    const texts = content.filter((part) => part.type === "content").map((part) => blockText(part.content));
    if (texts.length > 0) call.output = clip(texts.join("\n"));
    else if (update.rawOutput != null && call.diffs.length === 0)
      call.output ||= clip(describeOutput(update.rawOutput));

    const paths = [...(update.locations ?? []), ...diffs].map(({ path }) => this.shorten(path));
    call.paths = [...new Set([...call.paths, ...paths])];
    this.calls.set(update.toolCallId, call);
    return call;
  }

  private shorten(path: string): string {
    return isAbsolute(path) && isInside(this.cwd, path) ? relative(this.cwd, path) || "." : path;
  }
}

/** Never clipped: an approval has to show all of what will run. */
function describeInput(input: unknown): Pick<ToolCall, "command" | "input"> {
  const command = CommandInput.safeParse(input).data?.command;
  const json = JSON.stringify(input, null, 2);
  const onlyCommand = command !== undefined && Object.keys(input ?? {}).length === 1;
  return {
    command: Array.isArray(command) ? command.map(quoteArgument).join(" ") : (command ?? null),
    input: json === "{}" || onlyCommand ? null : json,
  };
}

function quoteArgument(argument: string): string {
  return /^[\w./=:@%+,-]+$/.test(argument) ? argument : `'${argument.replaceAll("'", `'\\''`)}'`;
}

function describeOutput(output: unknown): string {
  if (typeof output === "string") return output;
  return CommandOutput.safeParse(output).data?.formatted_output ?? JSON.stringify(output, null, 2);
}

/** Keeps both ends, where the command and its verdict are. */
function clip(output: string): string {
  const half = LIMITS.toolOutputCharacters / 2;
  const omitted = output.length - 2 * half;
  const kept =
    omitted > 0
      ? `${output.slice(0, half)}\n… ${omitted} characters left out …\n${output.slice(-half)}`
      : output;
  return stripVTControlCharacters(kept);
}
