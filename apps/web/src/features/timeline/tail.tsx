import { createMemo, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import type { Unsent } from "../../client/outbox.ts";
import { Button } from "../../ui/button.tsx";
import { Spinner } from "../../ui/states.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { Draft } from "../composer/draft.ts";
import { UserMessage } from "./user-message.tsx";

/** What follows the transcript: a message on its way to the agent, the agent at work, and what is not sent yet. */
export function Tail(): JSX.Element {
  const environment = useEnvironment();
  const { thread, detail, transcript } = useThread();
  const isShown = (id: string): boolean =>
    transcript.entries().some(({ item }) => {
      const { body } = item();
      return body.type === "user" && body.messageId === id;
    });
  const delivering = createMemo(() =>
    detail.queue.find(({ id }) => id === detail.deliveringId && !isShown(id)),
  );
  const unsent = createMemo(() =>
    environment.outbox
      .unsent(thread.id)
      .filter(({ id }) => !isShown(id) && !detail.queue.some((queued) => queued.id === id)),
  );
  const progress = (): string => {
    if (thread.turn?.state === "stopping") return "Stopping…";
    if (thread.waitsForSetup) return "Waiting for setup to finish…";
    if (detail.agent === "starting") return `Starting ${providerLabel(environment, thread.provider)}…`;
    return "Working…";
  };
  return (
    <>
      <Show when={delivering()}>
        {(message) => <UserMessage text={message().text} attachments={message().attachments} />}
      </Show>
      <Show when={thread.activity === "busy" && environment.state() === "online"}>
        <p role="status" class="flex items-center gap-2 py-1.5 text-muted-foreground">
          <Spinner />
          {progress()}
        </p>
      </Show>
      <For each={unsent()}>{(message) => <UnsentMessage message={message} />}</For>
    </>
  );
}

function UnsentMessage(props: { message: Unsent }): JSX.Element {
  const { drafts, outbox, state } = useEnvironment();
  const { message } = props;
  const takeBack = async (): Promise<void> => {
    if (await outbox.withdraw(message)) new Draft(drafts, message.threadId).putBack(message);
  };
  return (
    <div>
      <div class="opacity-70">
        <UserMessage text={message.text} attachments={[]} />
      </div>
      <Show when={message.refusal ?? state() !== "online"}>
        <div class="-mt-1 flex flex-wrap items-center justify-end gap-2 text-xs">
          <span
            role="status"
            class={message.refusal ? "text-destructive-foreground" : "text-warning-foreground"}
          >
            {message.awaitsAnswer
              ? "Not confirmed. Trestle may have it already, and will not take it twice."
              : `Not sent. ${message.refusal ?? "It goes out when Trestle is back."}`}
          </span>
          <Show when={message.refusal}>
            <Button size="sm" onClick={() => outbox.retry(message)}>
              Try again
            </Button>
          </Show>
          <Show when={!message.awaitsAnswer}>
            <Button size="sm" onClick={takeBack}>
              Edit
            </Button>
          </Show>
        </div>
      </Show>
    </div>
  );
}
