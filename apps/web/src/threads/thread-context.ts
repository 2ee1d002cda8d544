import type { Thread, ThreadDetail } from "@trestle/protocol/thread";
import { createContext, onCleanup, useContext } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import type { Environment } from "../environments/environment.ts";
import { createThreadTerminals, type ThreadTerminals } from "../terminal/thread-terminals.ts";
import { createTranscript, type Transcript } from "../timeline/transcript.ts";

/** The thread on screen. Each part is live. */
export interface OpenThread {
  thread: Thread;
  detail: ThreadDetail;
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
  });
  const onData = (latest: ThreadDetail): void => setDetail(reconcile(latest));
  onCleanup(environment.api.conversation.watch.subscribe({ threadId: thread.id }, { onData }).unsubscribe);
  const terminals = createThreadTerminals(environment, thread.id);
  return { thread, detail, terminals, transcript: createTranscript(environment, thread.id) };
}

export function useThread(): OpenThread {
  const open = useContext(ThreadContext);
  if (!open) throw new Error("No thread is in scope.");
  return open;
}
