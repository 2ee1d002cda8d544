import { existsSync, statSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import type { Attachment } from "@trestle/protocol/thread";
import { type FileDiff, isUnfinished, type ToolCall } from "@trestle/protocol/transcript";
import { isInside } from "@trestle/system/files";
import { z } from "zod";
import { diffFile } from "./diff.ts";
import { linesAbove, readSmallFile } from "./excerpt.ts";
import type { Block, Diff, ToolUpdate } from "./messages.ts";
import { ToolOutput } from "./tool-output.ts";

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

const PlanInput = z.object({ plan: z.string() });

/** Undefined for a block that is no image which a browser can safely show. */
export type StoreImage = (block: Block) => Attachment | undefined;

/** An agent describes a call in parts, over several updates and its permission request. This joins them. */
export class ToolCalls {
  private readonly calls = new Map<string, { call: ToolCall; output: ToolOutput }>();

  constructor(
    private readonly cwd: string,
    private readonly storeImage: StoreImage,
    private readonly reveal = (path: string): string => path,
  ) {}

  /** Forgets all other calls. */
  reset(calls: Map<string, ToolCall>): void {
    this.calls.clear();
    for (const [id, call] of calls) this.calls.set(id, { call, output: new ToolOutput(call) });
  }

  keepOnly(matches: (call: ToolCall) => boolean): void {
    for (const [id, { call }] of this.calls) if (!matches(call)) this.calls.delete(id);
  }

  find(id: string): ToolCall | undefined {
    return this.calls.get(id)?.call;
  }

  /** Leaves out those in the background. */
  unfinished(): [string, ToolCall][] {
    const calls = [...this.calls].map(([id, { call }]): [string, ToolCall] => [id, call]);
    return calls.filter(([, call]) => isUnfinished(call) && !call.background);
  }

  runningCommands(): string[] {
    return this.unfinished().flatMap(([id, { kind, status }]) =>
      kind === "execute" && status === "running" ? id : [],
    );
  }

  /** `change` is Trestle's own knowledge of the call, and wins over the agent's. */
  update(update: ToolUpdate, change: Partial<ToolCall> = {}): ToolCall {
    const known = this.calls.get(update.toolCallId);
    const call = { ...(known?.call ?? UNKNOWN_CALL) };
    const output = known?.output ?? new ToolOutput();
    const { title, kind, status, rawInput } = update;
    if (title) call.title = title;
    if (kind) call.kind = kind === "switch_mode" ? "other" : kind;
    // Codex asks about a started call as "pending", and says nothing when it then runs.
    if (status && status !== "pending") call.status = status === "in_progress" ? "running" : status;
    if (rawInput != null) Object.assign(call, describeInput(rawInput));

    const content = update.content ?? [];
    const diffs = content.filter((part) => part.type === "diff");
    if (diffs.length > 0) call.diffs = diffs.map((diff) => this.describeDiff(diff));
    const images = call.images
      ? []
      : content.flatMap((part) => (part.type === "content" && this.storeImage(part.content)) || []);
    if (images.length > 0) call.images = images;
    output.update(update, call);
    call.output = output.text;
    // Claude never says that a command has begun.
    if (call.status === "pending" && call.command && call.output && content.length === 0)
      call.status = "running";

    const paths = [...(update.locations ?? []), ...diffs].map(({ path }) => this.shorten(path));
    call.paths = [...new Set([...call.paths, ...paths])];
    Object.assign(call, change);
    // The rest would only repeat the plan.
    if (call.plan !== undefined) Object.assign(call, { title: "Plan", input: null, output: "", paths: [] });
    this.calls.set(update.toolCallId, { call, output });
    return call;
  }

  /** For a call that waits for approval, so that its files are still as they were. */
  propose(request: ToolUpdate, plan: string | undefined): ToolCall {
    const content = request.content?.map((part) => (part.type === "diff" ? this.withLostText(part) : part));
    const given =
      request.kind === "switch_mode" ? PlanInput.safeParse(request.rawInput).data?.plan : undefined;
    const text = plan ?? given;
    return this.update({ ...request, content }, text === undefined ? {} : { plan: text });
  }

  /** Claude describes a write over a file as it does a new file. */
  private withLostText(diff: Diff): Diff {
    const path = this.reveal(resolve(this.cwd, diff.path));
    const size = diff.oldText || !existsSync(path) ? 0 : statSync(path).size;
    return size === 0 ? diff : { ...diff, oldText: readSmallFile(path) || `(all of its ${size} bytes)` };
  }

  private describeDiff({ path, oldText, newText }: Diff): FileDiff {
    const diff = diffFile(this.shorten(path), oldText, newText);
    const offset = oldText ? linesAbove(this.reveal(resolve(this.cwd, path)), oldText, newText) : 0;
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
