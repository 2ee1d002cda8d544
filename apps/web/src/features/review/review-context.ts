import type { Opinion } from "@trestle/protocol/opinion";
import type { ThreadPull } from "@trestle/protocol/pull-request";
import type { BranchState } from "@trestle/protocol/review";
import { type Accessor, createContext, createSignal, useContext } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import type { Query } from "../../client/query.tsx";
import type { Comment } from "./comments.ts";
import type { Notes, Subject } from "./notes.ts";
import type { ScopeId } from "./scope.ts";

export interface Review {
  subject: Subject;
  notes: Notes;
  scope: Accessor<ScopeId>;
  /** One for each of the thread's repositories. */
  branches: Accessor<BranchState[]>;
  /** By repository. */
  pulls: Accessor<Map<string, Query<ThreadPull | null>>>;
  opinion: Accessor<Opinion | null>;
}

export const leadOf = ({ repository }: BranchState): string => repository && `${repository}/`;

export const branchAt = ({ branches }: Review, path: string): BranchState | undefined =>
  branches().find((branch) => path.startsWith(leadOf(branch)));

/** The user's own, and the findings of a second opinion that they have yet to keep or drop. */
export function commentsIn({ notes, opinion }: Review): Comment[] {
  const { findings = [], reviewer: proposedBy } = opinion() ?? {};
  const own = notes.comments();
  const proposed = findings.filter(({ id }) => !own.some((comment) => comment.id === id));
  return [...own, ...proposed.map((finding) => ({ ...finding, removed: false, proposedBy }))];
}

export const ReviewContext = createContext<Review>();

export function useReview(): Review {
  const review = useContext(ReviewContext);
  if (!review) throw new Error("No review is in scope.");
  return review;
}

interface DiffLook {
  split: boolean;
  tree: boolean;
  ignoreWhitespace?: boolean;
}

const LOOK_KEY = ["diff-look"];
const [diffLook, setDiffLook] = createSignal<DiffLook>({ split: false, tree: false });
void browserStore.get<DiffLook>(LOOK_KEY).then((saved) => saved && setDiffLook(saved));

export { diffLook };

export function toggleLook(part: keyof DiffLook): void {
  browserStore.remember(
    LOOK_KEY,
    setDiffLook((look) => ({ ...look, [part]: !look[part] })),
  );
}
