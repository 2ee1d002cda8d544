import type { Attachment } from "@trestle/protocol/thread";
import FileText from "lucide-solid/icons/file-text";
import X from "lucide-solid/icons/x";
import { createSignal, type JSX, onCleanup, Show } from "solid-js";
import { IconButton } from "../../ui/button.tsx";
import { fileSize } from "../../ui/format.ts";
import { attempt } from "../../ui/toasts.tsx";

// Not SVG: opened in a tab of its own, it would run its scripts in the app's origin.
const PREVIEWED_TYPES = /^image\/(png|jpeg|gif|webp|avif)$/;

interface FileChipProps extends Pick<Attachment, "name" | "mimeType" | "size"> {
  read(): Promise<Blob>;
  onRemove?(): void;
}

/** An attached file. Clicking it saves a copy. */
export function FileChip(props: FileChipProps): JSX.Element {
  const [preview, setPreview] = createSignal<string>();
  const isImage = PREVIEWED_TYPES.test(props.mimeType);
  let url: Promise<string> | undefined;
  const objectUrl = (): Promise<string> => {
    url ??= props
      .read()
      .then((blob) =>
        URL.createObjectURL(blob.slice(0, blob.size, isImage ? props.mimeType : "application/octet-stream")),
      );
    url.catch(() => {
      url = undefined;
    });
    return url;
  };
  // Without its preview, an image shows as any other file.
  if (isImage) objectUrl().then(setPreview, () => {});
  onCleanup(() => url?.then(URL.revokeObjectURL, () => {}));

  const save = (): Promise<boolean> =>
    attempt(`Could not fetch ${props.name}`, async () => {
      Object.assign(document.createElement("a"), { href: await objectUrl(), download: props.name }).click();
    });

  return (
    <div class="flex h-10 max-w-60 items-center rounded-lg border bg-card pr-1">
      <button
        type="button"
        class="flex h-full min-w-0 items-center gap-2 rounded-lg pr-1.5 pl-1 text-left"
        title={`Save ${props.name}`}
        onClick={save}
      >
        <span class="grid size-8 flex-none place-items-center overflow-hidden rounded-sm bg-muted text-muted-foreground">
          <Show when={preview()} fallback={<FileText />}>
            <img src={preview()} alt="" class="size-8 object-cover" />
          </Show>
        </span>
        <span class="min-w-0 text-xs">
          <span class="block truncate">{props.name}</span>
          <span class="text-muted-foreground">{fileSize(props.size)}</span>
        </span>
      </button>
      <Show when={props.onRemove}>
        <IconButton
          icon={X}
          label={`Remove ${props.name}`}
          consequential
          size="icon-sm"
          onClick={props.onRemove}
        />
      </Show>
    </div>
  );
}
