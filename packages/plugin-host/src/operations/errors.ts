import { Refusal, type RefusalCode } from "@trestle/protocol/refusal";

const FAILURES = {
  unknown: "NOT_FOUND",
  notGranted: "FORBIDDEN",
  /** Asking again cannot help. */
  invalid: "BAD_REQUEST",
  notYet: "PRECONDITION_FAILED",
  taken: "CONFLICT",
  failed: "PRECONDITION_FAILED",
} as const satisfies Record<string, RefusalCode>;

export type Failure = keyof typeof FAILURES;

/** All that an operation rejects with. Each format has its own codes for the failures. */
export class OperationError extends Refusal {
  constructor(
    readonly failure: Failure,
    message: string,
  ) {
    super(FAILURES[failure], message);
  }
}
