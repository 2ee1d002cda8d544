import { Mode, type Thread, type ThreadSettings } from "@trestle/protocol/thread";
import type { ToolCall } from "@trestle/protocol/transcript";
import { asksNothing } from "../modes.ts";
import { isOrdinaryFileIn } from "./ordinary-files.ts";

/** Agents' own freer modes allow more than ours do, so they keep asking and the bridge answers for the user. */
export function modeAllows({ mode, plan, cwd }: Thread, { kind, command, paths }: ToolCall): boolean {
  if (plan || mode === "approval-required") return false;
  if (asksNothing(mode)) return true;
  const isEdit = kind === "edit" && command === null && paths.length > 0;
  return isEdit && paths.every((path) => isOrdinaryFileIn(cwd, path));
}

/** Whether more would happen unasked after the change. */
export function widensAccess(thread: Thread, change: ThreadSettings): boolean {
  const freedom = ({ mode, plan }: Pick<Thread, "mode" | "plan">): number =>
    plan ? 0 : Mode.options.indexOf(mode);
  const mode = change.mode ?? thread.mode;
  return freedom({ mode, plan: change.plan ?? thread.plan }) > freedom(thread);
}
