import type { LandProblem } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import { createStore, type SetStoreFunction, unwrap } from "solid-js/store";
import { browserStore } from "../environments/browser-store.ts";
import type { Environment } from "../environments/environment.ts";
import type { Comment } from "./comments.ts";

export interface Subject {
  environment: Environment;
  thread: Thread;
}

interface Saved {
  /** The version of each file that was marked, by its turn and path. */
  viewed: Record<string, string | undefined>;
  commitMessage: string;
}

interface NotesState extends Saved {
  comments: Comment[];
  /** The checkpoint on show, or null for the whole thread. */
  turn: number | null;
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
  save(change: Partial<Saved>): void;
  putComment(comment: Comment): void;
  removeComment(id: string): void;
}

const opened = new Map<string, Notes>();

export function notesOf({ environment, thread }: Subject): Notes {
  const key = [environment.id, "review", thread.id];
  const notes = opened.get(key.join()) ?? createNotes(key);
  opened.set(key.join(), notes);
  return notes;
}

function createNotes(key: string[]): Notes {
  const [state, set] = createStore<NotesState>({
    viewed: {},
    commitMessage: "",
    comments: [],
    turn: null,
    editing: null,
    working: null,
    problem: null,
  });
  // Each comment has a record of its own, so that a second tab cannot overwrite it.
  const commentsKey = [...key, "comments"];
  void browserStore.get<Saved>(key).then((saved) => set(saved ?? {}));
  void browserStore
    .list<Comment>(commentsKey)
    .then((saved) => set("comments", (added) => [...saved, ...added]));
  return {
    state,
    set,
    save(change) {
      set(change);
      const { viewed, commitMessage } = unwrap(state);
      void browserStore.set(key, { viewed, commitMessage });
    },
    putComment(comment) {
      const index = state.comments.findIndex(({ id }) => id === comment.id);
      set("comments", index === -1 ? state.comments.length : index, comment);
      void browserStore.set([...commentsKey, comment.id], comment.text.trim() ? { ...comment } : undefined);
    },
    removeComment(id) {
      set("comments", (all) => all.filter((comment) => comment.id !== id));
      void browserStore.set([...commentsKey, id], undefined);
    },
  };
}
