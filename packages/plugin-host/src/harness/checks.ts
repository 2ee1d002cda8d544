import type { TestCheck } from "@trestle/protocol/plugin-test";
import { messageOf } from "@trestle/protocol/refusal";
import { RULES, type Rule } from "./rules.ts";

/** Ends a test. Its check has been recorded. */
export class CheckFailed extends Error {}

/** A failure of another rule than the one being checked, such as a bad notification during a request. */
export class RuleBroken extends Error {
  constructor(
    readonly rule: Rule,
    detail: string,
  ) {
    super(detail);
  }
}

/** Runs a check, whose `work` resolves with what there is to tell. `subject` is what it is about. */
export type Check = (rule: Rule, subject: string, work: () => Promise<unknown>) => Promise<void>;

/** The checks of one test, which ends at the first that fails. */
export class Checks {
  readonly done: TestCheck[] = [];

  constructor(
    private readonly onCheck: (check: TestCheck) => void,
    private readonly signal: AbortSignal,
  ) {}

  readonly run: Check = async (rule, subject, work) => {
    const outcome = await this.require(rule, subject, work);
    this.pass(rule, subject, typeof outcome === "string" ? outcome : "");
  };

  /** Records only a failure. */
  async require<Result>(rule: Rule, subject: string, work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (this.signal.aborted) throw new Error("The test was interrupted.");
      this.record(error instanceof RuleBroken ? error.rule : rule, subject, false, messageOf(error));
      throw new CheckFailed();
    }
  }

  pass(rule: Rule, subject: string, detail: string): void {
    this.record(rule, subject, true, detail);
  }

  private record(rule: Rule, subject: string, ok: boolean, detail: string): void {
    const check = { name: subject ? `${rule}: ${subject}` : rule, ok, rule: RULES[rule], detail };
    this.done.push(check);
    this.onCheck(check);
  }
}

/** For a step that checks two rules at once: an error that fits the pattern is of this one. */
export function blame(rule: Rule, pattern: RegExp): (error: unknown) => never {
  return (error) => {
    throw pattern.test(messageOf(error)) ? new RuleBroken(rule, messageOf(error)) : error;
  };
}
