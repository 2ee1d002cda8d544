export interface TurnTokens {
  /** Cached input included. */
  input: number;
  output: number;
}

/** The turns that one provider began in one project in a quarter of an hour. Null means that none reported it. */
export interface UsageSlice {
  at: number;
  projectId: string;
  projectName: string;
  provider: string;
  turns: number;
  turnsWithTokens: number;
  inputTokens: number | null;
  outputTokens: number | null;
  turnsWithCost: number;
  cost: number | null;
  currency: string | null;
  turnsWithContext: number;
  /** The most tokens that a context held. */
  peakContext: number | null;
}
