import type { LandMethod } from "./review.ts";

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
  updatedAt: number;
  threadIds: string[];
}

/** A conversation that is not resolved, or what a reviewer said of the whole. */
export interface ReviewComment {
  id: string;
  /** Null for the whole pull request. */
  place: { path: string; line: number; removed: boolean; quote: string } | null;
  remarks: { author: string; text: string }[];
}

/** The pull request of one thread. */
export interface ThreadPull extends Omit<PullRequest, "threadIds"> {
  state: "open" | "merged" | "closed";
  /** The last one on its branch. */
  commit: string;
  checks: Check[];
  comments: ReviewComment[];
  /** Trestle merges it this way once its checks have passed. */
  mergesBy: LandMethod | null;
}

export interface GhProblem {
  reason: "missing" | "signed-out" | "not-github" | "failed";
  text: string;
  /** A command that fixes it. */
  command?: string;
}

export type PullRequestList = { pulls: PullRequest[]; cut: boolean } | { problem: GhProblem };
