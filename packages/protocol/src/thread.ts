import { z } from "zod";
import { LIMITS } from "./limits.ts";
import type { AgentOffer, ProviderKind, QuotaMeter } from "./provider.ts";
import type { BackgroundWork, Halt, Turn, UsageLimit } from "./turn.ts";

export const ThreadId = z
  .string()
  .regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, "A thread's id is a lowercase UUID");

/** From the least that happens unasked to the most. */
export const Mode = z.enum(["approval-required", "auto-accept-edits", "sandboxed", "full-access"]);
export type Mode = z.infer<typeof Mode>;

export type ThreadStatus = "active" | "exited" | "archived" | "destroyed";
export type Activity = "idle" | "busy" | "needs_attention";

export interface Thread {
  id: string;
  projectId: string;
  title: string;
  provider: string;
  /** Its provider's kind, which decides what its page shows. */
  kind: ProviderKind;
  branch: string | null;
  baseBranch: string | null;
  cwd: string;
  /** False when the thread runs in the project's own folder. */
  worktree: boolean;
  /** The folders within `cwd` that are repositories, if its project is made of several. Otherwise empty. */
  repositories: string[];
  /** Its base has all of its work, by a merge, a squash or a rebase. */
  landed: boolean;
  /** It is archived, and its worktree was put away to free the disk. */
  freed: boolean;
  /** What it has changed against its base, as last counted. */
  changedFiles: number;
  additions: number;
  deletions: number;
  /** What the project's check says of its files as they were last seen. It is stale if it ran only on others. */
  check: "running" | "passed" | "failed" | "stale" | null;
  /** Its agent is given the check's failures until it passes. `round` is how many it has been given. */
  fixing: { round: number; rounds: number } | null;
  /** Its place in the landing queue. */
  landing: Landing | null;
  /** Threads that were given one prompt, to be compared, share this. */
  attemptId: string | null;
  /** Its pull request, as last seen. */
  pull: PullStanding | null;
  pinned: boolean;
  /** Until then it is out of the way, unless it has news. */
  snoozedUntil: number | null;
  status: ThreadStatus;
  activity: Activity;
  /** Why the activity is `needs_attention`. */
  attention: "approval" | "error" | "input" | null;
  /** The turn that has not ended yet. */
  turn: (Turn & { startedAt: number }) | null;
  halt: Halt | null;
  /** Null unless the halt is `limited`. */
  usageLimit: UsageLimit | null;
  /** Null once its worktree is set up, or if there was nothing to do. */
  setup: "needs-consent" | "running" | "failed" | null;
  setupProblem: string | null;
  /** Its agent does not start until setup has ended, or the user skips the wait. */
  waitsForSetup: boolean;
  /** Its `TRESTLE_PORT`, from its first program until it is archived. */
  port: number | null;
  /** The port that the owner has chosen to preview, and whether guests may open it. */
  preview: { port: number; shared: boolean } | null;
  /** A turn has ended since the owner last looked. */
  unread: boolean;
  mode: Mode;
  plan: boolean;
  model: string | null;
  effort: string | null;
  /** The values that were chosen for the agent's other settings, by id. */
  options: Record<string, string | boolean>;
  taskKey: string | null;
  createdAt: number;
  updatedAt: number;
}

/** A thread with its standing in the repository, as just read from git. */
export interface ThreadReport extends Thread {
  base: string | null;
}

export interface Landing {
  state: "waiting" | "checking" | "fixing" | "landed" | "rejected";
  reason: string | null;
  /** What it waits for from the user, while the others go on. */
  hold: "look" | "consent" | "blocked" | null;
  /** For a look, the files that approving it lets through. */
  tree?: string;
  /** The lowest goes first. */
  position: number;
  /** How often its agent has been given a conflict or a failure. */
  tries: number;
}

export interface PullStanding {
  number: number;
  state: "draft" | "open" | "merged" | "closed";
  /** Null if it has none. */
  checks: "passed" | "failed" | "pending" | null;
}

export const BranchName = z.string().min(1).max(255);

export const Title = z.string().trim().min(1).max(LIMITS.titleCharacters);

export const PromptText = z
  .string()
  .max(LIMITS.promptCharacters, `A message holds at most ${LIMITS.promptCharacters} characters`);

export const Attachment = z.object({
  id: z.uuid(),
  name: z.string().min(1).max(255),
  mimeType: z.string().max(255),
  size: z.int().nonnegative(),
});
export type Attachment = z.infer<typeof Attachment>;

export const Message = z
  .object({
    /** Chosen by the sender, so that a retry is stored once. */
    id: z.uuid(),
    text: PromptText,
    attachments: z.array(Attachment).max(LIMITS.attachmentsPerMessage).default([]),
    /** It goes into the running turn, and does not wait for that to end. */
    steers: z.boolean().optional(),
  })
  .refine((message) => message.text.trim() !== "" || message.attachments.length > 0, "The message is empty");
export type Message = z.infer<typeof Message>;

export const ThreadSettings = z.object({
  mode: Mode.optional(),
  plan: z.boolean().optional(),
  model: z.string().max(200).optional(),
  effort: z.string().max(200).optional(),
  /** Those that are left out stay as they are. */
  options: z.record(z.string().max(200), z.union([z.string().max(200), z.boolean()])).optional(),
});
export type ThreadSettings = z.infer<typeof ThreadSettings>;

export const NewThread = ThreadSettings.extend({
  /** Chosen by the sender, so that a retry makes one thread. */
  id: ThreadId,
  projectId: z.string(),
  provider: z.string(),
  title: Title.optional(),
  message: Message.optional(),
  worktree: z.boolean().default(true),
  baseBranch: BranchName.optional(),
  /** The name for a new branch. */
  branch: BranchName.optional(),
  /** A branch that exists, local or a remote's, to go on with in place of a new one. */
  fromBranch: BranchName.optional(),
  attemptId: z.uuid().optional(),
});
export type NewThread = z.infer<typeof NewThread>;

/** What is known of a thread while its first message is typed. */
export const PlannedThread = NewThread.pick({
  id: true,
  projectId: true,
  provider: true,
  baseBranch: true,
  mode: true,
});
export type PlannedThread = z.infer<typeof PlannedThread>;

export interface ContextUsage {
  usedTokens: number;
  sizeTokens: number;
  cost: { amount: number; currency: string } | null;
}

/** The parts of a thread that only its own page needs. */
export interface ThreadDetail {
  queue: Message[];
  /** The queued message that the agent is being readied for. */
  deliveringId: string | null;
  agent: "stopped" | "starting" | "running";
  offer: AgentOffer | null;
  usage: ContextUsage | null;
  quota: QuotaMeter[];
  /** What is running, and what has ended since the last message. */
  background: BackgroundWork[];
}

/** A capped list, with the full count. */
export interface Sample {
  total: number;
  items: string[];
}

/** What exists only in a thread's worktree. Destroy saves all of it but `leftOut`. */
export interface WorkAtRisk {
  commits: Sample;
  edited: Sample;
  untracked: Sample;
  ignored: Sample;
  /** Large ignored folders that a build makes anew. */
  leftOut: Sample;
  /** Repositories inside the worktree with work of their own. They block destroy. */
  nestedRepositories: Sample;
}

export interface WorktreeUse {
  threadId: string;
  /** Null if it has no worktree, or if that takes too long to measure. */
  bytes: number | null;
  /** The large build folders that freeing it would delete. */
  leftOut: string[];
  /** Why it is offered to be freed. */
  spare: "landed" | "idle" | null;
}
