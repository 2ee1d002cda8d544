import type { LandOutcome, LandProblem } from "@trestle/protocol/review";

export const done = (summary: string, more: { commit?: string; warning?: string } = {}): LandOutcome => ({
  ok: true,
  summary,
  ...more,
});

/** `request` is what to ask of the agent, if it can help. */
export function failed(summary: string, output: string, request: string | null = null): LandOutcome {
  const handoff = request && `${summary} Git said:\n\n${output}\n\n${request}`;
  return { ok: false, conflict: false, summary, output, handoff };
}

/** The user has to choose the way on. */
export function blocked(
  summary: string,
  way: Pick<LandProblem, "remedy" | "lease">,
  output = "",
): LandOutcome {
  return { ok: false, conflict: false, summary, output, handoff: null, ...way };
}

export function withWarnings(outcome: LandOutcome, warnings: string[]): LandOutcome {
  if (!outcome.ok || warnings.length === 0) return outcome;
  return { ...outcome, warning: [outcome.warning ?? [], warnings].flat().join("\n") };
}
