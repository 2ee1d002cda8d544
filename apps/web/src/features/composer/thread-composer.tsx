import { isAtWork } from "@trestle/protocol/activity";
import { createMemo, type JSX, lazy, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { providerLabel } from "../../client/environment.ts";
import { isNarrow } from "../../ui/media.ts";
import { attempt } from "../../ui/toasts.tsx";
import { influence } from "../../workbench/parts.tsx";
import { useThread } from "../../workbench/thread-context.ts";
import { Composer } from "./composer.tsx";
import { Draft } from "./draft.ts";
import { Queue } from "./queue.tsx";

const BackgroundList = lazy(() => import("./background-list.tsx"));

export function ThreadComposer(): JSX.Element {
  const environment = useEnvironment();
  const { api, outbox } = environment;
  const { thread, detail, transcript } = useThread();
  const { id: threadId, projectId } = thread;
  const draft = new Draft(environment.drafts, threadId);

  const folded = createMemo(
    () => transcript.farFromEnd() && (isNarrow() || influence()?.collapsesComposer()),
  );

  const send = (steers?: true): void => {
    outbox.send(threadId, { ...draft.toMessage(), steers });
    draft.clear();
    transcript.setFollowing(true);
  };
  const stop = (turn: number): Promise<boolean> =>
    attempt("Could not stop the agent", () => api.conversation.interrupt.mutate({ threadId, turn }));

  return (
    <>
      <Show when={detail.background.length > 0}>
        <BackgroundList />
      </Show>
      <Queue />
      <Composer
        threadId={threadId}
        projectId={thread.projectId}
        draft={draft}
        rows={1}
        folded={folded()}
        side="above"
        placeholder={
          isAtWork(thread)
            ? "Queue a message for the next turn"
            : `Message ${providerLabel(environment, thread.provider)}`
        }
        offer={detail.offer}
        settings={thread}
        onSettings={(change) =>
          attempt("Could not change the setting", () => api.threads.configure.mutate({ threadId, ...change }))
        }
        searchFiles={(query) => api.projects.searchFiles.query({ projectId, threadId, query })}
        sendLabel={isAtWork(thread) ? "Queue" : "Send"}
        onSend={() => send()}
        onSteer={thread.turn ? () => send(true) : undefined}
        turn={thread.turn}
        onStop={stop}
      />
    </>
  );
}
