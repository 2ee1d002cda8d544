import type { ChangedFile, FileChange } from "@trestle/protocol/review";
import type { Thread } from "@trestle/protocol/thread";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { useEnvironment } from "../../client/context.ts";
import { createQuery, Pending } from "../../client/query.tsx";
import { Button } from "../../ui/button.tsx";
import { count } from "../../ui/format.ts";
import { DiffView } from "../timeline/diff-view.tsx";

const FILES_AT_ONCE = 15;
const LARGE_LINES = 500;

interface Request {
  threadId: string;
  against: string | undefined;
}

/** It is read again when either thread has been at work. */
export function AttemptDiff(props: { thread: Thread; against: Thread | undefined }): JSX.Element {
  const { api } = useEnvironment();
  const request = (): Request => ({ threadId: props.thread.id, against: props.against?.id });
  const news = createMemo(() =>
    [props.thread, props.against].map((each) => [each?.activity, each?.additions, each?.deletions]).join(),
  );
  const diff = createQuery(async () => {
    news();
    const asked = request();
    return { asked, ...(await api.review.diff.query(asked)) };
  });
  const [room, setRoom] = createSignal(FILES_AT_ONCE);
  return (
    <Show
      when={diff.value()}
      keyed
      fallback={<Pending what="the changes" problem={diff.problem()} onRetry={diff.reload} />}
    >
      {({ files, asked }) => (
        <div class="divide-y border-b">
          <For
            each={files.slice(0, room())}
            fallback={
              <p class="p-3 text-muted-foreground">
                {asked.against ? "Its files are the same." : "No changes."}
              </p>
            }
          >
            {(file) => <FileChanges file={file} request={asked} />}
          </For>
          <Show when={files.length > room()}>
            <Button size="sm" class="m-2" onClick={() => setRoom(room() + FILES_AT_ONCE)}>
              Show more of {count(files.length, "file")}
            </Button>
          </Show>
        </div>
      )}
    </Show>
  );
}

function FileChanges(props: { file: ChangedFile; request: Request }): JSX.Element {
  const { file, request } = props;
  const { api } = useEnvironment();
  const { path, version, additions, deletions } = file;
  const isLarge = additions + deletions > LARGE_LINES;
  const change = createQuery(async () =>
    isLarge ? undefined : api.review.file.query({ ...request, path, version }),
  );
  const text = (): Extract<FileChange, { kind: "text" }> | undefined => {
    const found = change.value();
    return found?.kind === "text" ? found : undefined;
  };
  const omittedLines = (): number => (isLarge ? additions + deletions : (text()?.omittedLines ?? 0));
  return (
    <DiffView
      diff={{
        ...file,
        created: file.status === "added",
        hunks: text()?.hunks ?? [],
        omittedLines: omittedLines(),
      }}
    />
  );
}
