import type { LandMethod } from "./review.ts";

export interface Project {
  id: string;
  name: string;
  path: string;
  hidden: boolean;
  /** How its threads last landed. */
  landBy: LandMethod;
}

/** What a new thread can start from. */
export type ProjectBranches =
  | { kind: "repository"; current: string | null; branches: string[] }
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
