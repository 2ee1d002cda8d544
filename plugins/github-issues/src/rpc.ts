export interface ListedIssue {
  number: number;
  title: string;
  url: string;
  labels: string[];
  /** Null until it is imported. */
  taskKey: string | null;
}

export interface ProjectIssues {
  issues: ListedIssue[];
  /** Why they could not be read. */
  problem: string | null;
}

export interface IssuesRpc {
  methods: {
    projects: { output: { id: string; name: string }[] };
    /** Null until they have been read. */
    list: { input: { projectId: string }; output: ProjectIssues | null };
    sync: { output: null };
    import: { input: { projectId: string; number: number }; output: string };
  };
  channels: { changed: null };
}
