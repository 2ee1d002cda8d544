export interface ThreadName {
  id: string;
  title: string;
}

/** The first of them by name, and how many there are. */
export interface Files {
  paths: string[];
  total: number;
}

/** What one thread's panel shows. */
export interface Report {
  projectId: string;
  /** False for a guest, who is shown the latest scan and cannot ask for another. */
  canCheck: boolean;
  checkedAt: number;
  /** Why this thread could not be checked. */
  problem: string | null;
  base: string | null;
  changedFiles: number;
  /** With another thread, or with the base if `thread` is null. */
  clashes: { thread: ThreadName | null; files: Files }[];
  /** The threads that have changes for this base. Those with no files here merge cleanly, one after another. */
  order: { thread: ThreadName; conflicts: Files }[];
  /** Other threads that could not be checked. */
  unchecked: ThreadName[];
}

export interface RadarRpc {
  methods: {
    /** `fresh` trial-merges again, for an owner. Otherwise a recent result will do. */
    report: { input: { threadId: string; fresh?: boolean }; output: Report };
  };
  channels: {
    scanned: { projectId: string };
  };
}
