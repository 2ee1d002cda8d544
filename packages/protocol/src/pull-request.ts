export interface Check {
  name: string;
  state: "passed" | "failed" | "pending" | "skipped";
  url: string | null;
}

export interface PullRequest {
  number: number;
  title: string;
  url: string;
  author: string;
  draft: boolean;
  head: string;
  base: string;
  /** `owner/name`, when the branch is in another repository. */
  fork: string | null;
  review: "approved" | "changes-requested" | "required" | null;
  conflicting: boolean;
  checks: Check[];
  updatedAt: number;
  threadIds: string[];
}

export interface GhProblem {
  reason: "missing" | "signed-out" | "not-github" | "failed";
  text: string;
  /** A command that fixes it. */
  command?: string;
}

export type PullRequestList = { pulls: PullRequest[]; cut: boolean } | { problem: GhProblem };
