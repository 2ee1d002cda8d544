import type { ThreadPull } from "@trestle/protocol/pull-request";
import { type Accessor, createContext, createSignal, useContext } from "solid-js";
import { browserStore } from "../../client/browser-store.ts";
import type { Query } from "../../client/query.tsx";
import type { Notes, Subject } from "./notes.ts";
import type { ScopeId } from "./scope.ts";

export interface Review {
  subject: Subject;
  notes: Notes;
  scope: Accessor<ScopeId>;
  pull: Query<ThreadPull | null>;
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
