/** What is compared of one attempt, besides its thread and its diff. */
export interface AttemptSummary {
  threadId: string;
  /** The last thing that its agent said. */
  answer: string | null;
  /** Of the turns that have ended. */
  workedMs: number;
  cost: number | null;
  currency: string | null;
}
