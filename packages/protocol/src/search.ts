import type { Entry } from "./transcript-text.ts";

export interface SearchHit {
  threadId: string;
  item: number;
  role: Entry["role"];
  /** An excerpt in pieces. Those at odd positions matched. */
  excerpt: string[];
}
