import type { ThreadSettings } from "@trestle/protocol/thread";
import type { AgentSettings } from "../../driver.ts";
import { asksNothing } from "../../modes.ts";

// Agents' own names for their modes, best first.
export const PLAN_MODE = "plan";
export const ASKING = ["default", "read-only", "ask", "build"];
const EDITING = ["acceptEdits", "autoEdit", "workspace-write"];
export const FREE = ["bypassPermissions", "yolo", "agent-full-access"];

/** An agent's own mode for edits also lets it run commands or change its settings, so it is never asked for. */
export function modesFor({ mode, plan }: AgentSettings, hasPlanOption: boolean): string[] {
  if (plan) return hasPlanOption ? ASKING : [PLAN_MODE, ...ASKING];
  return asksNothing(mode) ? [...FREE, ...ASKING] : ASKING;
}

/** What it means for the thread that its agent has changed its mode. Any mode that Trestle does not know may be free. */
export function meaningOf(from: string, to: string): ThreadSettings {
  if (to === PLAN_MODE) return { plan: true };
  if (from === PLAN_MODE) return { plan: false };
  if (ASKING.includes(to)) return { mode: "approval-required" };
  return { mode: EDITING.includes(to) ? "auto-accept-edits" : "full-access" };
}
