export interface Project {
  id: string;
  name: string;
  path: string;
  hidden: boolean;
}

/** What a new thread can start from. */
export type ProjectBranches =
  | { kind: "repository"; current: string | null; branches: string[] }
  | { kind: "no-commits" }
  | { kind: "no-repository" };

export interface FolderListing {
  path: string;
  parent: string | null;
  folders: { name: string; path: string; repository: boolean }[];
  /** How many more folders match than are listed. */
  omitted: number;
}
