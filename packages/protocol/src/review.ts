import { z } from "zod";
import type { Sample } from "./thread.ts";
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

export interface DiffTotals {
  fileCount: number;
  additions: number;
  deletions: number;
}

/** The totals cover every file, also those that `files` has no room for. */
export interface Diff extends DiffTotals {
  files: ChangedFile[];
}

export type FileChange = { note: string | null } & (
  | { kind: "text"; hunks: DiffHunk[]; omittedLines: number }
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

export interface UndoPreview {
  files: Sample;
  unclaimed: Sample;
}

export interface BranchState {
  /** Null while HEAD is detached. */
  branch: string | null;
  /** Null for a thread without a worktree, or whose base is gone. */
  base: string | null;
  /** Whether the base is a local branch, which can be merged into. */
  baseIsLocal: boolean;
  ahead: number;
  behind: number;
  uncommitted: number;
  /** What git is in the middle of. */
  operation: "merge" | "rebase" | "cherry-pick" | "revert" | null;
  conflicts: string[];
  remote: string | null;
  /** Commits that no remote is known to have. */
  unpushed: number;
  baseUnpushed: number;
}

export type ReviewState =
  | { kind: "ready"; diff: Diff; branch: BranchState; checkpoints: Checkpoint[] }
  | { kind: "unavailable"; reason: string };

export interface LandProblem {
  summary: string;
  /** The worktree is left in the middle of a merge. */
  conflict: boolean;
  /** What git or its hooks printed. */
  output: string;
  /** A message that asks the agent to fix it. Null if the agent cannot. */
  handoff: string | null;
}

export type LandOutcome = { ok: true; summary: string; url?: string } | ({ ok: false } & LandProblem);

export function conflictHandoff(files: string[]): string {
  return [
    "Git stopped on conflicts in these files:",
    files.map((file) => `- ${file}`).join("\n"),
    "Resolve them so that the intent of both sides survives, check that the result works, and finish what git was doing.",
  ].join("\n\n");
}

export interface FolderEntry {
  name: string;
  folder: boolean;
  ignored: boolean;
}

export interface FolderContent {
  entries: FolderEntry[];
  omitted: number;
}

export type FileContent = { bytes: number } & (
  | { kind: "text"; text: string; cut: boolean }
  | { kind: "image"; url: string }
  | { kind: "binary" }
);
