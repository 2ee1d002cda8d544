import { createHash, randomUUID } from "node:crypto";
import type { MemberOperations, NewThreadOptions } from "@trestle/protocol/plugin-api/members";
import { infoOf } from "../model/thread-info.ts";
import { OperationError } from "./errors.ts";
import { BACKEND, type CallingPlugin, type Operation, operation, requireGrant } from "./operation.ts";
import { isOpen, requireThread } from "./threads.ts";

type Name = Extract<keyof MemberOperations, `threads.${string}`>;
type Input<One extends Name> = NonNullable<Parameters<MemberOperations[One]>[0]>;

/** The same key gives the same id, and a thread or a message with a known id is not made again. */
function idFor(plugin: CallingPlugin, key: string | undefined): string {
  if (key === undefined) return randomUUID();
  const hex = createHash("sha256").update(`${plugin.id} ${key}`).digest("hex");
  return hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
}

/** For what has no id of its own. */
function keyed<Given extends { threadId: string; idempotencyKey?: string }>(
  verb: string,
  work: (input: Given, plugin: CallingPlugin) => unknown,
): Operation<Given, null>["run"] {
  return async (input, plugin) => {
    const { id, workbench } = plugin;
    const key = input.idempotencyKey && `${verb} ${input.threadId} ${input.idempotencyKey}`;
    requireThread(workbench, input.threadId);
    if (key && workbench.marks.hasUsed(id, key)) return null;
    const working = work(input, plugin);
    // What is done at once is noted at once, so that two calls at one moment make one.
    if (working) await working;
    if (key) workbench.marks.used(id, key);
    return null;
  };
}

async function create(
  { idempotencyKey, prompt, worktree = true, ...options }: NewThreadOptions,
  plugin: CallingPlugin,
) {
  const { workbench } = plugin;
  if (options.mode === "full-access") requireGrant(plugin, "sessions.start");
  const provider = options.provider ?? (await workbench.providers()).find(({ isDefault }) => isDefault)?.key;
  if (!provider) throw new OperationError("failed", "No agent is installed.");
  const id = idFor(plugin, idempotencyKey);
  const message = prompt === undefined ? undefined : { id: randomUUID(), text: prompt, attachments: [] };
  return infoOf(await workbench.control.create({ ...options, id, provider, worktree, message }));
}

const reading = <Given, Output>(run: Operation<Given, Output>["run"]) =>
  operation("threads.read", run, BACKEND);
const writing = <Given, Output>(run: Operation<Given, Output>["run"]) =>
  operation("threads.write", run, BACKEND);

export const controlOperations = {
  findThreads: reading(
    ({ projectId, archived, offset = 0, limit = 100 }: Input<"threads.list">, { workbench }) =>
      workbench
        .threads()
        .filter(
          (thread) => (archived || isOpen(thread)) && (projectId ?? thread.projectId) === thread.projectId,
        )
        .reverse()
        .slice(offset, offset + limit)
        .map(infoOf),
  ),
  findThread: reading(({ threadId }: Input<"threads.get">, { workbench }) => {
    const thread = workbench.findThread(threadId);
    return thread ? infoOf(thread) : null;
  }),
  readTranscript: reading(({ threadId, before }: Input<"threads.transcript">, { workbench }) =>
    workbench.control.transcript(requireThread(workbench, threadId).id, before),
  ),
  readDiff: reading(({ threadId, ...part }: Input<"threads.diff">, { workbench }) =>
    workbench.control.diff(requireThread(workbench, threadId).id, part),
  ),
  readCheck: reading(({ threadId }: Input<"threads.check">, { workbench }) =>
    workbench.control.check(requireThread(workbench, threadId).id),
  ),
  createThread: writing(create),
  sendMessage: writing(({ threadId, text, steer, idempotencyKey }: Input<"threads.sendMessage">, plugin) => {
    const message = { id: idFor(plugin, idempotencyKey), text, attachments: [], steers: steer };
    plugin.workbench.control.send(requireThread(plugin.workbench, threadId).id, message);
    return null;
  }),
  interruptThread: writing(
    keyed("interrupt", ({ threadId, turn }: Input<"threads.interrupt">, { workbench }) =>
      workbench.control.interrupt(threadId, turn),
    ),
  ),
  archiveThread: writing(
    keyed("archive", ({ threadId }: Input<"threads.archive">, { workbench }) =>
      workbench.control.archive(threadId),
    ),
  ),
  notifyThread: operation(
    "threads.notify",
    keyed("notify", ({ threadId, message, level = "info" }: Input<"threads.notify">, { name, workbench }) => {
      workbench.advise(threadId, { level, text: `${name}: ${message}` });
      workbench.control.markUnread(threadId);
    }),
    BACKEND,
  ),
};
