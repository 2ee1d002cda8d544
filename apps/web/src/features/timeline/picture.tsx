import type { Attachment } from "@trestle/protocol/thread";
import { createEffect, createMemo, type JSX, onCleanup, Show } from "solid-js";
import { attachmentPath } from "../../client/attachments.ts";
import { useEnvironment } from "../../client/context.ts";
import { createQuery } from "../../client/query.tsx";
import { useThread } from "../../workbench/thread-context.ts";

/** An image from the agent. The bridge keeps only kinds that can run no script. */
export default function Picture(props: { image: Attachment }): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const path = createMemo(() => attachmentPath(thread.id, props.image));
  const url = createQuery(async () => {
    const blob = await (await environment.fetch(path())).blob();
    return URL.createObjectURL(blob.slice(0, blob.size, props.image.mimeType));
  });
  createEffect(() => {
    const shown = url.value();
    if (shown) onCleanup(() => URL.revokeObjectURL(shown));
  });
  return (
    <Show
      when={url.value()}
      fallback={<p class="py-1.5 text-muted-foreground">{url.problem() ?? "Loading an image…"}</p>}
    >
      <a href={url.value()} target="_blank" rel="noopener" class="my-2 block w-fit rounded-lg">
        <img src={url.value()} alt="Shown by the agent" class="max-h-96 max-w-full rounded-lg border" />
      </a>
    </Show>
  );
}
