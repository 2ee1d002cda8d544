import { type JSX, Show } from "solid-js";
import { Button } from "../../ui/button.tsx";
import { attempt, toast } from "../../ui/toasts.tsx";
import type { FileBuffer } from "./file-buffer.ts";

interface Props {
  buffer: FileBuffer;
  compares: boolean;
  onCompare(): void;
  onKeepBoth(): void;
}

/** Stands above an edit whose file someone else has changed. Neither version is given up before both were shown. */
export function ClashBar(props: Props): JSX.Element {
  const { buffer } = props;
  const overwrite = (): Promise<boolean> => attempt("Could not save", () => buffer.save({ over: true }));
  const discard = (): void =>
    toast({ title: "Discarded your edit", action: { label: "Undo", run: buffer.discard() } });
  const canJoin = (): boolean => buffer.diskText()?.readOnly === null;
  const text = (): string => {
    if (buffer.disk() === null) return "This file was deleted or moved while you edited it.";
    if (!canJoin())
      return "This file has become one that cannot be edited here. Copy what you need of your edit.";
    return props.compares
      ? "This file has changed on disk, so nothing was saved. Red lines are on disk, and green ones are yours."
      : "This file has changed on disk since you began to edit it.";
  };
  return (
    <div class="above-toasts flex flex-none flex-wrap items-center justify-end gap-1.5 border-b bg-warning-surface px-3 py-1.5 text-xs">
      <p role="status" class="min-w-32 flex-1 basis-96 text-warning-foreground">
        {text()}
      </p>
      <Show when={canJoin() && !props.compares}>
        <Button size="sm" onClick={props.onCompare}>
          Compare
        </Button>
      </Show>
      <Show when={props.compares || !canJoin()}>
        <Button size="sm" consequential onClick={discard}>
          Discard mine
        </Button>
      </Show>
      <Show when={(props.compares && canJoin()) || buffer.disk() === null}>
        <Button size="sm" consequential={buffer.diskText()?.version ?? true} onClick={overwrite}>
          {buffer.disk() === null ? "Save it anew" : "Overwrite"}
        </Button>
      </Show>
      <Show when={canJoin()}>
        <Button size="sm" variant="default" consequential onClick={props.onKeepBoth}>
          Keep both
        </Button>
      </Show>
    </div>
  );
}
