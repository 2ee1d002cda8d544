import type { Thread, ThreadDetail } from "@trestle/protocol/thread";
import { type Accessor, batch, createContext, createSignal, on, onCleanup, useContext } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import type { Environment } from "../client/environment.ts";
import { createQuery } from "../client/query.tsx";
import { createTranscript, type Transcript } from "../client/transcript.ts";
import { isPageVisible } from "../ui/media.ts";
import { createThreadTerminals, type ThreadTerminals } from "./thread-terminals.ts";

/** The thread on screen. Each part is live. */
export interface OpenThread {
  thread: Thread;
  detail: ThreadDetail;
  /** Until the bridge has answered, `detail` is empty. */
  isDetailKnown: Accessor<boolean>;
  /** What its folder has checked out. */
  branch: Accessor<string | null>;
  transcript: Transcript;
  terminals: ThreadTerminals;
}

export const ThreadContext = createContext<OpenThread>();

export function openThread(environment: Environment, thread: Thread): OpenThread {
  const [detail, setDetail] = createStore<ThreadDetail>({
    queue: [],
    deliveringId: null,
    agent: "stopped",
    offer: null,
    usage: null,
    quota: [],
    background: [],
  });
  const [isDetailKnown, setDetailKnown] = createSignal(false);
  const onData = (latest: ThreadDetail): void =>
    batch(() => {
      setDetail(reconcile(latest));
      setDetailKnown(true);
    });
  onCleanup(environment.api.conversation.watch.subscribe({ threadId: thread.id }, { onData }).unsubscribe);
  const terminals = createThreadTerminals(environment, thread.id);
  const transcript = createTranscript(environment, thread.id);
  return { thread, detail, isDetailKnown, terminals, transcript, branch: followBranch(environment, thread) };
}

/** An agent may switch branch in any turn, and the user while they are in another window. A new title renames it. */
function followBranch(environment: Environment, thread: Thread): Accessor<string | null> {
  const ask = on([() => thread.activity, () => thread.status, () => thread.branch, isPageVisible], () =>
    environment.api.review.branch.query({ threadId: thread.id }),
  );
  const { value } = createQuery(() => ask(undefined), environment);
  return () => {
    const checkedOut = value();
    return checkedOut === undefined ? thread.branch : checkedOut;
  };
}

export function useThread(): OpenThread {
  const open = useContext(ThreadContext);
  if (!open) throw new Error("No thread is in scope.");
  return open;
}
