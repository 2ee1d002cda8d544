/** What a reviewing agent says about one line of a thread's changes. */
export interface Finding {
  id: string;
  path: string;
  line: number;
  /** That line as it was reviewed, and those around it, nearest first. */
  quote: string;
  around: { above: string[]; below: string[] };
  text: string;
}

/** Another agent's review of a thread's changes. */
export interface Opinion {
  /** The provider's label. */
  reviewer: string;
  state: "reading" | "done" | "failed";
  /** Why it failed, or what its findings leave out. */
  note: string | null;
  found: number;
  /** Those that the user has neither kept nor dropped. */
  findings: Finding[];
}
