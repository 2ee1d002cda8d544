import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { Refusal } from "@trestle/protocol/refusal";
import type { Thread } from "@trestle/protocol/thread";
import type { ApprovalOption, ToolCall } from "@trestle/protocol/transcript";
import { isInside } from "@trestle/system/files";
import type { TurnWriter } from "./turn-writer.ts";

export interface Answer {
  /** The transcript item that asks. The oldest one that is waiting, if left out. */
  item?: number;
  choice: { optionId: string } | "approve" | "reject";
}

interface Request {
  options: ApprovalOption[];
  settle(option: ApprovalOption | null, fallback: "rejected" | "cancelled"): void;
}

/** The requests of one turn that wait for the user. */
export class Approvals {
  private readonly waiting = new Map<number, Request>();

  constructor(
    private readonly writer: TurnWriter,
    private readonly onChange: () => void,
  ) {}

  get pending(): boolean {
    return this.waiting.size > 0;
  }

  ask(thread: Thread, toolId: string, call: ToolCall, options: ApprovalOption[]): Promise<string | null> {
    const once = options.find((option) => option.kind === "allow_once");
    if (once && modeAllows(thread, call)) {
      this.writer.tool(toolId, call);
      return Promise.resolve(once.id);
    }
    const item = this.writer.tool(toolId, call, { state: "pending", options });
    return new Promise((resolveChoice) => {
      const settle: Request["settle"] = (option, fallback) => {
        this.waiting.delete(item);
        resolveChoice(option?.id ?? null);
        this.writer.settleApproval(toolId, option?.kind.startsWith("allow") ? "approved" : fallback);
        this.onChange();
      };
      this.waiting.set(item, { options, settle });
      this.onChange();
    });
  }

  answer({ item, choice }: Answer): void {
    const request = item === undefined ? this.waiting.values().next().value : this.waiting.get(item);
    if (!request) refuseNothingPending();
    const option = request.options.find(({ id, kind }) => {
      if (typeof choice === "object") return id === choice.optionId;
      return kind === (choice === "approve" ? "allow_once" : "reject_once");
    });
    // Cancelling the request declines it too, for an agent that offers no way to say no.
    if (!option && choice !== "reject")
      throw new Refusal("BAD_REQUEST", "The agent does not offer that answer.");
    request.settle(option ?? null, "rejected");
  }

  cancelAll(): void {
    for (const request of this.waiting.values()) request.settle(null, "cancelled");
  }
}

export function refuseNothingPending(): never {
  throw new Refusal("CONFLICT", "Nothing is waiting for approval. It may have been answered elsewhere.");
}

/** Agents are told the mode, but not all have one to match, so the bridge applies it to their requests too. */
function modeAllows({ mode, plan, cwd }: Thread, call: ToolCall): boolean {
  if (plan || mode === "approval-required") return false;
  if (mode === "full-access") return true;
  return (
    call.kind === "edit" && call.paths.length > 0 && call.paths.every((path) => isOrdinaryFileIn(cwd, path))
  );
}

/** An edit to git's own files can run commands, so it is no ordinary edit. */
function isOrdinaryFileIn(cwd: string, path: string): boolean {
  try {
    const [folder, file] = [realPath(cwd), realPath(resolve(cwd, path))];
    return isInside(folder, file) && !relative(folder, file).toLowerCase().split("/").includes(".git");
  } catch {
    // A write through a dangling symlink could land anywhere.
    return false;
  }
}

/** Also for a file that does not exist yet. */
function realPath(path: string): string {
  const exists = lstatSync(path, { throwIfNoEntry: false });
  return exists ? realpathSync(path) : join(realPath(dirname(path)), basename(path));
}
