import { Refusal } from "@trestle/protocol/refusal";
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

/** Says which of a thread's several repositories it is about. */
export function inRepository(outcome: LandOutcome, repository: string): LandOutcome {
  if (!repository) return outcome;
  const summary = `${repository}: ${outcome.summary}`;
  if (outcome.ok) return { ...outcome, summary };
  return {
    ...outcome,
    summary,
    repository,
    handoff: outcome.handoff && `In the repository ${repository}: ${outcome.handoff}`,
  };
}

/** The last one, which is the only one that can have failed, with all of their summaries. */
export function together(outcomes: LandOutcome[]): LandOutcome {
  const last = outcomes.at(-1);
  if (!last) throw new Refusal("CONFLICT", "No repository of this thread has changes for that.");
  const summary = outcomes.map((each) => each.summary).join(". ");
  const warnings = outcomes.slice(0, -1).flatMap((each) => (each.ok && each.warning) || []);
  return withWarnings({ ...last, summary }, warnings);
}
