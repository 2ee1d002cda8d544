import type { Script } from "./workspace.ts";

/** One run of a project's check, on one state of a thread's files. */
export interface CheckResult {
  /** Git's tree of those files. For several repositories, one each, with spaces between. */
  tree: string;
  command: string;
  passed: boolean;
  /** The end of it. */
  output: string;
  startedAt: number;
  endedAt: number;
}

export interface CheckReport {
  /** Null if the project has no check. */
  script: Script | null;
  /** The one for the files as they are, or else the latest. */
  result: CheckResult | null;
  isCurrent: boolean;
  /** What a run has printed so far. */
  running: { output: string; isWaiting: boolean } | null;
  /** The thread's changes to the check itself, or to what it names. */
  touched: string[];
}
