import type { BranchState, LandProblem } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import { createStore, type SetStoreFunction } from "solid-js/store";
import type { DraftField } from "../../client/drafts.ts";
import type { Environment } from "../../client/environment.ts";
import { type Comment, isWritten } from "./comments.ts";
import type { ScopeId } from "./scope.ts";

export interface Subject {
  environment: Environment;
  thread: Thread;
  /** Of a thread's several repositories, the one that a step is for. Without it, the step is for all. */
  branch?: BranchState;
}

export const targetOf = ({ thread, branch }: Subject): { threadId: string; repository?: string } => ({
  threadId: thread.id,
  repository: branch?.repository,
});

export const spansSeveral = ({ thread, branch }: Subject): boolean =>
  !branch && thread.repositories.length > 0;

interface NotesState {
  /** The changes on show. */
  scope: ScopeId;
  /** The comment being written. */
  editing: string | null;
  /** The step of landing that is under way, in words. */
  working: string | null;
  problem: LandProblem | null;
}

/** A review in progress. What the reviewer wrote or marked is kept in this browser. */
export interface Notes {
  state: NotesState;
  set: SetStoreFunction<NotesState>;
  /** The version of each file that was marked, by its scope and path. */
  viewed: DraftField<Record<string, string | undefined>>;
  comments(): Comment[];
  putComment(comment: Comment): void;
  removeComment(id: string): void;
}

const opened = new WeakMap<Environment, Map<string, Notes>>();

export function notesOf(subject: Subject): Notes {
  const byThread = opened.get(subject.environment) ?? new Map<string, Notes>();
  const notes = byThread.get(subject.thread.id) ?? createNotes(subject);
  opened.set(subject.environment, byThread.set(subject.thread.id, notes));
  return notes;
}

function createNotes({ environment: { drafts }, thread }: Subject): Notes {
  const [state, set] = createStore<NotesState>({ scope: "all", editing: null, working: null, problem: null });
  const comments = drafts.about("thread", thread.id, "comments");
  // An editor that was opened and is still empty is nothing to return to.
  const inMemory = (comment: Comment | null): boolean => comment !== null && !isWritten(comment);
  const field = (id: string): DraftField<Comment | null> =>
    comments.field<Comment | null>(id, null, { inMemory });
  return {
    state,
    set,
    viewed: drafts.about("thread", thread.id, "review").field("viewed", {}),
    comments: () => comments.names().flatMap((id) => field(id).get() ?? []),
    putComment: (comment) => field(comment.id).set(comment),
    removeComment: (id) => field(id).discard(),
  };
}
