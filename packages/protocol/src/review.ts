import { z } from "zod";
import { type Sample, ThreadId } from "./thread.ts";
import type { DiffHunk } from "./transcript.ts";

/** Below the thread's folder, with forward slashes. */
export const FilePath = z
  .string()
  .max(4096)
  .refine((path) => !path.includes("\0"), "A path cannot hold a NUL character");

export interface ChangedFile {
  path: string;
  /** Where a renamed file was. */
  oldPath: string | null;
  status: "added" | "modified" | "deleted" | "renamed";
  additions: number;
  deletions: number;
  binary: boolean;
  /** Differs whenever the file's diff does. */
  version: string;
}

export const CommitId = z.string().regex(/^[0-9a-f]{4,64}$/, "A commit is named by its hash");

/** Which changes to show. With none of these, the whole thread is compared with its base. */
export const DiffScope = z.object({
  /** A checkpoint's number. */
  turn: z.int().optional(),
  commit: CommitId.optional(),
  /** Only one of a thread's several. */
  repository: FilePath.optional(),
  uncommitted: z.boolean().optional(),
  /** What has changed since the owner last looked at the changes. */
  unseen: z.boolean().optional(),
  /** What has changed since it was put in the landing queue, or last let through there. */
  queued: z.boolean().optional(),
  /** How its files differ from another thread's. */
  against: ThreadId.optional(),
});
export type DiffScope = z.infer<typeof DiffScope>;

/** A changed file, a folder of them, or some hunks of one version of a file. Hunks count from 0. */
export const FilePart = z
  .object({
    path: FilePath,
    version: z.string().optional(),
    hunks: z.array(z.int().nonnegative()).min(1).optional(),
  })
  .refine(({ version, hunks }) => !hunks || version, "Hunks need the version of their file");
export type FilePart = z.infer<typeof FilePart>;

export interface DiffTotals {
  fileCount: number;
  additions: number;
  deletions: number;
}

/** The totals cover every file, also those that `files` has no room for. */
export interface Diff extends DiffTotals {
  /** Differs whenever any of its files does. */
  version: string;
  files: ChangedFile[];
}

export interface TextChange {
  hunks: DiffHunk[];
  omittedLines: number;
  /** Its hunks can be committed or discarded one by one. */
  divisible: boolean;
  /** Of the new side. Null if the lines between its hunks cannot be shown. */
  lineCount: number | null;
}

/** How one file's change is drawn. */
export const DiffLook = z.object({
  /** All of its lines are context. */
  whole: z.boolean().default(false),
  ignoreWhitespace: z.boolean().default(false),
});
export type DiffLook = z.infer<typeof DiffLook>;

export type FileChange = {
  note: string | null;
} & (
  | ({ kind: "text" } & TextChange)
  /** Each side is a data URL. */
  | { kind: "image"; before: string | null; after: string | null }
  | { kind: "binary" | "too-large"; beforeBytes: number | null; afterBytes: number | null }
);

/** The files before and after a turn or a discard. */
export interface Checkpoint extends DiffTotals {
  /** Counts from 1 within its thread. */
  number: number;
  kind: "turn" | "discard";
  label: string;
  at: number;
  undone: boolean;
}

/** What to do with files that changed in a shared folder during a turn, and that its agent did not report. */
export const Unclaimed = z.enum(["refuse", "keep", "undo"]);
export type Unclaimed = z.infer<typeof Unclaimed>;

/** A discard may have changed only what is staged. */
export const isUndoable = ({ kind, fileCount, undone }: Checkpoint): boolean =>
  !undone && (fileCount > 0 || kind === "discard");

export interface UndoPreview {
  files: Sample;
  unclaimed: Sample;
}

export const LandMethod = z.enum(["merge", "squash", "rebase"]);
export type LandMethod = z.infer<typeof LandMethod>;

export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert" | "am";

export interface Commit {
  id: string;
  subject: string;
  author: string;
  at: number;
}

export interface BranchState {
  /** Which of the thread's repositories this is about. Empty if it has only one. */
  repository: string;
  landed: boolean;
  /** Null while HEAD is detached. */
  branch: string | null;
  /** Null for a thread without a worktree, or whose base is gone. */
  base: string | null;
  /** Whether the base is a local branch, which can be merged into. */
  baseIsLocal: boolean;
  /** The remote's copy of the base, if each of the two has commits that the other lacks. */
  baseDivergedFrom: string | null;
  /** The base no longer has the commit that the thread started from. */
  baseRewritten: boolean;
  ahead: number;
  behind: number;
  /** The thread's own, newest first. */
  commits: Commit[];
  uncommitted: number;
  /** Submodules with uncommitted changes of their own, which no diff, commit or undo here includes. */
  editedSubmodules: string[];
  /** What git is in the middle of. */
  operation: GitOperation | null;
  conflicts: string[];
  remote: string | null;
  /** A remote has a branch of its own for it. */
  pushed: boolean;
  /** Commits that no remote is known to have. */
  unpushed: number;
  baseUnpushed: number;
}

export type ReviewState =
  | { kind: "ready"; diff: Diff; branches: [BranchState, ...BranchState[]]; checkpoints: Checkpoint[] }
  | { kind: "unavailable"; reason: string };

export interface LandProblem {
  /** Set for a thread that has several. */
  repository?: string;
  summary: string;
  /** The worktree is left in the middle of a merge or a rebase. */
  conflict: boolean;
  /** What git or its hooks printed. */
  output: string;
  /** A message that asks the agent to fix it. Null if the agent cannot. */
  handoff: string | null;
  /** The step that gets past it. */
  remedy?: "rebase" | "join-base" | "pull";
  /** The remote's commit that a push would have to replace. Pushing again with it as the lease does that. */
  lease?: string;
}

export type LandOutcome =
  | { ok: true; summary: string; url?: string; commit?: string; warning?: string }
  | ({ ok: false } & LandProblem);

export function conflictHandoff(files: string[], operation: GitOperation | null): string {
  const what = operation ?? "merge";
  return [
    `A ${what} is in progress in this folder, and these files have conflicts:`,
    files.map((file) => `- ${file}`).join("\n"),
    `Resolve them so that both sides' intent is kept, check that the result works, and finish the ${what}.`,
  ].join("\n\n");
}

/** "Ours" is always the thread's side, also in a rebase, where git has it the other way round. */
export const ConflictSide = z.enum(["ours", "theirs", "both", "as-is"]);
export type ConflictSide = z.infer<typeof ConflictSide>;

export interface ConflictHunk {
  line: number;
  ours: string;
  theirs: string;
}

export interface Conflict {
  path: string;
  /** Differs whenever the file does. */
  version: string;
  /** The side that has no such file. */
  deletedBy: "ours" | "theirs" | null;
  /** The places that are still marked. A binary file has none. */
  hunks: ConflictHunk[];
}
