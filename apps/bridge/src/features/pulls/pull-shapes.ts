import type { Check, PullRequest, ThreadPull } from "@trestle/protocol/pull-request";
import { z } from "zod";

const text = z.string().nullish();

/** A check run has a `name`, `status` and `conclusion`. A commit status has a `context` and `state`. */
const GhCheck = z.object({
  name: text,
  workflowName: text,
  status: text,
  conclusion: text,
  detailsUrl: text,
  startedAt: text,
  context: text,
  state: text,
  targetUrl: text,
});

export const GhPull = z.object({
  number: z.int(),
  title: z.string(),
  url: z.url({ protocol: /^https?$/ }),
  author: z.object({ login: text }).nullable(),
  isDraft: z.boolean(),
  headRefName: z.string(),
  baseRefName: z.string(),
  isCrossRepository: z.boolean(),
  headRepository: z.object({ name: text }).nullable(),
  headRepositoryOwner: z.object({ login: text }).nullable(),
  reviewDecision: text,
  mergeable: text,
  updatedAt: z.string(),
});

/** Asked of one pull request at a time, since GitHub gives up on a list with many checks. */
export const GhPullDetail = GhPull.extend({
  state: z.enum(["OPEN", "MERGED", "CLOSED"]),
  headRefOid: z.string(),
  mergeStateStatus: text,
  statusCheckRollup: z.array(GhCheck).nullable(),
});

export interface PullDetail extends Omit<ThreadPull, "comments" | "mergesBy"> {
  /** The repository's rules ask for more, or GitHub has yet to work that out. */
  isHeldBack: boolean;
}

const REVIEWS: Record<string, PullRequest["review"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes-requested",
  REVIEW_REQUIRED: "required",
};

const CHECK_STATES: Record<string, Check["state"]> = {
  SUCCESS: "passed",
  NEUTRAL: "skipped",
  SKIPPED: "skipped",
  FAILURE: "failed",
  ERROR: "failed",
  TIMED_OUT: "failed",
  CANCELLED: "failed",
  ACTION_REQUIRED: "failed",
  STARTUP_FAILURE: "failed",
};

function toCheck(check: z.infer<typeof GhCheck>): Check {
  const url = check.detailsUrl || check.targetUrl || "";
  return {
    name: [check.workflowName, check.name ?? check.context].filter(Boolean).join(" / "),
    state: CHECK_STATES[check.conclusion || check.state || ""] ?? "pending",
    // Whoever reports a check chooses its link.
    url: /^https?:\/\//.test(url) ? url : null,
  };
}

/** gh gives the year 1 for a check that has yet to start. */
function startOf({ startedAt }: z.infer<typeof GhCheck>): number {
  const time = Date.parse(startedAt ?? "");
  return time > 0 ? time : Number.MAX_SAFE_INTEGER;
}

export function toPullRequest(pull: z.infer<typeof GhPull>): Omit<PullRequest, "threadIds"> {
  return {
    number: pull.number,
    title: pull.title,
    url: pull.url,
    author: pull.author?.login || "ghost",
    draft: pull.isDraft,
    head: pull.headRefName,
    base: pull.baseRefName,
    fork: pull.isCrossRepository ? `${pull.headRepositoryOwner?.login}/${pull.headRepository?.name}` : null,
    review: REVIEWS[pull.reviewDecision ?? ""] ?? null,
    conflicting: pull.mergeable === "CONFLICTING",
    updatedAt: Date.parse(pull.updatedAt),
  };
}

const STATES = { OPEN: "open", MERGED: "merged", CLOSED: "closed" } as const;

export function toPullDetail(pull: z.infer<typeof GhPullDetail>): PullDetail {
  // A check that was run again is listed once for each run, and only the latest counts.
  const checks = (pull.statusCheckRollup ?? []).toSorted((a, b) => startOf(a) - startOf(b)).map(toCheck);
  return {
    ...toPullRequest(pull),
    state: STATES[pull.state],
    commit: pull.headRefOid,
    checks: [...new Map(checks.map((check) => [check.name, check])).values()],
    isHeldBack: ["BLOCKED", "UNKNOWN", "DRAFT"].includes(pull.mergeStateStatus ?? ""),
  };
}
