import type { LandMethod } from "./review.ts";

export interface Project {
  id: string;
  name: string;
  path: string;
  hidden: boolean;
  /** For a folder of repositories, their paths within it. Otherwise empty. */
  repositories: string[];
  /** How its threads last landed. */
  landBy: LandMethod;
  /** Its check runs after each turn that changed files. */
  checksTurns: boolean;
}

/** What a new thread can start from. */
export type ProjectBranches =
  | { kind: "repository"; current: string | null; branches: string[] }
  /** It is made of several, each of which starts from its current branch. */
  | { kind: "repositories" }
  | { kind: "no-commits" }
  | { kind: "no-repository" }
  /** Its folder has been moved or deleted. */
  | { kind: "missing" };

export interface FolderListing {
  path: string;
  parent: string | null;
  folders: { name: string; path: string; repository: boolean }[];
  /** How many more folders match than are listed. */
  omitted: number;
}

/** Two projects that share a mark are the same folder of the same repository. */
export interface ProjectMarks {
  projectId: string;
  marks: string[];
}
