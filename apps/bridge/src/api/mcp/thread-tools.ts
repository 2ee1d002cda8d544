import { randomUUID } from "node:crypto";
import { Refusal } from "@trestle/protocol/refusal";
import { Message, NewThread, PromptText, type Thread, ThreadId } from "@trestle/protocol/thread";
import { type Entry, toScreenedEntry } from "@trestle/protocol/transcript-text";
import { z } from "zod";
import type { Providers } from "../../agents/providers/providers.ts";
import type { Conversations } from "../../agents/turns/conversations.ts";
import type { ThreadLifecycle } from "../../features/threads/lifecycle.ts";
import type { Projects } from "../../records/projects/projects.ts";
import type { Threads } from "../../records/threads/threads.ts";
import type { Transcripts } from "../../records/transcript/transcripts.ts";
import { keptInSandbox, requireNoWayOut } from "../access/sandbox-rule.ts";
import type { TranscriptViews } from "../access/transcript-view.ts";
import {
  type BuiltIn,
  builtIn,
  Offset,
  OwnProject,
  OwnProvider,
  pageOf,
  projectFor,
  WaitSeconds,
} from "./built-in.ts";

const READ_CHARACTERS = 50_000;
const TOOL_CHARACTERS = 2000;

const Prompt = PromptText.regex(/\S/, "The message is empty");

const newMessage = (text: string): Message => Message.parse({ id: randomUUID(), text });

export function outlineThread(thread: Thread): object {
  const { id, projectId, title, provider, branch, cwd, status, activity, attention, mode, taskKey } = thread;
  return { id, projectId, title, provider, branch, cwd, status, activity, attention, mode, taskKey };
}

/** Keeps both ends, since a conclusion or an error comes last. */
function shorten({ role, text }: Entry): Entry {
  const half = (role === "tool" ? TOOL_CHARACTERS : READ_CHARACTERS) / 2;
  const omitted = text.length - 2 * half;
  if (omitted <= 0) return { role, text };
  return { role, text: `${text.slice(0, half)}\n[${omitted} characters left out]\n${text.slice(-half)}` };
}

export const threadTools = (
  conversations: Conversations,
  lifecycle: ThreadLifecycle,
  projects: Projects,
  providers: Providers,
  threads: Threads,
  transcripts: Transcripts,
  views: TranscriptViews,
): BuiltIn[] => [
  builtIn({
    name: "thread_list",
    access: "read",
    description:
      "List Trestle's threads, newest first. Each is one agent at work. `you` is your own thread's id.",
    input: {
      projectId: z.string().optional(),
      all: z.boolean().default(false).describe("Include archived and destroyed threads"),
      offset: Offset,
    },
    run({ projectId, all, offset }, { caller }) {
      if (projectId !== undefined) projects.require(projectId);
      const found = threads
        .list()
        .filter((thread) => projectId === undefined || thread.projectId === projectId)
        .filter(({ status }) => all || status === "active" || status === "exited")
        .reverse();
      return {
        you: caller?.id ?? null,
        total: found.length,
        threads: pageOf(found, offset).map(outlineThread),
      };
    },
  }),
  builtIn({
    name: "thread_read",
    access: "read",
    description:
      "Read a thread's state and the latest part of its conversation. For the part before that, pass the result's `before`, which is null at the beginning.",
    input: { threadId: ThreadId, before: z.int().optional() },
    async run({ threadId, before }, call) {
      const thread = outlineThread(threads.require(threadId));
      const page = transcripts.page(threadId, before);
      const { items, hasOlder } = await views.of(call.session, threadId).page(page);
      const messages: Entry[] = [];
      let characters = 0;
      for (const { id, body } of items.toReversed()) {
        const entry = toScreenedEntry(body);
        if (!entry) continue;
        const message = shorten(entry);
        characters += message.text.length;
        if (characters > READ_CHARACTERS && messages.length > 0) return { thread, messages, before: id + 1 };
        messages.unshift(message);
      }
      return { thread, messages, before: (hasOlder && items[0]?.id) || null };
    },
  }),
  builtIn({
    name: "thread_wait",
    access: "read",
    description:
      "Wait until another thread is no longer busy: it has finished, failed or needs the user's approval. If `timedOut` is true, call again.",
    input: { threadId: ThreadId, timeoutSeconds: WaitSeconds },
    async run({ threadId, timeoutSeconds }, { caller, signal }) {
      if (threadId === caller?.id)
        throw new Refusal("BAD_REQUEST", "That is your own thread, which is busy for as long as you wait.");
      const isBusy = (): boolean => {
        const { status, activity } = threads.require(threadId);
        return status === "active" && activity === "busy";
      };
      const waiting = new AbortController();
      const stop = (): void => waiting.abort();
      const timer = setTimeout(stop, timeoutSeconds * 1000).unref();
      signal.addEventListener("abort", stop, { signal: waiting.signal });
      try {
        for await (const _ of threads.changes.follow(waiting.signal, threadId)) if (!isBusy()) break;
      } finally {
        clearTimeout(timer);
        stop();
      }
      return { ...outlineThread(threads.require(threadId)), timedOut: isBusy() };
    },
  }),
  builtIn({
    name: "thread_start",
    access: "write",
    delegates: true,
    description:
      "Start another agent in a new thread with its own worktree, and return at once. It knows nothing of your conversation. Follow it with thread_wait and thread_read. For a task on the board, use task_start.",
    input: {
      ...NewThread.omit({ id: true, message: true, attemptId: true }).shape,
      projectId: OwnProject,
      provider: OwnProvider,
      prompt: Prompt.optional(),
    },
    async run({ prompt, ...request }, call) {
      const wanted = {
        ...request,
        id: randomUUID(),
        projectId: projectFor(request.projectId, call),
        provider: request.provider ?? call.caller?.provider ?? (await providers.defaultKey()),
        message: prompt === undefined ? undefined : newMessage(prompt),
      };
      return outlineThread(await lifecycle.create(keptInSandbox(call.session, threads, wanted)));
    },
  }),
  builtIn({
    name: "thread_prompt",
    access: "write",
    delegates: true,
    description:
      "Send a message to a thread's agent, and return at once. It is queued while that agent is busy.",
    input: { threadId: ThreadId, text: Prompt },
    run({ threadId, text }, { session }) {
      requireNoWayOut(session, threads, threadId);
      conversations.send(threadId, newMessage(text));
      return outlineThread(threads.require(threadId));
    },
  }),
];
