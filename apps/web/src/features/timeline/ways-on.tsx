import type { Notice } from "@trestle/protocol/transcript";
import { type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { dateTime } from "../../ui/format.ts";
import { attempt } from "../../ui/toasts.tsx";
import { openDialog } from "../../workbench/dialog-host.tsx";
import { useThread } from "../../workbench/thread-context.ts";

/** What the user can do about a thread that has halted. */
export default function WaysOn(props: Pick<Notice, "remedy">): JSX.Element {
  const { conversation } = useEnvironment().api;
  const { thread, detail, terminals } = useThread();
  const threadId = thread.id;
  const retry = (): Promise<boolean> =>
    attempt("Could not try again", () => conversation.retry.mutate({ threadId }));
  const dismiss = (): Promise<boolean> =>
    attempt("Could not dismiss it", () => conversation.dismiss.mutate({ threadId }));
  const wait = (goesOn: boolean): Promise<boolean> =>
    attempt("Could not change that", () => conversation.goOnAtReset.mutate({ threadId, goesOn }));
  const install = (): void =>
    openDialog(() => import("../providers/install-dialog.tsx"), {
      source: { preset: thread.provider },
      onInstalled: retry,
    });
  const signIn = (): void =>
    openDialog(() => import("../providers/sign-in-dialog.tsx"), { thread, terminals });
  const isCutOff = (): boolean => thread.halt === "cut-off";
  const retryLabel = (): string => {
    if (isCutOff()) return "Go on";
    return detail.queue.length > 0 || thread.halt === "limited" ? "Try again" : "Restart the agent";
  };
  return (
    <>
      <Show when={thread.usageLimit?.resetsAt}>
        {(time) => (
          <p>
            The limit resets on {dateTime(time())}.{thread.usageLimit?.goesOn && " The agent goes on then."}
          </p>
        )}
      </Show>
      <div class="flex flex-wrap gap-2">
        <Show when={props.remedy}>
          <Button variant="default" onClick={props.remedy === "install" ? install : signIn}>
            {props.remedy === "install" ? "Install…" : "Sign in…"}
          </Button>
        </Show>
        <Show when={thread.usageLimit?.resetsAt}>
          <Button
            variant={thread.usageLimit?.goesOn ? "outline" : "default"}
            onClick={() => wait(!thread.usageLimit?.goesOn)}
          >
            {thread.usageLimit?.goesOn ? "Do not go on" : "Go on then"}
          </Button>
        </Show>
        <Button variant={isCutOff() ? "default" : "outline"} onClick={retry}>
          {retryLabel()}
        </Button>
        <Show when={isCutOff() || thread.halt === "limited"}>
          <Button onClick={dismiss}>Dismiss</Button>
        </Show>
      </div>
    </>
  );
}
