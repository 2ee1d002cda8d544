import type { Attachment } from "@trestle/protocol/thread";
import { For, type JSX, Show } from "solid-js";
import { attachmentPath } from "../../client/attachments.ts";
import { useEnvironment } from "../../client/context.ts";
import { useThread } from "../../workbench/thread-context.ts";
import { FileChip } from "../composer/file-chip.tsx";
import { withFileLinks } from "../files/open-file.tsx";
import { LongText } from "./long-text.tsx";

const FOLDED_CHARACTERS = 1500;

export function UserMessage(props: {
  text: string;
  attachments: Attachment[];
  steered?: boolean;
  children?: JSX.Element;
}): JSX.Element {
  const environment = useEnvironment();
  const { thread } = useThread();
  const download = async (attachment: Attachment): Promise<Blob> =>
    (await environment.fetch(attachmentPath(thread.id, attachment))).blob();
  return (
    <div class="group/message flex flex-col items-end gap-1.5 py-3">
      <Show when={props.attachments.length > 0}>
        <div class="flex max-w-full flex-wrap justify-end gap-1.5">
          <For each={props.attachments}>
            {(attachment) => <FileChip {...attachment} read={() => download(attachment)} />}
          </For>
        </div>
      </Show>
      <Show when={props.text}>
        <div class="max-w-[88%] rounded-xl bg-message px-3 py-1.5 text-message-foreground">
          <LongText text={props.text} foldedAt={FOLDED_CHARACTERS} class="text-base">
            {(start) => <p class="wrap-anywhere whitespace-pre-wrap text-base">{withFileLinks(start())}</p>}
          </LongText>
        </div>
      </Show>
      <Show when={props.steered}>
        <span class="-mt-1 text-muted-foreground text-xs">Steered the running turn</span>
      </Show>
      {props.children}
    </div>
  );
}
