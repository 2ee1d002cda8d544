import type { PluginNotice } from "@trestle/protocol/plugin-requests";
import { createMemo, createSignal, onCleanup } from "solid-js";
import type { Environment } from "../../../client/environment.ts";
import { attempt, registerPrompts, type Toast } from "../../../ui/toasts.tsx";
import { threadActions } from "../../threads/thread-actions.ts";

/** Shows what plugins have to tell the owner until it is answered, in any tab. It never takes the keyboard. */
export function showNotices(environment: Environment): void {
  const [notices, setNotices] = createSignal<PluginNotice[]>([]);
  onCleanup(environment.api.sidecars.watchNotices.subscribe(undefined, { onData: setNotices }).unsubscribe);
  const prompts = createMemo(() => notices().flatMap((notice) => promptFor(environment, notice) ?? []));
  registerPrompts(prompts);
}

function promptFor(environment: Environment, notice: PluginNotice): Toast | undefined {
  const { api, threads } = environment;
  const dismiss = (): Promise<void> => api.sidecars.dismissNotice.mutate({ noticeId: notice.id });
  const onDismiss = (): unknown => attempt("Could not dismiss that", dismiss);
  if (notice.kind === "message") return { title: notice.text, tone: notice.level, onDismiss };

  const thread = threads.find(notice.threadId);
  if (!thread) return undefined;
  const prompt: Toast = { title: thread.title, description: notice.text, tone: "success", onDismiss };
  const { taskKey: key } = thread;
  if (key === null) {
    // Either of these dismisses the notice, on the bridge.
    const endings = threadActions(environment, thread).filter(
      ({ id }) => id === "archive" || id === "destroy",
    );
    return { ...prompt, choices: [...endings, { label: "Keep", run: onDismiss }] };
  }
  const finish = (): unknown =>
    attempt(`Could not move ${key}`, () => api.tasks.move.mutate({ key, status: "done" }).then(dismiss));
  return {
    ...prompt,
    choices: [
      { label: `Move ${key} to Done`, run: finish },
      { label: "Do nothing", run: onDismiss },
    ],
  };
}
