import { isAbsolute, relative, resolve } from "node:path";
import type * as acp from "@agentclientprotocol/sdk";
import type { FileDiff, ToolCall } from "@trestle/protocol/transcript";
import { isInside } from "@trestle/system/files";
import { z } from "zod";
import { diffFile } from "./diff.ts";
import { linesAbove } from "./excerpt.ts";
import { ToolOutput } from "./tool-output.ts";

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

/** An agent describes a call in parts, over several updates and its permission request. This joins them. */
export class ToolCalls {
  private readonly calls = new Map<string, { call: ToolCall; output: ToolOutput }>();

  constructor(private readonly cwd: string) {}

  get commandRunning(): boolean {
    return [...this.calls.values()].some(({ call }) => call.kind === "execute" && call.status === "running");
  }

  update(update: acp.ToolCallUpdate): ToolCall {
    const known = this.calls.get(update.toolCallId);
    const call = { ...(known?.call ?? UNKNOWN_CALL) };
    const output = known?.output ?? new ToolOutput();
    if (update.title) call.title = update.title;
    if (update.kind) call.kind = update.kind === "switch_mode" ? "other" : update.kind;
    // Codex asks about a started call as "pending", and says nothing when it then runs.
    if (update.status && update.status !== "pending") call.status = STATUS[update.status];
    if (update.rawInput != null) Object.assign(call, describeInput(update.rawInput));

    const diffs = (update.content ?? []).filter((part) => part.type === "diff");
    if (diffs.length > 0) call.diffs = diffs.map((diff) => this.describeDiff(diff));
    output.update(update, call);
    call.output = output.text;

    const paths = [...(update.locations ?? []), ...diffs].map(({ path }) => this.shorten(path));
    call.paths = [...new Set([...call.paths, ...paths])];
    this.calls.set(update.toolCallId, { call, output });
    return call;
  }

  private describeDiff({ path, oldText, newText }: acp.Diff): FileDiff {
    const diff = diffFile(this.shorten(path), oldText, newText);
    const offset = oldText ? linesAbove(resolve(this.cwd, path), oldText, newText) : 0;
    for (const hunk of diff.hunks) {
      hunk.oldStart += offset;
      hunk.newStart += offset;
    }
    return diff;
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
