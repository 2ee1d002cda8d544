import type { Attachment } from "@trestle/protocol/thread";
import { For, type JSX, Show } from "solid-js";
import { attachmentPath } from "../../client/attachments.ts";
import { useEnvironment } from "../../client/context.ts";
import { Button } from "../../ui/button.tsx";
import { count, dateTime } from "../../ui/format.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { FileChip } from "../composer/file-chip.tsx";
import { createUnfolded } from "./search-hit.ts";

const FOLDED_CHARACTERS = 1500;

export function UserMessage(props: {
  text: string;
  attachments: Attachment[];
  at?: number;
  steered?: boolean;
}): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const [whole, setWhole] = createUnfolded();
  const folded = (): boolean => !whole() && props.text.length > FOLDED_CHARACTERS;
  const download = async (attachment: Attachment): Promise<Blob> =>
    (await environment.fetch(attachmentPath(thread.id, attachment))).blob();
  return (
    <div class="flex flex-col items-end gap-1.5 py-3">
      <Show when={props.attachments.length > 0}>
        <div class="flex max-w-full flex-wrap justify-end gap-1.5">
          <For each={props.attachments}>
            {(attachment) => <FileChip {...attachment} read={() => download(attachment)} />}
          </For>
        </div>
      </Show>
      <Show when={props.text}>
        <div
          class="max-w-[88%] rounded-xl bg-message px-3 py-1.5 text-message-foreground"
          title={props.at ? dateTime(props.at) : undefined}
        >
          <p class="wrap-anywhere whitespace-pre-wrap text-base">
            {folded() ? `${props.text.slice(0, FOLDED_CHARACTERS)}…` : props.text}
          </p>
          <Show when={folded()}>
            <Button size="sm" class="my-1.5" onClick={() => setWhole(true)}>
              Show all {count(props.text.length, "character")}
            </Button>
          </Show>
        </div>
      </Show>
      <Show when={props.steered}>
        <span class="-mt-1 text-muted-foreground text-xs">Steered the running turn</span>
      </Show>
    </div>
  );
}
